#include "measure/budget.hpp"

#include <algorithm>
#include <cmath>

#include "util/failure.hpp"

namespace regress::measure {

bool BudgetMeter::affords(std::size_t runs) const {
    return runs_ + runs <= budget_.runs && (seconds_ < budget_.seconds || runs_ < budget_.least_runs);
}

double BudgetMeter::share_spent() const {
    return std::max(static_cast<double>(runs_) / static_cast<double>(budget_.runs),
                    seconds_ / budget_.seconds);
}

std::optional<double> BudgetMeter::time_limit(double longest) const {
    constexpr double without_a_time_budget = 300;
    const double seconds = std::isfinite(budget_.seconds) ? budget_.seconds : without_a_time_budget;
    if (longest > 0) return std::max({seconds, 30 * longest, 10.0});
    return budget_.limits_first_runs ? std::optional(std::max(10 * seconds, 30.0)) : std::nullopt;
}

bool BudgetMeter::reserve(std::size_t slot, std::size_t runs) {
    std::size_t for_others = 0;
    for (const auto& [serial, reserved] : reserved_) for_others += serial != slot ? reserved : 0;
    const bool is_covered = affords(for_others + runs);
    reserved_[slot] = is_covered ? runs : 0;
    return is_covered;
}

void BudgetMeter::make_room_for(const Budget& more) {
    budget_.runs = std::max(budget_.runs, runs_ + more.runs);
    budget_.seconds = std::max(budget_.seconds, seconds_ + more.seconds);
    budget_.least_runs = std::max(budget_.least_runs, runs_ + more.least_runs);
}

void BudgetMeter::spend_reserved_run(std::size_t slot) {
    reserved_[slot] -= std::min<std::size_t>(reserved_[slot], 1);
    ++runs_;
}

void BudgetMeter::spend(std::size_t runs, double seconds) {
    runs_ += runs;
    seconds_ += seconds;
}

// Failed work costs time too. Slots that work at the same time spend the same seconds.
double BudgetMeter::spend_time_on(const std::function<void()>& work) {
    const auto spend_since = [this, start = clock_()] {
        const double seconds = clock_() - start;
        seconds_ += seconds / static_cast<double>(std::max<std::size_t>(reserved_.size(), 1));
        return seconds;
    };
    try {
        work();
    } catch (const Failure&) {
        spend_since();
        throw;
    }
    return spend_since();
}

}  // namespace regress::measure
