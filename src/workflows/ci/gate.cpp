#include "workflows/ci/gate.hpp"

#include <algorithm>
#include <cmath>

#include "build/sources.hpp"
#include "plan/job_parts.hpp"
#include "results/note_kinds.hpp"
#include "store/baselines.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/baseline/against_baseline.hpp"
#include "workflows/bisect/bisect.hpp"
#include "workflows/bisect/check.hpp"
#include "workflows/bisect/findings.hpp"
#include "workflows/ci/against_base.hpp"
#include "workflows/ci/gate_plan.hpp"
#include "workflows/history/history.hpp"

namespace regress::ci {
namespace {

// What a bisect is to search for: one-sided specs, each cut down to the rows that regressed.
struct Regressions {
    std::vector<settings::BenchmarkSpec> specs;
    std::vector<Row> rows;

    void add(const settings::BenchmarkSpec& spec, const std::vector<Row>& its_rows,
             const std::vector<Waiver>& waivers) {
        std::vector<std::string> titles;
        for (Row row : its_rows) {
            const auto covers_it = [&](const Waiver& waiver) { return waiver.covers(row); };
            if (row.verdict != Verdict::regressed || row.benchmark != spec.label ||
                std::ranges::any_of(waivers, covers_it))
                continue;
            titles.push_back(escape_in_pattern(title_of(row.stands_for.value_or(row.id))));
            rows.push_back(std::move(row));
        }
        if (titles.empty()) return;
        settings::BenchmarkSpec& own = specs.emplace_back(spec);

        own.sides = {spec.sides.back()};
        own.rows.filter.emplace(fmt::format(R"(\A(?:{})\z)", join(titles, "|")), option::filter);
    }
};

// The search ends at HEAD, and the gate at the working tree.
void note_uncommitted_rest(Report& gate, BisectReport& found) {
    for (Search& search : found.searches) {
        const auto is_its = [&](const Row& row) { return is_of(row, search.id, search.metric); };
        const auto whole = std::ranges::find_if(gate.rows, is_its);
        const auto committed = std::ranges::find_if(found.ends.rows, is_its);
        if (whole == gate.rows.end() || committed == found.ends.rows.end()) continue;
        const Interval of_whole = whole->result.interval.value_or(Interval{0, HUGE_VAL});
        const Interval of_commits = committed->result.interval.value_or(Interval{0, HUGE_VAL});
        if (of_whole.low <= of_commits.high && of_commits.low <= of_whole.high) continue;
        search.residual = Residual::open;
        gate.notes.add(note::rest_not_in_head());
    }
}

void take_findings(BisectReport& report, BisectReport found, const Base& base) {
    Report gate = std::move(report.ends);
    gate.runs += found.ends.runs;
    gate.builds += found.ends.builds;
    gate.interrupted = found.ends.interrupted;
    gate.notes.add(found.ends.notes);
    if (found.verdict != Verdict::regressed && found.verdict != Verdict::failed && found.searches.empty()) {
        const bool ends_agree = found.verdict == Verdict::unchanged || found.verdict == Verdict::improved;
        gate.notes.add(ends_agree && base.has_uncommitted ? note::not_in_head() : note::not_seen_again());
    }
    for (const Row& row : found.ends.rows) {
        if (!row.error.empty()) gate.notes.add(note::search_failed(split(row.error, '\n').front()));
    }
    // While the gate is red, a speed-up is not to blame.
    if (overall_verdict(found.ends.rows) != Verdict::regressed) {
        std::swap(found.culprits, found.other_changes);
        std::erase_if(found.culprits, [](const Culprit& culprit) { return culprit.undone_by.has_value(); });
    }
    if (base.has_uncommitted) note_uncommitted_rest(gate, found);
    report = std::move(found);
    report.ends = std::move(gate);
    bisect::share_out(report);
}

// Searches the commits after the base for the causes of the rows that regressed.
BisectReport bisect_gate(Report report, const settings::JobOptions& options, Regressions regressions,
                         const std::optional<Base>& base, const settings::BisectOptions::SideAt& side_at,
                         Progress& progress) {
    BisectReport whole{.ends = std::move(report)};
    if (regressions.specs.empty() || whole.ends.interrupted) return whole;
    if (!base) {
        whole.ends.notes.add(note::no_revision_to_search());
    } else if (base->commit.id == base->head.id) {
        whole.ends.notes.add(note::no_commit_between());
    } else {
        settings::JobSpec job{options, std::move(regressions.specs)};
        job.options.runs_each_once = false;
        plan::allot_budget(job.options, whole.ends, 1);
        try {
            take_findings(whole,
                          bisect::bisect({.good = base->commit.id, .bad = base->head.id, .side_at = side_at},
                                         job, progress, regressions.rows),
                          *base);
        } catch (const std::runtime_error& error) {
            // The gate's verdict stands, and must not be lost.
            whole.ends.notes.add(note::search_stopped(error.what()));
        }
    }
    return whole;
}

// A file that git does not track is a part of side B, and of no commit.
bool is_just_head(const git::Repository& repository, const Base& base) {
    return build::Sources({}, repository.root()).content() ==
           build::Sources({.commit = base.head}, repository.root()).content();
}

class GateRun {
public:
    GateRun(settings::OptionResolver& resolver, Progress& progress)
        : resolver_(&resolver),
          progress_(&progress),
          repository_(git::find_working_tree(resolver.folder())
                          // One that cannot be read is an error, or the base's config would go unchecked.
                          ? std::optional(git::Repository::holding(resolver.folder(), "ci"))
                          : std::nullopt) {
        if (repository_)
            resolver.options().lines.blame(
                [&] { plan_.rule_changes = hold_to_target(*repository_, resolver); });
        const settings::OptionSet& options = resolver.options();
        options.lines.blame([&] { plan_.rule_out = options.get(option::rule_out); });
        plan_.waivers = resolver.config().value_or(settings::Config()).waivers;
        plan_.has_typed_filter = resolver.typed().has(option::filter);
        plan_.is_strict = options.has(option::strict);
    }

