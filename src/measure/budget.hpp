#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <optional>

#include "util/clock.hpp"

namespace regress::measure {

struct Budget {
    std::size_t runs = std::numeric_limits<std::size_t>::max();
    double seconds = std::numeric_limits<double>::infinity();
    std::size_t least_runs = 0;      // these are granted however long they take
    bool limits_first_runs = false;  // even where nothing shows yet how long a run should take
};

// What has been spent of a budget. Slots that work at once reserve their runs first, by their serial numbers.
class BudgetMeter {
public:
    BudgetMeter(const Budget& budget, Clock clock) : budget_(budget), clock_(std::move(clock)) {}

    [[nodiscard]] std::size_t runs() const { return runs_; }
    [[nodiscard]] double seconds() const { return seconds_; }
    [[nodiscard]] double seconds_left() const { return std::max(budget_.seconds - seconds_, 0.0); }
    [[nodiscard]] bool affords(std::size_t runs) const;

    // Of the runs or the time, whichever is further gone.
    [[nodiscard]] double share_spent() const;

    // When to give up on a run that seems to hang. `longest` is the longest of its benchmark so far, or 0.
    [[nodiscard]] std::optional<double> time_limit(double longest) const;

    // Replaces the slot's reservation. False, and nothing is reserved, if the budget does not cover it.
    bool reserve(std::size_t slot, std::size_t runs);
    void release(std::size_t slot) { reserved_.erase(slot); }

    void set_limits(const Budget& budget) { budget_ = budget; }

    // Raises the limits, if less than this is left of them.
    void make_room_for(const Budget& more);

    void spend_reserved_run(std::size_t slot);
    void spend(std::size_t runs, double seconds = 0);
    // Returns the seconds that it took.
    double spend_time_on(const std::function<void()>& work);

private:
    Budget budget_;
    Clock clock_;
    std::map<std::size_t, std::size_t> reserved_;  // for each slot that is at work
    std::size_t runs_ = 0;
    double seconds_ = 0;
};

}  // namespace regress::measure
