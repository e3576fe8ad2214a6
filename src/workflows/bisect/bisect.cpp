#include "workflows/bisect/bisect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <exception>
#include <utility>

#include "measure/catalog.hpp"
#include "measure/comparison.hpp"
#include "plan/job_parts.hpp"
#include "plan/sides.hpp"
#include "results/note_kinds.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/bisect/check.hpp"
#include "workflows/bisect/culprit_study.hpp"
#include "workflows/bisect/findings.hpp"
#include "workflows/bisect/profile_prior.hpp"
#include "workflows/bisect/resumable_journal.hpp"
#include "workflows/bisect/row_search.hpp"
#include "workflows/job/job.hpp"
#include "workflows/job/job_planner.hpp"
#include "workflows/job/lists_read.hpp"

namespace regress::bisect {
namespace {

std::unique_ptr<SearchSpace> space_for(const settings::BisectOptions& request,
                                       const settings::BenchmarkSpec& spec) {
    if (!request.packages.empty()) return package_space(request, spec);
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

class BisectJob {
public:
    BisectJob(const settings::BisectOptions& request, const settings::JobOptions& options,
              const plan::JobPart& part, Progress& progress)
        : request_(&request),
          spec_(part.spec),
          progress_(&progress),
          plan_(part.plan),
          space_(space_for(request, *spec_)),
          alpha_(options.alpha),
          report_(empty_report()),
          job_(options, {.warmups = spec_->warmups.value_or(1), .seed = options.seed}, budget(options),
               progress),
          factory_(*spec_, job_),
          journal_(job_.builder.cache().entries(),
                   journal_key(request, *spec_, plan_, sides_, *options.executor), progress),
          shared_{space_.get(), ends_, &factory_, &journal_} {
        for (const plan::Planned& planned : plan_) oracles_.emplace_back(shared_, planned);
        space_->reads = [this](const plan::Side& side, const std::string& file) {
            return job::may_install_from(file, side, plan_.front(), job_);
        };
    }

    BisectReport run(const std::vector<Row>& confirmed) {
        if (!confirmed.empty() && space_->is_one_commit()) return with_only_commit(confirmed);
        begin_journal();
        try {
            for (JournaledOracle& oracle : oracles_)
                rows_ += benchmarks_.emplace_back(oracle.open()).specs.size();
            const auto of_the_ends = [&](JournaledOracle& oracle) { return oracle.source_for(ends_); };
            search_all(comparison_.emplace(benchmarks_, transformed(oracles_, of_the_ends),
                                           stats::Alpha(alpha_), random_.next()));
        } catch (const Failure& failure) {
            append(failed_, plan::unmeasured_rows(plan_, failure.what()));
        } catch (const Interrupted&) {
            report_.ends.interrupted = true;
            if (!comparison_) report_.ends.rows = plan::unmeasured_rows(plan_, "");
        }
        for (auto& [search, setup] : searches_) keep(search.findings(), setup);
        if (const std::optional<Row> looked_at = row_without_a_test()) {
            report_.ends.rows = {*looked_at};
            append(report_.ends.rows, benchmarks_.front().unmeasured);
        } else if (comparison_) {
            for (std::size_t place = 0; place < benchmarks_.size(); ++place) {
                for (Row& row : comparison_->rows_of(place, &report_.ends.notes))
                    report_.ends.rows.emplace_back(std::move(row)).timed_out =
                        oracles_[place].ever_timed_out(ends_);
            }
        }
        append(report_.ends.rows, failed_);
        for (Row& row : report_.ends.rows) row.benchmark = spec_->label;
        close();
        return std::move(report_);
    }

private:
    struct Searched {
        Searched(RowSearch::Setup of_search, stats::Alpha alpha, std::uint64_t seed,
                 const HunkSearch::Setup& its_setup)
            : search(std::move(of_search), std::move(alpha), seed), setup(its_setup) {}

        RowSearch search;
        HunkSearch::Setup setup;
    };

    // Nothing was chosen, so the pairs that showed the change between the ends confirm it.
    BisectReport with_only_commit(const std::vector<Row>& confirmed) {
        for (const Row& row : report_.ends.rows = confirmed) {
            Culprit& culprit = found_.emplace_back(Culprit{
                .candidates = {space_->candidate(ends_.b)},
                .parent = space_->candidate(ends_.a),
                .remark = "It is the only commit between the sides, so the gate's own runs confirm it.",
                .effects = {{row, 1}}});
            culprit.diffstat = plan::diffstat_between(sides_[0], sides_[1]);
            culprit.effects.front().confirmation.explanation.reset();  // the gate's own row shows it
            const auto is_its = [&](const plan::Planned& planned) {
                return spec_->rows.harness ? std::ranges::includes(row.id.params, planned.id.params)
                                           : planned.id == row.id;
            };
            const auto planned = std::ranges::find_if(plan_, is_its);
            describe(culprit, ends_, planned != plan_.end() ? *planned : plan_.front());
        }
        close();
        return std::move(report_);
    }

    BisectReport empty_report() {
        const search::Path path = space_->path();
        ends_ = search::ends_of(path);
        sides_ = {space_->side_of(ends_.a), space_->side_of(ends_.b)};
        for (const search::Point end : {ends_.a, ends_.b}) {
            if (space_->skipped.contains(end))
                throw OptionError(option::skip, "{} is an end of the search; choose another end",
                                  space_->candidate(end).label);
        }
        return {
            .ends = {.sides = {label(sides_[0]), label(sides_[1])},
                     .device_models = plan::device_models_of(plan_),
                     .threshold = spec_->rows.threshold.share.value_or(settings::defaults::paired_threshold),
                     .alpha = alpha_},
            .kind = space_->kind(),
            .searched = search::suspects_in(path)};
    }

    [[nodiscard]] SideLabel label(const plan::Side& side) const {
        return plan::label_of(
            side, *spec_,
            spec_->label.empty() ? plan::subjects_of(side, *spec_, plan_) : "the config's benchmarks");
    }

    [[nodiscard]] measure::Budget budget(const settings::JobOptions& options) const {
        const std::size_t builds = 2 + std::bit_width(report_.searched);
        const std::size_t least_runs = search::CulpritSearch::runs_to_finish(report_.searched, alpha_) +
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
        study_.reseed(random_.next());
    }

    // A row is searched as soon as it differs, so that one near the threshold cannot use up the budget first.
    void search_all(measure::Comparison& comparison) {
        try {
            // The rows of a suite need their tests anyway, and among many, one would look plain by chance.
            const std::vector<measure::RowTest>& tests = comparison.tests_of(0);
            RowSearch* only = rows_ == 1 && tests.size() == 1 && tests.front().spec->least_amount == 0
                                  ? &search_of(0, tests.front())
                                  : nullptr;
            if (only != nullptr && spec_->warmups != 0U) only->warm_ends_up();
            for (bool is_open = only == nullptr || only->findings().error.empty(); is_open;) {
                is_open = comparison.run_round(*progress_);
                if (only != nullptr && only->may_answer_early(tests.front().pairs_taken()) &&
                    tests.front().is_open() &&
                    only->answer_early(comparison.rows_of(0).front(), tests.front().pairs()))
                    return;
                search_changed_rows(comparison);
            }
        } catch (const OutOfBudget&) {
            note_end_of_budget();
        }
        try {
            if (rows_ > 1 && overall_verdict(comparison.rows()) != Verdict::regressed) study_improvements();
        } catch (const OutOfBudget&) {
            note_end_of_budget();
        }
    }

    // A confirmed culprit stands in for the ends' test, unless that came to an end of its own.
    [[nodiscard]] std::optional<Row> row_without_a_test() const {
        if (rows_ != 1 || !comparison_ || !searched_.empty() || searches_.empty()) return std::nullopt;
        const std::vector<measure::RowTest>& tests = comparison_->tests_of(0);
        if (tests.empty() || !tests.front().is_open() || !comparison_->rows_of(0).front().error.empty())
            return std::nullopt;
        return searches_.front().search.row_of_ends();
    }

    void note_end_of_budget() {
        is_unfinished_ = true;
        report_.ends.notes.add(note::search_out_of_budget());
    }

    // A speed-up is to blame only if no row regresses, which is known last.
    void study_improvements() {
        for (auto& [search, setup] : searches_) {
            RowFindings& findings = search.findings();
            for (std::size_t at = 0; at < findings.culprits.size(); ++at) {
                if (is_to_blame(findings.culprits[at], false))
                    study_.run(findings.culprits[at], findings.points[at], setup);
            }
        }
    }

    void search_changed_rows(const measure::Comparison& comparison) {
        std::vector<std::pair<Row, measure::Comparison::Finding>> rows;
        for (const measure::Comparison::Finding& finding : comparison.findings()) {
            if (!searched_.insert(finding.test).second) continue;
            rows.emplace_back(comparison.row_of(finding), finding);
            oracles_[finding.place].keep_values_of(*finding.test->spec);
        }
        std::ranges::stable_sort(rows, std::greater(),
                                 [](const auto& each) { return urgency_of(each.first); });
        for (const auto& [row, finding] : rows) {
            if (!row.error.empty()) continue;
            // The search goes on as the usual pairs began.
            const std::vector<stats::Pair> pairs = finding.test->pairs();
            search_of(finding.place, *finding.test)
                .run(row, row.layouts && pairs.empty() ? pairs_in(row) : pairs);
        }
    }

    RowSearch& search_of(std::size_t place, const measure::RowTest& test) {
        const measure::MetricSpec& metric = *test.spec;
        const auto known =
            std::ranges::find(searches_, &metric, [](const Searched& each) { return each.setup.metric; });
        if (known != searches_.end()) return known->search;
        const HunkSearch::Setup setup{&shared_, &plan_[place], &benchmarks_[place],
                                      &metric,  progress_,     &oracles_[place]};
        const std::string on_row =
            rows_ > 1 ? fmt::format(" on {} ({})", title_of(metric.id), metric.metric.name) : "";
        const auto prepare = [this, on_row, setup](const Row& row) {
            progress_->step(fmt::format("The ends differ{}. Searching {}.", on_row,
                                        count_of(report_.searched, report_.kind)));
            // A new order of packages would leave the other rows' searches on the old one.
            if (request_->guesses &&
                (report_.kind != CauseKind::package || !std::exchange(has_guessed_, true)))
                suspect_by_profile(row, setup, *space_);
        };
        const auto study = [this, setup](Culprit& culprit, search::PointPair points, bool has_regressed) {
            if (is_to_blame(culprit, has_regressed || rows_ > 1)) study_.run(culprit, points, setup);
        };
        stats::Alpha alpha = for_culprits_.take_one_of(rows_ - searches_.size());
        return searches_
            .emplace_back(RowSearch::Setup{setup.oracle, &shared_, space_.get(), setup.benchmark, &metric,
                                           progress_, on_row, effort_for(*request_), prepare, study},
                          std::move(alpha), random_.next(), setup)
            .search;
    }

    void keep(const RowFindings& findings, const HunkSearch::Setup& setup) {
        for (std::size_t i = 0; i < findings.culprits.size(); ++i)
            describe(found_.emplace_back(findings.culprits[i]), findings.points[i], *setup.planned);
        if (findings.summary) report_.searches.push_back(*findings.summary);
        report_.ends.notes.add(findings.notes);
        if (!findings.error.empty())
            failed_.push_back(failed_row(setup.metric->id, setup.metric->metric, findings.error));
    }

    // Costs no build and no run.
    void describe(Culprit& culprit, search::PointPair points, const plan::Planned& planned) const {
        const plan::Side parent = space_->side_of(points.a);
        const plan::Side own = space_->side_of(points.b);
        culprit.builds = {job_.builder.kept_folder(build::build_for(parent, planned)),
                          job_.builder.kept_folder(build::build_for(own, planned))};

        culprit.check_options =
            options_to_compare(parent, own, planned, culprit.effects.front().confirmation, *spec_, sides_);
    }

    void close() {
        conclude(report_, found_);
        space_->notes.add(std::exchange(report_.ends.notes, {}));
        report_.ends.notes = space_->notes;
        for (const auto& [point, error] : shared_.errors)
            report_.skipped.push_back({space_->candidate(point), error});
        const bool can_go_on =
            is_unfinished_ || report_.ends.interrupted || (comparison_ && !failed_.empty());
        if (!can_go_on) journal_.finish();
        if (report_.ends.interrupted) report_.ends.notes.add(note::goes_on());
        job::close_report(report_.ends, job_, can_go_on);
    }

    const settings::BisectOptions* request_;
    const settings::BenchmarkSpec* spec_;
    Progress* progress_;
    plan::Plan plan_;
    std::unique_ptr<SearchSpace> space_;
    double alpha_;  // for each family of tests: the ends, the culprits, their functions and their hunks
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
    std::set<const measure::RowTest*> searched_;
    stats::Alpha for_culprits_{alpha_};
    std::deque<Searched> searches_;
    CulpritStudy study_{request_->hunks, alpha_, report_.ends.notes};
    std::size_t rows_ = 0;
    std::vector<Culprit> found_;

    std::vector<Row> failed_;
    bool is_unfinished_ = false;
    bool has_guessed_ = false;
};

}  // namespace

BisectReport bisect(const settings::BisectOptions& request, const settings::JobSpec& job, Progress& progress,
                    const std::vector<Row>& confirmed) {
    Report planning;
    job::JobPlanner planner(job.options, progress);
    const std::vector<plan::JobPart> parts = plan::plan_parts(
        job.benchmarks,
        [&](const settings::BenchmarkSpec& spec) { return plan_between_ends(request, spec, planner); },
        planning);
    std::optional<BisectReport> whole;

    stats::Alpha alpha(job.options.alpha);
    for (std::size_t done = 0; done < parts.size() && !(whole && whole->ends.interrupted); ++done) {
        settings::JobOptions options = job.options;
        options.folder = parts[done].spec->sides.front().folder;
        options.alpha = alpha.take_one_of(parts.size() - done).spend();
        // What one leaves of the budget goes to those after it.
        plan::allot_budget(options, whole ? whole->ends : Report(), parts.size() - done);
        try {
            std::vector<Row> own = confirmed;
            std::erase_if(own, [&](const Row& row) { return row.benchmark != parts[done].spec->label; });
            BisectReport part = BisectJob(request, options, parts[done], progress).run(own);
            whole = whole ? merged(std::move(*whole), std::move(part)) : std::move(part);
        } catch (const NothingToMeasure& nothing) {
            plan::omit(*parts[done].spec, nothing, planning);
        }
    }
    if (!whole) plan::reject_empty(job.benchmarks, planning);
    whole->ends.alpha = job.options.alpha;
    whole->ends.builds += planner.builds();
    planning.notes.add(std::exchange(whole->ends.notes, {}));
    whole->ends.notes = std::move(planning.notes);
    return std::move(*whole);
}

}  // namespace regress::bisect