    Document run() {
        const settings::OptionSet& options = resolver_->options();
        Report report = options.has(option::baseline) ? on_baseline() : on_base();
        plan_.benchmarks = transformed(job_.benchmarks, &settings::BenchmarkSpec::label);
        if (report.rows.empty() && !report.omitted.empty()) plan::reject_empty(job_.benchmarks, report);
        report.provenance = job::provenance_of(*resolver_, job_.options.seed);
        std::swap(report.rows, todays_rows_);
        history::keep_in_history(report, job_, options);
        std::swap(report.rows, todays_rows_);
        close_gate(report, plan_);
        if (!options.has(option::bisect)) return report;
        BisectReport searched = bisect_gate(std::move(report), job_.options, std::move(regressions_), base_,
                                            std::bind_front(&GateRun::side_at, this), *progress_);
        searched.verdict = verdict_of(searched.ends).value_or(Verdict::unchanged);
        bisect::add_checks(searched, job_.options, resolver_->config().has_value());
        return searched;
    }

private:
    // A commit is built as its own config says, where it has one.
    const settings::SideSpec* side_at(const settings::BenchmarkSpec& spec, const std::string& commit) {
        const auto [place, is_new] = sides_.try_emplace({&spec, commit}, spec.sides.front());
        if (!is_new || !repository_ || !base_ || (commit == base_->head.id && !base_->has_uncommitted))
            return &place->second;
        const BaseConfig config = config_at(*repository_, commit, *resolver_);
        const settings::BenchmarkSpec* then = config.counterpart_of(spec, plan_.benchmarks);
        if (then != nullptr && then->sides.front().build.needs_checkout())
            build_like(then->sides.front(), place->second);
        return &place->second;
    }

    void compare_rules(const BaseConfig& config) {
        if (config.resolver &&
            config.resolver->options().all(option::via) != resolver_->options().all(option::via))
            plan_.place_left = join(config.resolver->options().all(option::via), ", ");
        for (const std::string& change : rule_changes(config, *resolver_)) {
            if (!contains(plan_.rule_changes, change)) plan_.rule_changes.push_back(change);
        }
    }

