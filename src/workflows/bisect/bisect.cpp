#include "workflows/bisect/bisect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <exception>
#include <utility>

#include "measure/catalog.hpp"
#include "measure/comparison.hpp"
#include "measure/layout_check.hpp"
#include "plan/job_budget.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/bisect/culprit_study.hpp"
#include "workflows/bisect/findings.hpp"
#include "workflows/bisect/journal_key.hpp"
#include "workflows/bisect/row_search.hpp"
#include "workflows/job/job.hpp"
#include "workflows/job/job_planner.hpp"

namespace regress::bisect {
namespace {

std::unique_ptr<SearchSpace> space_for(const settings::BisectOptions& request,
                                       const settings::BenchmarkSpec& spec) {
    if (!request.values.empty()) return value_space(request, spec);
    if (!request.switches.empty()) return switch_space(request, spec);
    std::unique_ptr<SearchSpace> uncommitted = request.hunks ? uncommitted_space(request, spec) : nullptr;
    return uncommitted ? std::move(uncommitted) : commit_space(request, spec);
}

// With switches, as with --set, a family's name means its reference.
plan::Plan plan_for(const settings::BisectOptions& request, settings::BenchmarkSpec spec,
                    const measure::Catalog& catalog, process::Executor& executor) {
    spec.variants = catalog.expanded(spec.variants);
    for (std::string& name : spec.variants) {
        const measure::Selection selection = catalog.select(name, option::variant);
        require_switches_of(*selection.family, request.switches);
        if (!request.switches.empty()) name = selection.family->full_name(selection.choices.front());
    }
    return plan::plan_each(spec, catalog, executor);
}

// A user's program is asked for its variants at both ends, and only those that both have can be searched.
plan::Plan plan_between_ends(const settings::BisectOptions& request, const settings::BenchmarkSpec& spec,
                             job::JobPlanner& planner) {
    const auto plan_by = std::bind_front(plan_for, request);
    if (!spec.has_program()) return planner.plan_of(spec, {}, plan_by);
    const std::unique_ptr<SearchSpace> space = space_for(request, spec);
    const search::PointPair ends = search::ends_of(space->path());
    settings::BenchmarkSpec differing = spec;
    differing.differences.revision = request.switches.empty();
    plan::Plan plan = planner.plan_of(differing, {space->side_of(ends.a), space->side_of(ends.b)}, plan_by);
    std::erase_if(plan, [](const plan::Planned& planned) { return planned.verdict.has_value(); });
    if (plan.empty())
        throw OptionError(option::variant,
                          "the two ends have no such variant and case in common; choose other ends, or see "
                          "regress list --program");
    return plan;
}

search::Effort effort_for(const settings::BisectOptions& request) {
    if (request.stops_at_first) return search::Effort::first;
    return request.is_thorough ? search::Effort::thorough : search::Effort::bounded;
}

std::size_t count_suspects(const search::Path& path) {
    std::size_t suspects = 0;
    for (const search::PathStep& step : path) suspects += step.suspects;
    return suspects;
}

class BisectJob {
public:
    BisectJob(const settings::BisectOptions& request, const settings::JobOptions& options,
              const plan::JobPart& part, Progress& progress)
        : request_(&request),
          spec_(part.spec),
          progress_(&progress),
          plan_(part.plan),
          space_(space_for(request, *spec_)),
          test_params_{
              .threshold = spec_->rows.threshold.share.value_or(settings::defaults::paired_threshold),
              .alpha = options.alpha},
          report_(empty_report()),
          job_(options, {.warmups = spec_->warmups.value_or(1), .seed = options.seed}, budget(options),
               progress),
          factory_(*spec_, job_),
          journal_(job_.builder.cache().entries(),
                   journal_key(request, *spec_, plan_, sides_, *options.executor), progress),
          shared_{space_.get(), ends_, &factory_, &journal_} {
        for (const plan::Planned& planned : plan_) oracles_.emplace_back(shared_, planned);
    }

