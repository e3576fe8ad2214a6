#include "workflows/baseline/against_baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "plan/devices.hpp"
#include "workflows/baseline/old_code.hpp"
#include "workflows/baseline/recorded_job.hpp"
#include "workflows/compare/compare.hpp"

#include "results/faults.hpp"
#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "shell/secrets.hpp"
#include "stats/summary.hpp"
#include "stats/unpaired_test.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "workflows/job/benchmark_rows.hpp"
#include "workflows/job/job_planner.hpp"
#include "workflows/job/workload_files.hpp"

namespace regress::baseline {
namespace {

bool is_of_this_machine(const store::Snapshot& snapshot, process::Executor& executor) {
    plan::Devices devices({}, executor);
    const auto is_here = [&](const auto& device) {
        return contains(devices.status_of(DeviceName::from(device.first).back_end).models, device.second);
    };
    return platform_of(snapshot.report.provenance.machine) == platform_of(plan::machine_for_runs(executor)) &&
           std::ranges::all_of(snapshot.report.device_models, is_here);
}

std::string title_with(const BenchmarkId& id, const Metric& metric) {
    return fmt::format("{} ({}{}{})", title_of(id), metric.name, metric.unit.empty() ? "" : " in ",
                       metric.unit);
}

struct BaselineRequest {
    const store::Baseline* baseline;
    const store::Snapshot* snapshot;
    const settings::OptionResolver* resolver;
    settings::JobSpec now;
    bool asks_for_all = true;  // that was recorded; if not, what it leaves out does not count as removed
    bool stored_only = false;
    Use use = Use::comparison;
    std::string base;
    std::vector<std::string> unrecorded;
};

class BaselineJob {
public:
    explicit BaselineJob(BaselineRequest& request)
        : request_(&request),
          snapshot_(request.snapshot),
          job_(&request.now.options),
          report_(job::report_for(request.now)) {
        is_foreign_ = job_->platform.empty() && !is_of_this_machine(*snapshot_, *job_->executor);
    }

    Report run(Progress& progress) {
        std::vector<plan::JobPart> parts =
            job::JobPlanner(*job_, progress).plan_job(request_->now, plan::plan_each, report_);
        report_.sides = {{fmt::format("baseline {}, recorded {}", request_->baseline->name,
                                      snapshot_->report.provenance.date),
                          snapshot_->revision},
                         plan::label_of(parts, 0)};
        for (plan::JobPart& part : parts) pair_with_recording(part);
        if (request_->use == Use::comparison) require_a_match(parts);
        job::Job running(*job_, parts, report_, progress);
        const auto look = [this](job::RunnerFactory& factory, const plan::JobPart& part,
                                 const plan::Planned& planned) {
            Counterpart& counterpart = counterparts_.at(part.spec->label);
            if (counterpart.then == nullptr || can_run_again(counterpart, factory, planned))
                return job::Job::Sides::all;
            measured_alone_.insert(&planned);
            return job::Job::Sides::last;
        };
        std::vector<job::Task> tasks =
            running.run({.explains_improvements = request_->use == Use::comparison}, [&] {
                running.admit_all(look);
                if (request_->use == Use::gate)
                    std::ranges::for_each(
                        parts, [&](const plan::JobPart& part) { admit_with_old_files(running, part); });
            });
        if (tasks.empty()) plan::reject_empty(request_->now.benchmarks, report_);
        judge_rows(tasks);
        for (job::Task& task : tasks) {
            if (!task.is_paired) check_stored_answer(task);
            if (files_) files_->conclude(task, report_.notes);
            append(report_.rows, task.rows);
        }
        add_removed();
        describe();
        return std::move(report_);
    }

private:
    [[nodiscard]] std::optional<std::size_t> place_in_recording(const settings::BenchmarkSpec& now) const {
        const std::vector<store::RecordedBenchmark>& then = snapshot_->benchmarks;
        for (std::size_t place = 0; place < then.size(); ++place) {
            const bool runs_the_same = have_same_subject(then[place], now.definition);
            if (now.label.empty() || then[place].name.empty() ? runs_the_same : then[place].name == now.label)
                return place;
        }
        if (then.size() == 1 &&
            (now.label.empty() || (then.front().name.empty() && request_->now.benchmarks.size() == 1)))
            return 0;
        return std::nullopt;
    }

