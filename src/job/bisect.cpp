#include "job/bisect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "job/job.hpp"
#include "measure/comparison.hpp"
#include "measure/search_loop.hpp"
#include "results/errors.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

// The largest regression, or else the largest improvement.
const Row* row_to_explain(const std::vector<Row>& rows) {
    const auto size = [](const Row& row) { return std::abs(std::log(row.finding.ratio.value_or(0))); };
    for (const Verdict verdict : {Verdict::regressed, Verdict::improved}) {
        const Row* largest = nullptr;
        for (const Row& row : rows) {
            if (row.verdict == verdict && (largest == nullptr || size(row) > size(*largest))) largest = &row;
        }
        if (largest != nullptr) return largest;
    }
    return nullptr;
}

class BisectJob {
public:
    BisectJob(const std::string& good, const std::string& bad, const Settings& settings, Progress& progress)
        : settings_(&settings),
          progress_(&progress),
          plan_(plan_each(settings)),
          repository_(open_repository(settings, "bisect")),
          ends_{side_at(repository_.resolve(good, "--good"), good),
                side_at(repository_.resolve(bad, "--bad"), bad)},
          labels_{label_of(ends_[0], settings, plan_), label_of(ends_[1], settings, plan_)},
          line_(repository_.first_parent_line(labels_[0].commit, labels_[1].commit)),
          criteria_{.threshold = settings.threshold.value_or(defaults::paired_threshold),
                    .alpha = settings.alpha},
          sampler_(settings.sampling, budget()),
          stage_(settings, progress) {}

    BisectReport run() {
        report_.commits = line_.size() - 1;
        report_.ends = {.sides = labels_, .threshold = criteria_.threshold, .alpha = criteria_.alpha};
        compare_ends();
        report_.verdict = overall_verdict(report_.ends.rows).value_or(Verdict::inconclusive);
        if (const Row* changed = row_to_explain(report_.ends.rows)) explain(Row(*changed));
        close_report(report_.ends, stage_, sampler_);
        return std::move(report_);
    }

private:
    [[nodiscard]] Budget budget() const {
        const std::size_t builds = 2 * plan_.size() + std::bit_width(line_.size());
        const std::size_t least_runs =
            Bisection::runs_to_finish(line_.size(), criteria_.alpha) * plan_.size() +
            builds * settings_->sampling.warmups;
        return budget_for(*settings_, {defaults::bisect_runs, 60.0 * defaults::bisect_minutes, least_runs});
    }

    [[nodiscard]] Commit commit_at(Node node) const { return repository_.resolve(line_[node], "bisect"); }

    void compare_ends() {
        std::optional<Comparison> comparison;
        attempt(report_.ends, plan_, [&] {
            benchmarks_ = stage_.benchmarks(plan_, ends_);
            comparison.emplace(benchmarks_, criteria_, sampler_.next_seed());
            while (comparison->run_round(sampler_, *progress_) && !comparison->any_regressed()) {
            }
        });
        if (comparison) report_.ends.rows = comparison->rows();
    }

    void explain(const Row& row) {
        const auto index =
            static_cast<std::size_t>(std::ranges::find(plan_, row.id, &Planned::id) - plan_.begin());
        const Ends ends{row.a.value_or(Series()).samples, row.b.value_or(Series()).samples, row.finding};
        Bisection search(Graph::chain(line_.size()), ends, criteria_.threshold, criteria_.alpha,
                         sampler_.next_seed());
        SearchLoop loop(search, line_.size() - 1, std::move(benchmarks_[index]), row.metric, [&](Node node) {
            return stage_.contender(side_at(commit_at(node), ""), plan_[index]);
        });

        report_.verdict = Verdict::inconclusive;
        try {
            if (!report_.ends.interrupted) search_with(loop, search);
        } catch (const Interrupted&) {
            report_.ends.interrupted = true;
        } catch (const Failure& failure) {
            report_.verdict = Verdict::failed;
            report_.ends.rows.push_back(failed_row(row.id, row.metric, failure.what()));
        }
        for (const auto& [node, error] : loop.unusable()) report_.skipped.push_back({commit_at(node), error});
        if (const auto& trial = search.confirmation(); trial && search.confirmed()) {
            blame(*trial, row, search.share_explained(trial->probe));
        } else {
            const Group& group = search.likeliest();
            report_.suspects = {commit_at(group.nodes.front()), commit_at(group.nodes.back()),
                                group.nodes.size(), group.probability};
        }
    }

    void search_with(SearchLoop& loop, const Bisection& search) {
        progress_->step(fmt::format("The ends differ. Searching {}.", count_of(report_.commits, "commit")));
        if (!loop.run(sampler_, *progress_)) {
            report_.ends.notes.emplace_back(
                "The budget ended the search; raise it with --max-runs or --max-time.");
        } else if (!search.confirmed()) {
            report_.ends.notes.emplace_back(
                "No suspect differed enough from its parent: the change may be spread over many commits.");
        }
    }

    void blame(const Confirmation& trial, const Row& row, double explained) {
        Culprit culprit{.parent = commit_at(trial.probe.a),
                        .confirmation = paired_row(row.id, row.metric, trial.test, {trial.a}, {trial.b}),
                        .explained = explained};
        for (const Node node : trial.candidates) culprit.candidates.push_back(commit_at(node));
        if (repository_.first_parent(culprit.candidates.front().id) != culprit.parent.id) {
            report_.ends.notes.emplace_back(
                "The good commit came in through this merge, so the cause may be anything else that the "
                "merge holds.");
        }
        report_.verdict = verdict_for(row.finding.change, row.metric.better);
        report_.culprits.push_back(std::move(culprit));
    }

    const Settings* settings_;
    Progress* progress_;
    Plan plan_;
    Repository repository_;
    std::vector<Side> ends_;
    std::vector<SideLabel> labels_;
    std::vector<std::string> line_;  // the commit of each node
    Criteria criteria_;
    Sampler sampler_;
    Stage stage_;
    std::vector<Benchmark> benchmarks_;
    BisectReport report_;
};

}  // namespace

BisectReport bisect(const std::string& good, const std::string& bad, const Settings& settings,
                    Progress& progress) {
    require_room_for(1, settings);
    return BisectJob(good, bad, settings, progress).run();
}

}  // namespace regress
