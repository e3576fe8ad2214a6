#include "workflows/ci/against_base.hpp"

#include <algorithm>

#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "settings/read_specs.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/baseline/programs.hpp"
#include "workflows/job/job_planner.hpp"

namespace regress::ci {
namespace {

using job::WorkloadFiles;

// Whether the base lacks a file that the command names in the branch.
bool names_a_new_file(job::JobContext& job, const plan::JobPart& part, const plan::Planned& planned) {
    const build::BuildTree before = job.tree_of(part.sides.front(), planned);
    const build::BuildTree after = job.tree_of(part.sides.back(), planned);
    const auto is_new = [&](const fs::path& file) {
        const auto lacks_it = [&](const fs::path& from, const fs::path& to) {
            return lies_in(file, from) && !fs::exists(to / file.lexically_relative(from));
        };
        return lacks_it(after.top, before.top) || lacks_it(after.prefix, before.prefix);
    };
    return std::ranges::any_of(baseline::files_named(job::command_of(part.sides.back(), planned, after)),
                               is_new);
}

bool has_a_new_value(const plan::Planned& planned, const settings::BenchmarkSpec* then) {
    return then != nullptr && std::ranges::any_of(planned.id.params, [&](const auto& param) {
               return !then->params.contains(param.first) ||
                      !contains(then->params.at(param.first), param.second);
           });
}

bool is_same_setting(const BenchmarkId& a, const BenchmarkId& b) {
    return a.case_name == b.case_name && a.device == b.device && a.params == b.params;
}

// It goes behind the benchmark's name, and before that of a row in its suite.
BenchmarkId with_ending(BenchmarkId id, const plan::Planned& planned, const std::string& ending) {
    id.subject.insert(
        id.subject.starts_with(planned.id.subject) ? planned.id.subject.size() : id.subject.size(), ending);
    return id;
}

bool give_comparable_values(const settings::BenchmarkSpec& a, const settings::BenchmarkSpec& b) {
    const auto kind_of = [](const settings::BenchmarkSpec& spec) {
        const settings::SideSpec& side = spec.sides.front();
        const auto kind_of_value = [](const settings::ExtractSpec& each) {
            return std::pair(each.metric, seconds_in(each.unit) ? "s" : each.unit);
        };
        return std::tuple(side.commands.size(), spec.subject(), transformed(side.extracts, kind_of_value));
    };
    return a.variants.empty() && kind_of(a) == kind_of(b);
}

const plan::Planned* counterpart_in(const plan::JobPart* part, const plan::Planned& planned) {
    if (part == nullptr) return nullptr;
    const auto found = std::ranges::find_if(part->plan, [&](const plan::Planned& each) {
        return is_same_setting(each.id, planned.id) &&
               (each.kind == plan::Subject::build) == (planned.kind == plan::Subject::build) &&
               (!planned.is_variant() || each.id == planned.id);
    });
    return found != part->plan.end() ? &*found : nullptr;
}

bool differ_in(settings::Role role, const settings::BenchmarkSpec& then, const settings::BenchmarkSpec& now) {
    settings::Definition renamed = then.definition;
    renamed.set(option::name, now.definition.all(option::name));
    return !renamed.only({role}).diff(now.definition.only({role})).empty();
}

void set_base_as_side_a(settings::BenchmarkSpec& spec, const Base& base) {
    spec.sides.front().revision = base.commit.id;
    spec.differences.revision = true;
    spec.differences.build = spec.sides.front().build.command != spec.sides.back().build.command;
}

void require_one_command(const settings::BenchmarkSpec& spec) {
    if (spec.differences.command)
        throw OptionError(
            option::run,
            "regress ci runs one command on two revisions; give each command a [[benchmark]] of its own");
    for (const settings::Option& each : {option::build, option::program, option::prepare, option::server})
        settings::require_at_most(1, spec.definition.all(each), each);
}

// For a benchmark that has only had its choice of rows changed.
void drop_what_is_covered(plan::JobPart& part, const plan::JobPart& today) {
    const std::optional<Regex>& filter = today.spec->rows.filter;
    const bool is_suite_narrowed =
        part.spec->rows.harness && filter &&
        part.spec->definition.all(option::filter) != today.spec->definition.all(option::filter);
    for (plan::Planned& planned : part.plan) {
        const plan::Planned* same = counterpart_in(&today, planned);
        if (same != nullptr && is_suite_narrowed) {
            planned.measured_elsewhere = filter;
        } else if (same != nullptr) {
            std::erase_if(planned.metrics,
                          [&](const Metric& metric) { return contains(same->metrics, metric); });
        }
    }
    std::erase_if(part.plan, [](const plan::Planned& planned) { return planned.metrics.empty(); });
}

}  // namespace

BaseComparison::BaseComparison(const git::Repository& repository, const Base& base, const BaseConfig& config,
                               const settings::OptionResolver& resolver, Progress& progress)
    : base_(&base),
      config_(&config),
      progress_(&progress),
      job_(resolver.job()),
      report_(job::report_for(job_)),
      files_(repository, base.commit.id,
             fs::absolute(resolver.config().value_or(settings::Config{"."}).file).lexically_normal()) {
    const std::vector<std::string> labels = transformed(job_.benchmarks, &settings::BenchmarkSpec::label);
    for (settings::BenchmarkSpec& now : job_.benchmarks) {
        now.lines.blame([&] {
            require_one_command(now);
            files_.require_matches(now);
        });
        Benchmark& benchmark = benchmarks_.emplace_back(Benchmark{&now, config.counterpart_of(now, labels)});
        benchmark.globs = now.definition.all(option::workload);
        if (const settings::BenchmarkSpec* then = benchmark.then) {
            append(benchmark.globs, then->definition.all(option::workload));
            // A harness's metric is the column that is read.
            benchmark.is_redefined = differ_in(settings::Role::workload, *then, now) ||
                                     (then->rows.harness && then->rows.metrics != now.rows.metrics);
            if (then->sides.front().build.needs_checkout() || !benchmark.is_redefined)
                build_like(then->sides.front(), now.sides.front());
        }
        set_base_as_side_a(now, base);
    }
}

// Null if it has nothing to measure.
const plan::JobPart* BaseComparison::add_part(settings::BenchmarkSpec spec) {
    set_base_as_side_a(spec, *base_);
    Report planning;
    std::vector<plan::JobPart> parts =
        job::JobPlanner(job_.options, *progress_)
            .plan_parts({&other_specs_.emplace_back(std::move(spec)), 1}, plan::plan_pairs, planning);
    report_.builds += planning.builds;
    return parts.empty() ? nullptr : &other_parts_.emplace_back(std::move(parts.front()));
}

void BaseComparison::plan_earlier(Benchmark& benchmark) {
    const settings::BenchmarkSpec& now = *benchmark.now;
    if (benchmark.then == nullptr ||
        (!benchmark.is_redefined && !differ_in(settings::Role::selection, *benchmark.then, now)))
        return;
    settings::BenchmarkSpec old = *benchmark.then;
    old.label = now.label;
    old.lines = {};
    old.rows.threshold = now.rows.threshold;
    old.rows.thresholds = now.rows.thresholds;
    old.timeout = now.timeout;
    build_like(now.sides.back(), old.sides.back());
    old.name = now.name;
    try {
        benchmark.earlier = add_part(old);
    } catch (const UsageError& error) {
        // Only a program's variants depend on the side. Any other such definition did not work in the base
        // either.
        report_.notes.add(note::base_definition_unusable(now.label, error.what()));
        if (old.has_program())
            removed_rows_.push_back({.id = {now.label + "/base-definition"},
                                     .metric = {metrics::wall, "s"},
                                     .verdict = Verdict::removed,
                                     .benchmark = now.label});
    }
    if (benchmark.earlier == nullptr) return;
    for (const plan::Planned& planned : benchmark.earlier->plan) {
        if (benchmark.is_redefined && !planned.is_variant()) endings_[&planned] = "/base-definition";
    }
    if (benchmark.today != nullptr && !benchmark.is_redefined)
        drop_what_is_covered(other_parts_.back(), *benchmark.today);
    if (!benchmark.earlier->plan.empty()) report_.notes.add(note::definition_changed(now.label));
}

void BaseComparison::admit_today(job::Job& running, const Benchmark& benchmark,
                                 const plan::Planned& planned) {
    const plan::JobPart& part = *benchmark.today;
    const bool is_new =
        config_->resolver &&
        !contains(config_->benchmarks, benchmark.now->label, [](const auto& each) { return each.first; }) &&
        benchmark.then == nullptr;
    std::optional<job::Task> task =
        running.prepare(part, planned, is_new ? job::Job::Sides::last : job::Job::Sides::all);
    if (task && task->cannot_run_on(0) &&
        (benchmark.is_redefined || has_a_new_value(planned, benchmark.then) ||
         names_a_new_file(running.context(), part, planned)))
        task = running.prepare(part, planned, job::Job::Sides::last);
    if (!task) return;
    const bool is_paired = task->benchmark.b.runner != nullptr;
    const std::optional<WorkloadFiles::Files> used = job::files_used(*task, running.context());
    running.admit(std::move(task));
    if (is_paired && !benchmark.is_redefined) admit_with_same_files(running, benchmark, part, planned, used);
}

void BaseComparison::admit_earlier(job::Job& running, const Benchmark& benchmark,
                                   const plan::Planned& planned) {
    if (planned.verdict == Verdict::added) return;
    std::optional<job::Task> task = running.prepare(*benchmark.earlier, planned);
    if (!task) return;
    const std::string& label = benchmark.now->label;
    if (task->cannot_run_on(0)) {
        report_.notes.add(note::base_cannot_run(label));
    } else if (!task->cannot_run_on(1)) {
        const bool is_paired = task->benchmark.b.runner != nullptr;
        const std::optional<WorkloadFiles::Files> used = job::files_used(*task, running.context());
        running.admit(std::move(task));
        if (is_paired) admit_with_same_files(running, benchmark, *benchmark.earlier, planned, used);
    } else {
        report_.notes.add(note::branch_cannot_run(label));
        // A renamed script may be the code under test itself, so the sides' own definitions run in any case.
        const bool has_own = admit_own_definitions(running, benchmark, planned);
        if (admit_with_same_files(running, benchmark, *benchmark.earlier, planned, std::nullopt)) {
            if (has_own) files_.trust(counterpart_in(&other_parts_.back(), planned));
        } else if (!has_own) {
            removed_rows_.push_back({.id = with_ending(planned.id, planned, endings_[&planned]),
                                     .metric = planned.metrics.front(),
                                     .verdict = Verdict::removed,
                                     .benchmark = label});
        }
    }
}

// True if a row now vouches for it.
bool BaseComparison::admit_with_same_files(job::Job& running, const Benchmark& benchmark,
                                           const plan::JobPart& part, const plan::Planned& planned,
                                           const std::optional<WorkloadFiles::Files>& used) {
    const plan::Planned* todays = counterpart_in(benchmark.today, planned);
    bool is_vouched_for = false;
    bool is_left_open = false;
    const std::vector<WorkloadFiles::Files> sets = files_.changed_for(part, planned, benchmark.globs, used);
    if (!sets.empty())
        report_.notes.add(note::workload_changed(join({sets.back().begin(), sets.back().end()}, ", "),
                                                 sets.back().size() > 1 ? "belong" : "belongs",
                                                 title_of(todays != nullptr ? todays->id : planned.id)));
    for (const WorkloadFiles::Files& files : sets) {
        if (!files_.has_other_changes(part, files, used)) continue;
        std::optional<job::Task> task =
            running.prepare(files_.pinned(part, files, WorkloadFiles::Copy::base), planned);
        if (!job::is_sound(task) && todays != nullptr)
            task =
                running.prepare(files_.pinned(*benchmark.today, files, WorkloadFiles::Copy::branch), *todays);
        is_left_open = !job::is_sound(task);
        if (is_left_open) continue;
        is_vouched_for = true;
        running.admit(std::move(task));
    }
    if (is_left_open) files_.doubt(planned);
    return is_vouched_for && !is_left_open;
}

bool BaseComparison::admit_own_definitions(job::Job& running, const Benchmark& benchmark,
                                           const plan::Planned& planned) {
    const settings::BenchmarkSpec& now = *benchmark.now;
    settings::BenchmarkSpec own = *benchmark.earlier->spec;
    if (!benchmark.is_redefined || counterpart_in(benchmark.today, planned) == nullptr ||
        !give_comparable_values(own, now))
        return false;

    own.sides.back() = now.sides.back();
    own.differences.command = true;
    const plan::Planned* paired = nullptr;
    try {
        paired = counterpart_in(add_part(own), planned);
    } catch (const UsageError&) {
        return false;
    }
    std::optional<job::Task> task =
        paired != nullptr ? running.prepare(other_parts_.back(), *paired) : std::nullopt;
    if (!task || task->failure) return false;
    files_.doubt(*paired);
    endings_[paired] = "/own-definitions";
    running.admit(std::move(task));
    return true;
}

bool BaseComparison::is_todays(const job::Task& task) const {
    return contains(benchmarks_, task.part, &Benchmark::today);
}

std::vector<std::string> BaseComparison::removed() const {
    std::vector<std::string> labels;
    for (const auto& [label, then] : config_->benchmarks) {
        if (!contains(job_.benchmarks, label, &settings::BenchmarkSpec::label) &&
            !(then && contains(benchmarks_, &*then, &Benchmark::then)))
            labels.push_back(label);
    }
    return labels;
}

void BaseComparison::admit_all(job::Job& running) {
    for (const Benchmark& benchmark : benchmarks_) {
        for (std::size_t i = 0; benchmark.today != nullptr && i < benchmark.today->plan.size(); ++i)
            admit_today(running, benchmark, benchmark.today->plan[i]);
        for (std::size_t i = 0; benchmark.earlier != nullptr && i < benchmark.earlier->plan.size(); ++i)
            admit_earlier(running, benchmark, benchmark.earlier->plan[i]);
    }
}

// Rows get their longer names only now, so that filters and thresholds take them as they take today's.
void BaseComparison::conclude(job::Task& task) {
    for (Row& row : task.rows) {
        if (!task.is_paired) mark_as_added(row);
        if (const std::string& ending = endings_[task.planned]; !ending.empty())
            row.stands_for = std::exchange(row.id, with_ending(row.id, *task.planned, ending));
    }
    files_.conclude(task, report_.notes);
    append(report_.rows, task.rows);
}

std::vector<Row> BaseComparison::rows_for_history() const {
    std::vector<Row> rows;
    for (const job::Task& task : tasks_) {
        const auto benchmark = std::ranges::find(benchmarks_, task.part, &Benchmark::today);
        if (benchmark == benchmarks_.end()) continue;
        for (const Row& row : task.rows)
            rows.emplace_back(row).a = benchmark->is_redefined ? std::nullopt : row.a;
    }
    return rows;
}

Report BaseComparison::run(const job::JobPolicy& policy) {
    parts_ = job::JobPlanner(job_.options, *progress_).plan_parts(job_.benchmarks, plan::plan_pairs, report_);
    for (Benchmark& benchmark : benchmarks_) {
        const auto part = std::ranges::find(parts_, benchmark.now, &plan::JobPart::spec);
        benchmark.today = part != parts_.end() ? &*part : nullptr;
        plan_earlier(benchmark);
    }
    std::vector<plan::JobPart> first = parts_;
    if (first.empty()) first.assign(other_parts_.begin(), other_parts_.end());
    if (first.empty()) plan::reject_empty(job_.benchmarks, report_);
    for (plan::JobPart& part : first) part.sides.front().revision = base_->description;
    report_.sides = {plan::label_of(first, 0), plan::label_of(first, 1)};

    job::Job running(job_.options, first, report_, *progress_);
    tasks_ = running.run(policy, [&] { admit_all(running); });
    for (job::Task& task : tasks_) conclude(task);
    if (report_.interrupted) tasks_.clear();  // they may point to `first`
    append(report_.rows, removed_rows_);
    return std::move(report_);
}

}  // namespace regress::ci