    void pair_with_recording(plan::JobPart& part) {
        const settings::BenchmarkSpec& now = *part.spec;
        Counterpart& counterpart = counterparts_.emplace(now.label, Counterpart{&now}).first->second;
        const auto place = place_in_recording(now);
        if (!place) {
            request_->unrecorded.push_back(now.label);
            return;
        }
        const store::RecordedBenchmark& recorded = snapshot_->benchmarks[*place];
        counterpart.answers = recorded.answers;
        const settings::OptionResolver& resolver = *request_->resolver;
        counterpart.then =
            std::make_unique<settings::BenchmarkSpec>(recorded_spec(recorded, {}, now.definition, resolver));
        // A flag that changes the benchmark is what the user asks about. A config that does, they may not
        // know of.
        counterpart.changes = recorded_spec(recorded, resolver.typed(), now.definition, resolver)
                                  .definition.only({settings::Role::workload})
                                  .diff(now.definition.only({settings::Role::workload}));
        for (const Row& row : snapshot_->report.rows) {
            if (row.benchmark == recorded.name) counterpart.rows.push_back(&row);
        }
        const auto code_of = [](const settings::BenchmarkSpec& spec) {
            return spec.definition.only({settings::Role::workload, settings::Role::build});
        };
        for (Difference& difference : code_of(*counterpart.then).diff(code_of(now))) {
            if (request_->now.benchmarks.size() > 1) difference.what = now.label + ": " + difference.what;
            report_.differences.push_back(std::move(difference));
        }
        const bool is_same_kind = counterpart.then->variants.empty() == now.variants.empty() &&
                                  counterpart.then->rows.harness.has_value() == now.rows.harness.has_value();
        if (request_->stored_only || !is_same_kind) return;
        const auto& old_side =
            counterpart.old_code.emplace(*request_->baseline, *snapshot_, recorded, *counterpart.then).side();
        if (!old_side) return;
        plan::Side& today = part.sides.front();
        today.index = 1;
        today.name = "today's code";
        part.sides.insert(part.sides.begin(), *old_side);
        for (plan::Planned& planned : part.plan) {
            if (const std::string old = counterpart.old_subject(planned); old != planned.subjects.front())
                planned.subjects.insert(planned.subjects.begin(), old);
        }
    }

    bool can_run_again(Counterpart& counterpart, job::RunnerFactory& factory, const plan::Planned& planned) {
        if (!counterpart.changes.empty()) {
            const auto& [what, before, after] = counterpart.changes.front();
            throw Failure(
                fmt::format("its definition has changed since baseline {0} ({1}: {2} → {3}), so the two "
                            "cannot be compared; run regress record {0} again",
                            request_->baseline->name, what, before, after));
        }
        if (!counterpart.may_hold(planned)) return false;
        auto& old_code = counterpart.old_code;
        if (old_code && old_code->passes_trial(factory, planned)) return true;
        if (old_code) obstacles_.insert(old_code->obstacle());
        if (is_foreign_ && request_->use == Use::gate) {
            throw Failure(
                fmt::format("baseline {0} has numbers only for {1}; run regress record {0} on this platform, "
                            "or name that one with --platform",
                            request_->baseline->name, snapshot_->platform));
        }
        return false;
    }

    void admit_with_old_files(job::Job& running, const plan::JobPart& part) {
        const Counterpart& counterpart = counterparts_.at(part.spec->label);
        const auto repository = git::Repository::around(job_->folder);
        if (counterpart.then == nullptr || !counterpart.changes.empty() || !repository) return;
        const std::string& commit = !snapshot_->revision.empty() && repository->find(snapshot_->revision)
                                        ? snapshot_->revision
                                        : request_->base;
        if (commit.empty()) return;
        const std::optional<settings::Config>& config = request_->resolver->config();
        if (!files_)
            files_.emplace(*repository, commit, config ? fs::absolute(config->file).lexically_normal() : "");
        part.spec->lines.blame([&] { files_->require_matches(*part.spec); });
        for (const plan::Planned& planned : part.plan) {
            for (const auto& files :
                 files_->changed_for(part, planned, part.spec->definition.all(option::workload), {})) {
                if (!counterpart.may_hold(planned) || !files_->has_other_changes(part, files, {})) continue;
                std::optional<job::Task> task = running.prepare(
                    files_->pinned(part, files, job::WorkloadFiles::Copy::base), planned,
                    measured_alone_.contains(&planned) ? job::Job::Sides::last : job::Job::Sides::all);
                if (job::is_sound(task)) {
                    running.admit(std::move(task));
                } else {
                    files_->doubt(planned);
                }
            }
        }
    }

    void check_stored_answer(job::Task& task) {
        Params& lines = counterparts_.at(task.part->spec->label).answers;
        const auto stored =
            measure::Answer::from_line(lines[shell::with_secrets_masked(title_of(task.planned->id))]);
        job::check_answers(stored ? std::vector(2, *stored) : std::vector<measure::Answer>(), task.answers,
                           *task.part->spec, task.rows, report_.notes);
    }

    [[noreturn]] void reject_unmatched(const BenchmarkId& id, const Metric& metric) const {
        std::vector<std::string> known = transformed(
            snapshot_->report.rows, [](const Row& row) { return title_with(row.id, row.metric); });
        const std::string wanted = title_with(id, metric);
        throw OptionError(option::baseline, "'{}' holds nothing to compare '{}' with; {}",
                          request_->baseline->name, wanted, suggest(wanted, known));
    }

