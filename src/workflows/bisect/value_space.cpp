
#include <algorithm>

#include "util/errors.hpp"
#include "util/spelling.hpp"
#include "workflows/bisect/search_space.hpp"

namespace regress::bisect {
namespace {

using settings::value_placeholder;

class ValueSpace : public SearchSpace {
public:
    ValueSpace(const settings::BisectOptions& request, const settings::BenchmarkSpec& spec)
        : SearchSpace(spec), values_(request.values) {
        for (const std::string& skip : request.skips) {
            const auto found = std::ranges::find(values_, skip);
            if (found == values_.end())
                throw OptionError(option::skip, "'{}' is not among the values of --over; {}", skip,
                                  suggest(skip, values_));
            skipped.insert(found - values_.begin());
        }
    }

    [[nodiscard]] CauseKind kind() const override { return CauseKind::value; }

    [[nodiscard]] search::Path path() const override { return search::numbered_path(values_.size() - 1); }

    [[nodiscard]] plan::Side side_of(search::Point point) const override {
        plan::Side side = side_named("value " + values_[point]);
        side.values[value_placeholder] = {values_[point]};
        return side;
    }

    [[nodiscard]] Candidate candidate(search::Point point) const override {
        return {values_[point], values_[point]};
    }

    // Values have no history to read, so one value halfway to the end is tried.
    std::vector<search::PointPair> may_undo(search::PointPair /*cause*/,
                                            std::span<const search::PathStep> later) override {
        if (later.size() < 3) return {};
        return {{later.front().point, later[later.size() / 2].point}};
    }

    [[nodiscard]] Culprit culprit(const search::Confirmation& cause) const override {
        Culprit culprit{.kind = kind(), .parent = candidate(cause.points.a)};
        for (search::Point point = cause.points.a + 1; point <= cause.points.b; ++point)
            culprit.candidates.push_back(candidate(point));
        return culprit;
    }

private:
    std::vector<std::string> values_;
};

}  // namespace

std::unique_ptr<SearchSpace> value_space(const settings::BisectOptions& request,
                                         const settings::BenchmarkSpec& spec) {
    if (request.values.size() < 2) {
        throw OptionError(option::over,
                          "'{}' alone is no list; give --over once for each value, oldest first",
                          request.values.front());
    }
    require_placeholder(value_placeholder, option::over, spec);
    return std::make_unique<ValueSpace>(request, spec);
}

}  // namespace regress::bisect