    Report on_base() {
        const git::Repository repository = git::Repository::holding(resolver_->folder(), "ci");
        const settings::OptionSet& options = resolver_->options();
        const std::optional<settings::Config>& own = resolver_->config();
        Base base;
        options.lines.blame([&] {
            base = find_base(repository, options.text(option::against),
                             own ? fs::weakly_canonical(fs::absolute(own->file)) : "");
        });
        base_ = base;
        const BaseConfig config = config_at(repository, base.commit.id, *resolver_);
        compare_rules(config);
        plan_.base_config_error = config.error;
        const bool will_bisect = options.has(option::bisect);
        const bool measures_head = will_bisect && is_just_head(repository, base);

        // A new benchmark has only to show that it runs.
        constexpr std::size_t samples_of_added = 5;
        const auto fails_the_gate = [&](const measure::MetricSpec& spec) {
            return std::ranges::none_of(plan_.waivers, [&](const Waiver& waiver) {
                return waiver.rows.takes(spec.id, spec.metric.name);
            });
        };
        BaseComparison comparison(repository, base, config, *resolver_, *progress_);
        Report report = comparison.run({samples_of_added, fails_the_gate, will_bisect ? 0.5 : 1, false});
        job_ = comparison.job();
        plan_.removed = comparison.removed();
        todays_rows_ = comparison.rows_for_history();
        std::vector<Row> rows;
        for (const job::Task& task : comparison.tasks()) {
            if (comparison.is_todays(task)) append(rows, task.rows);
        }
        // Where today's rows show a benchmark's regression, its other definitions need no search of their
        // own.
        for (const settings::BenchmarkSpec& spec : job_.benchmarks)
            regressions_.add(spec, rows, plan_.waivers);
        for (const job::Task& task : comparison.tasks()) {
            if (!comparison.is_todays(task) &&
                !contains(regressions_.specs, task.part->spec->label, &settings::BenchmarkSpec::label))
                regressions_.add(*task.part->spec, task.rows, plan_.waivers);
        }
        if (!measures_head) regressions_.rows.clear();
        return report;
    }

    Report on_baseline() {
        const std::string fork = commit_of_base();
        auto [report, job, revision, unrecorded] =
            baseline::compare_with_baseline(*resolver_, baseline::Use::gate, *progress_, fork);
        job_ = std::move(job);
        std::ranges::copy_if(report.rows, std::back_inserter(todays_rows_),
                             [](const Row& row) { return !row.stands_for; });
        for (settings::BenchmarkSpec& spec : job_.benchmarks) {
            regressions_.add(spec, todays_rows_, plan_.waivers);
            spec.differences.revision = true;
        }
        regressions_.rows.clear();
        for (const Row& row : report.rows) {
            if (!contains(job_.benchmarks, row.benchmark, &settings::BenchmarkSpec::label) &&
                !contains(plan_.removed, row.benchmark))
                plan_.removed.push_back(row.benchmark);
        }
        const auto head = repository_ ? repository_->find("HEAD") : std::nullopt;
        if (!repository_ || !head) return std::move(report);
        if (const auto commit = revision.empty() ? std::nullopt : repository_->find(revision))
            base_ = {*commit, "", *head, !repository_->uncommitted_files().empty()};
        if (!fork.empty()) compare_with_target(*repository_, fork, unrecorded);
        return std::move(report);
    }

    // Empty if there is none.
    [[nodiscard]] std::string commit_of_base() const {
        try {
            return repository_ ? find_base(*repository_, "", "").commit.id : "";
        } catch (const UsageError&) {
            return "";
        }
    }

    // A baseline is its own base, but the branch may still have changed the rules, or recorded it anew.
    void compare_with_target(const git::Repository& repository, const std::string& commit,
                             const std::vector<std::string>& unrecorded) {
        const BaseConfig config = config_at(repository, commit, *resolver_);
        compare_rules(config);
        for (const auto& [label, spec] : config.benchmarks) {
            if (contains(unrecorded, label)) plan_.unrecorded.push_back(label);
        }
        const std::string name = resolver_->options().text(option::baseline);
        const fs::path file = fs::absolute(name.find('/') != std::string::npos
                                               ? fs::path(name)
                                               : store::Baselines(repository.root()).path_of(name));
        const auto before = lies_in(file, repository.root())
                                ? repository.file_at(commit, file.lexically_relative(repository.root()))
                                : std::nullopt;
        if (before && *before != read_file(file))
            plan_.rule_changes.push_back(
                fmt::format("This branch changes the gate's rules: it records baseline {} anew.", name));
    }

    settings::OptionResolver* resolver_;
    Progress* progress_;
    std::optional<git::Repository> repository_;
    GatePlan plan_;
    settings::JobSpec job_;
    std::optional<Base> base_;  // to search from
    std::vector<Row> todays_rows_;
    Regressions regressions_;
    std::map<std::pair<const settings::BenchmarkSpec*, std::string>, settings::SideSpec> sides_;
};

}  // namespace

Document run_gate(settings::OptionResolver& resolver, Progress& progress) {
    return GateRun(resolver, progress).run();
}

}  // namespace regress::ci