    // Finding that out before measuring spares the user the wait.
    void require_a_match(const std::vector<plan::JobPart>& parts) const {
        for (const plan::JobPart& part : parts) {
            const Counterpart& counterpart = counterparts_.at(part.spec->label);
            if (std::ranges::any_of(
                    part.plan, [&](const plan::Planned& planned) { return counterpart.may_hold(planned); }))
                return;
        }
        reject_unmatched(parts.front().plan.front().id, parts.front().plan.front().metrics.front());
    }

    void judge_rows(std::vector<job::Task>& tasks) {
        std::vector<Row*> all;
        for (job::Task& task : tasks) append(all, transformed(task.rows, [](Row& row) { return &row; }));
        std::vector<Row*> stored;
        for (Row* each : all) {
            Row& row = *each;
            const Counterpart& counterpart = counterparts_.at(row.benchmark);
            const Row* recorded = counterpart.row_for(row.id, row.metric);
            used_.insert(recorded);

            if (row.verdict == Verdict::failed || (!row.a && !row.b)) {
                // What it would have held is unknown.
                if (recorded == nullptr) used_.insert(counterpart.rows.begin(), counterpart.rows.end());
            } else if (row.a && row.b) {
                if (recorded != nullptr && !is_foreign_) note_drift(row, *recorded);
                ran_again_ = true;
            } else if (row.a && row.verdict != Verdict::removed) {
                if (take_stored_side(row, recorded)) stored.push_back(&row);
            }
        }
        const auto is_unmatched = [](const Row* row) { return row->verdict == Verdict::added; };
        if (request_->use == Use::comparison && std::ranges::all_of(all, is_unmatched))
            reject_unmatched(all.front()->id, all.front()->metric);
        // The paired rows have had their shares.
        stats::Alpha alpha(report_.alpha);
        std::size_t left = all.size();
        for (Row* row : stored) judge_stored(*row, alpha.take_one_of(left--));
        if (!ran_again_)
            report_.threshold = request_->now.benchmarks.front().rows.threshold.share.value_or(
                settings::defaults::unpaired_threshold);
    }

    void judge_stored(Row& row, stats::Alpha alpha) {
        const settings::RowSpec& rules = counterparts_.at(row.benchmark).now->rows;
        compare::judge_stored(row, rules, std::move(alpha));
        if (rules.explain && (row.verdict == Verdict::regressed || row.verdict == Verdict::improved))
            report_.notes.add(
                note::not_profiled(title_of(row.id), "the baseline gave only its stored numbers"));
    }

    // The row comes with its new samples as side A. False if there is nothing to judge.
    bool take_stored_side(Row& row, const Row* recorded) {
        row.b = std::exchange(row.a, recorded != nullptr ? recorded->a : std::nullopt);
        row.verdict = row.a ? Verdict::inconclusive : Verdict::added;
        if (!row.a || recorded == nullptr) return false;
        row.result.evidence = Evidence::unpaired;
        row.allowance =
            stats::drift_allowance(snapshot_->drifts.at(recorded - snapshot_->report.rows.data()));
        return row.b && !row.b->samples.empty();
    }

    static void note_drift(Row& row, const Row& recorded) {
        const double then = recorded.a ? stats::median(recorded.a->samples) : 0;
        if (row.a && !row.a->samples.empty() && then > 0) row.drift = stats::median(row.a->samples) / then;
    }

    void add_removed() {
        if (!request_->asks_for_all || report_.interrupted) return;
        // A harness's row that is lost beside a new one of its name may be that row, with a result for a
        // parameter.
        std::map<std::pair<std::string, std::string>, BenchmarkId> newcomers;
        for (const Row& row : report_.rows) {
            if (row.verdict == Verdict::added && counterparts_.at(row.benchmark).now->rows.harness)
                newcomers.emplace(std::pair(row.id.subject, row.metric.name), row.id);
        }
        const std::string next_step = fmt::format("run regress record {} again", request_->baseline->name);
        for (const Row& recorded : snapshot_->report.rows) {
            if (used_.contains(&recorded)) continue;
            Row& row = report_.rows.emplace_back(recorded);
            const auto newcomer = newcomers.find({row.id.subject, row.metric.name});
            const bool is_lost = newcomer != newcomers.end() && newcomer->second.params != row.id.params;
            const bool tells_of_faults = tells_of_all_faults(row.id, row.metric);
            row.verdict = is_lost || tells_of_faults ? Verdict::failed : Verdict::removed;
            if (is_lost) {
                row.error = fmt::format("no row matches it, while '{}' is new; if that is as meant, {}",
                                        title_of(newcomer->second), next_step);
            } else if (tells_of_faults) {
                row.error = missing_faults_error(next_step);
            }
        }
    }