    BisectReport run() {
        begin_journal();
        try {
            for (JournaledOracle& oracle : oracles_)
                rows_ += benchmarks_.emplace_back(oracle.open()).specs.size();
            comparison_.emplace(benchmarks_, test_params_, random_.next());
            search_all(*comparison_, layout_check_.emplace(*comparison_, benchmarks_, runs_over_layouts(),
                                                           ~report_.ends.provenance.seed));
        } catch (const Failure& failure) {
            report_.ends.rows = plan::unmeasured_rows(plan_, failure.what());
        } catch (const Interrupted&) {
            report_.ends.interrupted = true;
            report_.ends.rows = plan::unmeasured_rows(plan_, "");
        }
        if (layout_check_) {
            report_.ends.rows = rows_of(*layout_check_);
            for (const std::string& note : layout_check_->notes()) report_.ends.add_note(note);
        }
        for (Row& row : report_.ends.rows) row.benchmark = spec_->label;
        close();
        return std::move(report_);
    }

private:
    BisectReport empty_report() {
        const search::Path path = space_->path();
        ends_ = search::ends_of(path);
        sides_ = {space_->side_of(ends_.a), space_->side_of(ends_.b)};
        for (const search::Point end : {ends_.a, ends_.b}) {
            if (space_->skipped.contains(end))
                throw OptionError(option::skip, "{} is an end of the search; choose another end",
                                  space_->candidate(end).label);
        }
        return {.ends = {.sides = {label(sides_[0]), label(sides_[1])},
                         .device_models = plan::device_models_of(plan_),
                         .threshold = test_params_.threshold,
                         .alpha = test_params_.alpha,
                         .notes = space_->notes},
                .kind = space_->kind(),
                .searched = count_suspects(path)};
    }

    [[nodiscard]] SideLabel label(const plan::Side& side) const {
        return plan::label_of(
            side, *spec_,
            spec_->label.empty() ? plan::subjects_of(side, *spec_, plan_) : "the config's benchmarks");
    }

    [[nodiscard]] measure::Budget budget(const settings::JobOptions& options) const {
        const std::size_t builds = 2 + std::bit_width(report_.searched);
        const std::size_t least_runs =
            search::CulpritSearch::runs_to_finish(report_.searched, test_params_.alpha) +
            builds * spec_->warmups.value_or(1);
        return plan::budget_for(options,
                                {settings::defaults::bisect_runs, 60.0 * settings::defaults::bisect_minutes,
                                 least_runs * plan::count_rows(plan_)});
    }

    // A job that goes on must start as it did then, when the cache held less.
    void begin_journal() {
        store::Journal& journal = journal_.journal();
        store::Journal::Start start{job_.options->seed};
        if (const auto& earlier = journal.start()) {
            start = {request_->seed_is_given ? start.seed : earlier->seed, earlier->cached};
        } else {
            if (const build::Build build = build::build_for(sides_[0], plan_.front()); !build.line.empty())
                start.cached = job_.builder.cache().cached_commits(build);
            journal.begin(start);
        }
        for (const std::string& commit : start.cached) {
            if (const auto point = space_->point_at(commit)) shared_.at_hand.insert(*point);
        }
        report_.ends.provenance.seed = start.seed;
        report_.resumed_runs = journal.earlier_runs();
        random_ = stats::Random(start.seed);
        job_.sampler.reseed(random_.next());
    }

    measure::LayoutCheck::Runs runs_over_layouts() {
        return {[this](std::size_t benchmark, std::size_t asked) {
                    return oracles_[benchmark].plan_layouts(asked);
                },
                [this](std::size_t benchmark, stats::LayoutDesign design, std::size_t /*pairs_so_far*/) {
                    return oracles_[benchmark].run(ends_, design);
                }};
    }

