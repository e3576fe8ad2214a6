#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "build/build_tree.hpp"
#include "measure/catalog.hpp"
#include "plan/sides.hpp"
#include "results/report.hpp"
#include "search/culprit_search.hpp"
#include "settings/specs.hpp"

namespace regress::bisect {

// What the points of a search stand for: commits, values, or sets of switches or packages.
class SearchSpace : public search::SubPaths {
public:
    explicit SearchSpace(const settings::BenchmarkSpec& spec) : spec_(&spec) {}

    [[nodiscard]] const settings::BenchmarkSpec& spec() const { return *spec_; }
    [[nodiscard]] virtual CauseKind kind() const = 0;
    [[nodiscard]] virtual search::Path path() const = 0;

    [[nodiscard]] virtual plan::Side side_of(search::Point point) const = 0;
    [[nodiscard]] virtual Candidate candidate(search::Point point) const = 0;

    // The point on the main path or its branches that is this commit.
    [[nodiscard]] virtual std::optional<search::Point> point_at(const std::string& /*commit*/) const {
        return std::nullopt;
    }

    // Gives these commits or packages, by their ids or names, these chances of being the culprit. They add up
    // to less than one.
    virtual void favour(const Values& /*chances*/) {}

    // Whether the ends are a commit and its only parent, with no dependency to go on in.
    [[nodiscard]] virtual bool is_one_commit() const { return false; }

    // Whether a step of a path is a cause as it stands. Otherwise `add_causes_behind` has more to do, by
    // pairs.
    [[nodiscard]] virtual bool are_steps_causes() const { return true; }

    // Adds the causes of the steps that the search has confirmed, as far as it gets before the oracle throws.
    virtual void add_causes_behind(search::CulpritSearch& /*search*/,
                                   std::vector<search::Confirmation>& /*causes*/) {}

    // Whether the cause is something that A has and B lacks.
    [[nodiscard]] virtual bool goes_back(search::PointPair /*points*/) const { return false; }

    // Equal for points whose builds are the same. Empty if that is unknown.
    [[nodiscard]] virtual std::string digest_of(search::Point /*point*/, const build::BuildTree& tree) const {
        return tree.digest;
    }

    // Who is to blame, without the measurements.
    [[nodiscard]] virtual Culprit culprit(const search::Confirmation& cause) const = 0;

    // Whether making or running a side that has been built may read this file of it. The job says.
    std::function<bool(const plan::Side&, const std::string&)> reads;

    std::set<search::Point> skipped;  // by the user
    Notes notes;

protected:
    // The spec's side under this name. It has a private checkout if it is built.
    [[nodiscard]] plan::Side side_named(std::string name) const;

private:
    const settings::BenchmarkSpec* spec_;
};

// Each refuses options that cannot be searched, with a UsageError.
std::unique_ptr<SearchSpace> commit_space(const settings::BisectOptions& request,
                                          const settings::BenchmarkSpec& spec);
std::unique_ptr<SearchSpace> value_space(const settings::BisectOptions& request,
                                         const settings::BenchmarkSpec& spec);
std::unique_ptr<SearchSpace> switch_space(const settings::BisectOptions& request,
                                          const settings::BenchmarkSpec& spec);

std::unique_ptr<SearchSpace> package_space(const settings::BisectOptions& request,
                                           const settings::BenchmarkSpec& spec);

// From HEAD to the working tree. Null unless both ends are HEAD, and something is uncommitted.
std::unique_ptr<SearchSpace> uncommitted_space(const settings::BisectOptions& request,
                                               const settings::BenchmarkSpec& spec);

// Refuses a placeholder that nothing uses, or that --param also names.
void require_placeholder(const std::string& name, const settings::Option& user,
                         const settings::BenchmarkSpec& spec);

// Throws OptionError unless the family has all these KEY=VALUE, and each key comes once.
void require_switches_of(const measure::FamilyInfo& family, const std::vector<std::string>& switches);

}  // namespace regress::bisect