    void describe() {
        Notes& notes = report_.notes;
        if (ran_again_) report_.sides.front().description += ", run again";
        note_drifts();
        for (const std::string& obstacle : obstacles_) notes.add(note::stored_numbers(obstacle));
        const double allowance = std::ranges::max(report_.rows, {}, &Row::allowance).allowance;
        if (allowance > 0) notes.add(note::drift_allowance({allowance}));
        if (is_foreign_) notes.add(note::other_machine(snapshot_->platform));

        Params then = facts_of(snapshot_->report.provenance.machine);
        Params now = facts_of(plan::machine_for_runs(*job_->executor));
        then.insert(snapshot_->report.device_models.begin(), snapshot_->report.device_models.end());
        now.insert(report_.device_models.begin(), report_.device_models.end());
        append(report_.differences, differences_between(then, now));
    }

    void note_drifts() {
        std::vector<double> drifts;
        for (const Row& row : report_.rows) {
            if (row.drift) drifts.push_back(*row.drift);
        }
        if (drifts.empty()) return;
        const auto text = [](double ratio) { return format_ratio(ratio, std::nullopt); };
        const auto [least, most] = std::ranges::minmax(drifts);
        const bool is_large = std::max(most - 1, 1 - least) > settings::defaults::unpaired_threshold;
        report_.notes.add((is_large ? note::large_drift : note::drift)(
            {stats::median(drifts)},
            drifts.size() > 1 ? fmt::format(" ({} to {})", text(least), text(most)) : ""));
    }

    BaselineRequest* request_;
    const store::Snapshot* snapshot_;
    const settings::JobOptions* job_;
    Report report_;
    std::map<std::string, Counterpart> counterparts_;  // by today's label
    std::set<const Row*> used_;
    std::set<std::string> obstacles_;
    std::optional<job::WorkloadFiles> files_;
    std::set<const plan::Planned*> measured_alone_;
    bool is_foreign_ = false;
    bool ran_again_ = false;
};

}  // namespace

const store::Snapshot& snapshot_for(const store::Baseline& baseline, const std::string& platform,
                                    const std::vector<std::string>& devices, process::Executor& executor) {
    if (!platform.empty()) return store::snapshot_on(baseline, platform);
    if (baseline.snapshots.size() == 1) return baseline.snapshots.front();

    const auto fitness = [&](const store::Snapshot& snapshot) {
        const auto is_recorded = [&](const std::string& device) {
            const RowChoice choice{.device = device};
            return std::ranges::any_of(snapshot.report.rows,
                                       [&](const Row& row) { return choice.takes(row.id, ""); });
        };
        return std::pair(is_of_this_machine(snapshot, executor), std::ranges::count_if(devices, is_recorded));
    };
    return *std::ranges::max_element(baseline.snapshots, {}, fitness);
}

Judged compare_with_baseline(const settings::OptionResolver& resolver, Use use, Progress& progress,
                             const std::string& base) {
    const settings::OptionSet& options = resolver.options();
    store::Baseline baseline;
    const settings::ConfigLines of_the_name{
        .of_benchmark = options.lines.has(option::baseline)
                            ? options.lines.of_options.at(std::string(option::baseline.name))
                            : ""};
    of_the_name.blame([&] {
        baseline =
            store::Baselines(git::project_root(fs::current_path())).load(options.text(option::baseline));
    });
    std::ranges::for_each(baseline.snapshots, restore_secrets);
    const store::Snapshot* snapshot = nullptr;
    options.lines.blame([&] {
        snapshot = &snapshot_for(baseline, options.text(option::platform), options.all(option::device),
                                 resolver.executor());
    });
    const bool is_of_a_config = !snapshot->benchmarks.front().name.empty();
    const bool follows_config = resolver.follows_config() && (is_of_a_config || use == Use::gate);
    BaselineRequest request{&baseline, snapshot, &resolver};
    request.now = follows_config ? resolver.job() : recorded_job_with_flags(*snapshot, resolver);
    for (store::Snapshot& each : baseline.snapshots) {
        if (follows_config) follow_renames(each, request.now, resolver.config().value_or(settings::Config()));
    }
    const settings::OptionSet& typed = resolver.typed();
    request.asks_for_all =
        !typed.has_a_subject() && !typed.has(option::only_benchmark) && !typed.has(option::set) &&
        !typed.has(option::extract) && !typed.has(option::unit) && !typed.has(option::read) &&
        settings::Definition(typed.values).recipe().only({settings::Role::selection}).values().empty();
    request.use = use;
    request.base = base;
    request.stored_only = options.has(option::stored);
    return {BaselineJob(request).run(progress), request.now, snapshot->revision, request.unrecorded};
}

}  // namespace regress::baseline
