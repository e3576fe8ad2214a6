#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/sides.hpp"
#include "results/report.hpp"
#include "search/culprit_search.hpp"
#include "settings/specs.hpp"

namespace regress {

// What the points of a search stand for: commits, values or sets of switches.
class SearchSpace : public SubPaths {
public:
    explicit SearchSpace(const BenchmarkSpec& spec) : spec_(&spec) {}

    [[nodiscard]] const BenchmarkSpec& spec() const { return *spec_; }
    [[nodiscard]] virtual CauseKind kind() const = 0;
    [[nodiscard]] virtual Path path() const = 0;

    [[nodiscard]] virtual Side side_of(Point point) const = 0;
    [[nodiscard]] virtual Candidate candidate(Point point) const = 0;

    // The point on the main path or its branches that is this commit.
    [[nodiscard]] virtual std::optional<Point> point_at(const std::string& /*commit*/) const {
        return std::nullopt;
    }

    // Fills `causes` as far as it gets, even if the oracle ends the search by throwing.
    virtual void search(CulpritSearch& search, std::vector<Confirmation>& causes);

    // Whether the cause is something that A has and B lacks.
    [[nodiscard]] virtual bool goes_back(PointPair /*points*/) const { return false; }

    // Who is to blame, without the measurements.
    [[nodiscard]] virtual Culprit culprit(const Confirmation& cause) const = 0;

    std::set<Point> skipped;  // by the user
    std::vector<std::string> notes;

protected:
    // The spec's side under this name. It has a private checkout if it is built.
    [[nodiscard]] Side side_named(std::string name) const;

private:
    const BenchmarkSpec* spec_;
};

// Each refuses options that cannot be searched, with a UsageError.
std::unique_ptr<SearchSpace> commit_space(const BisectOptions& request, const BenchmarkSpec& spec);
std::unique_ptr<SearchSpace> value_space(const BisectOptions& request, const BenchmarkSpec& spec);
std::unique_ptr<SearchSpace> switch_space(const BisectOptions& request, const BenchmarkSpec& spec);

// Refuses a placeholder that nothing uses or that --param also names, and options that need one build
// command.
void require_placeholder(const std::string& name, const Option& user, const BenchmarkSpec& spec);

}  // namespace regress