    // A row is searched as soon as it differs, so that one near the threshold cannot use up the budget first.
    void search_all(measure::Comparison& comparison, measure::LayoutCheck& check) {
        const auto run_ends = [&](std::size_t benchmark) { return oracles_[benchmark].run(ends_); };
        try {
            std::size_t changed = 0;
            for (bool is_open = true; is_open;) {
                is_open = comparison.run_round(run_ends, *progress_);
                is_open = check.run_round(*progress_) || is_open;
                if (std::exchange(changed, check.findings()) != check.findings())
                    search_changed_rows(comparison, check);
            }
        } catch (const OutOfBudget&) {
            note_end_of_budget();
        }
        try {
            study_culprits(overall_verdict(check.rows()) == Verdict::regressed);
        } catch (const OutOfBudget&) {
            note_end_of_budget();
        }
    }

    void note_end_of_budget() {
        is_unfinished_ = true;
        report_.ends.add_note(
            "The budget ended the search. Raise --max-runs or --max-time, and it goes on from here.");
    }

    void study_culprits(bool any_regressed) {
        std::set<std::string> entered;
        for (std::size_t place = 0; place < found_.size() && spec_->rows.explain; ++place) {
            Culprit& culprit = found_[place];
            if (!is_to_blame(culprit, any_regressed)) continue;
            CulpritStudy& study = studies_[place];
            study.setup.alpha = test_params_.alpha / static_cast<double>(found_.size());
            study.setup.seed = random_.next();
            study.explain(culprit);
            if (request_->hunks && entered.insert(culprit.candidates.back().id).second)
                study.search_hunks(culprit, report_.ends);
        }
    }

    [[nodiscard]] std::vector<Row> yet_to_search(const measure::LayoutCheck& check) const {
        std::vector<Row> rows = check.rows();
        std::erase_if(rows, [&](const Row& row) {
            const measure::MetricSpec* spec = place_of(row).second;
            return (row.verdict != Verdict::regressed && row.verdict != Verdict::improved) ||
                   spec == nullptr || searched_.contains(spec) || check.is_checking(*spec);
        });
        std::ranges::stable_sort(rows, std::greater(), urgency_of);
        return rows;
    }

    // The row's benchmark, and its metric spec there. A row that was never measured has no metric spec.
    [[nodiscard]] std::pair<std::size_t, const measure::MetricSpec*> place_of(const Row& row) const {
        for (std::size_t place = 0; place < benchmarks_.size(); ++place) {
            for (const measure::MetricSpec& spec : benchmarks_[place].specs) {
                if (is_of(row, spec.id, spec.metric)) return {place, &spec};
            }
        }
        return {0, nullptr};
    }

    void search_changed_rows(const measure::Comparison& comparison, const measure::LayoutCheck& check) {
        const std::vector<Row> rows = yet_to_search(check);
        for (const Row& row : rows) oracles_[place_of(row).first].keep_values_of(*place_of(row).second);
        for (const Row& row : rows) {
            const measure::MetricSpec& spec = *place_of(row).second;
            search_row(row, check.pairs_of(spec), comparison.pairs_of(spec));
        }
    }

    [[nodiscard]] std::string on(const Row& row) const {
        return rows_ > 1 ? fmt::format(" on {} ({})", title_of(row.id), row.metric.name) : "";
    }

    void search_row(const Row& row, std::vector<stats::Pair> pairs, std::vector<stats::Pair> as_built) {
        progress_->step(fmt::format("The ends differ{}. Searching {}.", on(row),
                                    count_of(report_.searched, report_.kind)));
        const auto [place, spec] = place_of(row);
        searched_.insert(spec);
        const stats::TestParams params{.threshold = row.threshold.value_or(test_params_.threshold),
                                       .alpha = test_params_.alpha / static_cast<double>(rows_),
                                       .worse = row.result.change};
        RowSearch search({&oracles_[place], &shared_, space_.get(), &benchmarks_[place], spec, &plan_[place],
                          progress_, params, on(row), effort_for(*request_)},
                         row, std::move(pairs), std::move(as_built), random_.next());
        try {
            search.run();
        } catch (...) {
            keep(search.findings(), row);
            throw;
        }
        keep(search.findings(), row);
    }

