#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>
#include "workflows/ci/base.hpp"
#include "workflows/job/job.hpp"

namespace regress::ci {

// The base as A, against the working tree as B, each built in its own way. A branch must not hide a slowdown
// by editing the config, so what it has redefined or left out is also measured as the base defines it.
class BaseComparison {
public:
    // `then` holds the base's benchmarks, if it has a config.
    BaseComparison(Base base, const settings::JobSpec& job,
                   std::optional<std::vector<settings::BenchmarkSpec>> then);
    BaseComparison(const BaseComparison&) = delete;
    BaseComparison& operator=(const BaseComparison&) = delete;
    ~BaseComparison() = default;

    // Unless the user has chosen among the benchmarks, one that only the base has counts as removed.
    Report run(bool asks_for_all, bool will_bisect, Progress& progress);

    // With the benchmarks that the base's config has added to it.
    [[nodiscard]] const settings::JobSpec& job() const { return job_; }
    [[nodiscard]] const std::vector<plan::JobPart>& parts() const { return parts_; }

private:
    // Both sides run today's definition, both run the base's, or each runs its own.
    enum class Definition : std::uint8_t { today, base, own };

    struct Origin {
        Definition definition;
        std::string label;  // of the config's benchmark
    };

    [[nodiscard]] const settings::BenchmarkSpec* earlier(const std::string& label) const;
    void add_earlier_definitions(const settings::BenchmarkSpec& then, const settings::BenchmarkSpec& now);
    void add(settings::BenchmarkSpec spec, Definition definition, const std::string& label);
    void plan_all(Progress& progress);
    void drop_what_today_covers(plan::JobPart& part) const;
    bool inspect(job::RunnerFactory& factory, const plan::JobPart& part, const plan::Planned& planned);
    void inspect_base_definition(job::RunnerFactory& factory, const plan::JobPart& part,
                                 const plan::Planned& planned);
    void add_removed(const BenchmarkId& id, const Metric& metric, const std::string& label);

    Base base_;
    settings::JobSpec job_;
    std::optional<std::vector<settings::BenchmarkSpec>> then_;
    std::map<std::string, Origin> origins_;  // by the labels of the job's benchmarks
    std::vector<plan::JobPart> parts_;
    std::set<std::string> new_in_branch_;     // the base cannot run today's definition of these
    std::set<std::string> gone_from_branch_;  // the branch cannot run the base's
    Report report_;
    std::vector<Row> removed_;
};

}  // namespace regress::ci