    void keep(const RowFindings& findings, const Row& row) {
        const auto [place, spec] = place_of(row);
        for (std::size_t i = 0; i < findings.culprits.size(); ++i) {
            studies_.push_back({{&shared_, &plan_[place], &benchmarks_[place], spec, progress_},
                                &oracles_[place],
                                findings.points[i]});
            studies_.back().describe(found_.emplace_back(findings.culprits[i]));
        }
        if (findings.summary) report_.searches.push_back(*findings.summary);
        for (const std::string& note : findings.notes) report_.ends.add_note(note);
        if (!findings.error.empty()) failed_.push_back(failed_row(row.id, row.metric, findings.error));
    }

    [[nodiscard]] std::vector<Row> rows_of(const measure::LayoutCheck& check) const {
        std::vector<Row> rows = check.rows();
        for (Row& row : rows) row.timed_out = oracles_[place_of(row).first].ever_timed_out(ends_);
        append(rows, failed_);
        return rows;
    }

    void close() {
        conclude(report_, found_);
        for (const auto& [point, error] : shared_.errors)
            report_.skipped.push_back({space_->candidate(point), error});
        const bool can_go_on = is_unfinished_ || report_.ends.interrupted || !failed_.empty();
        if (!can_go_on) journal_.finish();
        if (report_.ends.interrupted) report_.ends.notes.emplace_back("The same command goes on from here.");
        job::close_report(report_.ends, job_, can_go_on);
    }

    const settings::BisectOptions* request_;
    const settings::BenchmarkSpec* spec_;
    Progress* progress_;
    plan::Plan plan_;
    std::unique_ptr<SearchSpace> space_;
    stats::TestParams test_params_;
    search::PointPair ends_;
    std::vector<plan::Side> sides_;
    BisectReport report_;
    stats::Random random_{0};
    job::JobContext job_;
    job::RunnerFactory factory_;
    ResumableJournal journal_;
    JournaledOracle::Shared shared_;
    std::deque<JournaledOracle> oracles_;            // one for each of the plan's benchmarks
    std::vector<measure::Benchmark> benchmarks_;     // without runners: the oracles run them
    std::optional<measure::Comparison> comparison_;  // of the ends
    std::optional<measure::LayoutCheck> layout_check_;
    std::set<const measure::MetricSpec*> searched_;
    std::size_t rows_ = 0;
    std::vector<Culprit> found_;
    std::vector<CulpritStudy> studies_;  // one for each of those
    std::vector<Row> failed_;
    bool is_unfinished_ = false;
};

}  // namespace

BisectReport bisect(const settings::BisectOptions& request, const settings::JobSpec& job,
                    Progress& progress) {
    std::vector<std::string> notes;
    job::JobPlanner planner(job.options, progress);
    const std::vector<plan::JobPart> parts = plan::plan_job(
        job, [&](const settings::BenchmarkSpec& spec) { return plan_between_ends(request, spec, planner); },
        notes);
    std::optional<BisectReport> whole;
    std::exception_ptr refusal;
    for (std::size_t done = 0; done < parts.size() && !(whole && whole->ends.interrupted); ++done) {
        settings::JobOptions options = job.options;
        options.folder = parts[done].spec->sides.front().folder;
        options.alpha /= static_cast<double>(parts.size());
        // What one leaves of the budget goes to those after it.
        plan::allot_budget(options, whole ? whole->ends : Report(), parts.size() - done);
        try {
            BisectReport part = BisectJob(request, options, parts[done], progress).run();
            whole = whole ? merged(std::move(*whole), std::move(part)) : std::move(part);
        } catch (const NothingToMeasure&) {
            refusal = std::current_exception();
        }
    }
    if (!whole) std::rethrow_exception(refusal);
    whole->ends.alpha = job.options.alpha;
    whole->ends.builds += planner.builds();
    whole->ends.notes.insert(whole->ends.notes.begin(), notes.begin(), notes.end());
    return std::move(*whole);
}

}  // namespace regress::bisect
