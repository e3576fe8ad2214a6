#include "workflows/job/explain_row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>

#include "explain/attribution.hpp"
#include "explain/shares.hpp"
#include "explain/timing_loops.hpp"
#include "measure/layouts.hpp"
#include "plan/sides.hpp"
#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/job/changed_kernels.hpp"
#include "workflows/job/isolated_runner.hpp"
#include "workflows/job/kernel_runner.hpp"
#include "workflows/job/runner_factory.hpp"
#include "workflows/job/side_profiler.hpp"

namespace regress::job {
namespace {

// Whether the benchmark gave the row's values itself, rather than being measured from outside.
bool is_self_reported(const RowSource& source) {
    return source.planned->is_variant() || source.metric->key != source.metric->metric.name ||
           contains(source.sides[1]->spec->extracts, source.metric->key, &settings::ExtractSpec::metric);
}

// Throws Failure for a row that no profile can show.
SideProfiler::Amounts amounts_for(const Row& row, const RowSource& source) {
    const Metric& metric = row.metric;
    const bool is_time_or_rate = metric.unit == "s" || metric.better == Better::higher;
    const bool may_follow_time =
        !source.planned->is_variant() &&
        (metrics::is_count(metric) || (metric.name == metrics::extracted && metric.unit.empty()));
    if (metric.name == metrics::rss && source.metric->key == metric.name &&
        source.runners[1]->own_profile.empty())
        return SideProfiler::Amounts::memory;
    if ((!is_time_or_rate && !may_follow_time) || source.planned->kind == plan::Subject::kernels)
        throw Failure(fmt::format("a profile shows time or peak memory, and not {}", metric.name));
    return metric.name == metrics::cpu || metrics::is_count(metric) ? SideProfiler::Amounts::work
                                                                    : SideProfiler::Amounts::time;
}

// What a run printed last says more than its exit status.
std::string cause_of(const std::exception& error) {
    const std::vector<std::string> lines = split(error.what(), '\n');
    const std::string last(trim(lines.back().substr(lines.back().find('|') + 1)));
    return lines.front() + (lines.size() > 1 ? " (" + last + ")" : "");
}

class RowExplainer {
public:
    RowExplainer(const Row& row, const RowSource& source, double alpha, JobContext& job)
        : row_(&row),
          source_(&source),
          job_(&job),
          amounts_(amounts_for(row, source)),
          a_(*source.runners[0], job.tree_of(*source.sides[0], *source.planned), job, amounts_,
             seconds_a_run()),
          b_(*source.runners[1], job.tree_of(*source.sides[1], *source.planned), job, amounts_,
             seconds_a_run()),
          params_{row.threshold.value_or(settings::defaults::paired_threshold), alpha, ratio_of_times()},
          attribution_(new_attribution()) {}

    struct Profiles {
        Profile a;
        Profile b;
        stats::Order order;
    };

    [[nodiscard]] bool settled() const { return attribution_->settled(); }
    void add(const Profiles& pair) { attribution_->add(pair.a, pair.b, pair.order); }

    Explanation run(const explain::EditTest& is_edited, Progress& progress) {
        source_->benchmark->want({source_->metric->key});
        stats::run_until(*this, [&] {
            progress.update([&] {
                return fmt::format("{} so far: {}", count_of(attribution_->pairs(), "profiled pair"),
                                   title_of(row_->id));
            });
            return next_pair_with_runtimes();
        });
        if (attribution_->pairs() == 0) throw Failure("the budget had ended; raise --max-time or --max-runs");
        Explanation explanation = attribution_->result(is_edited);
        explanation.method = b_.samples() ? "sampling" : "profile";
        if (has_operators_) explanation.method = "operators";
        explanation.is_per_operation = is_per_operation_;
        if (is_per_operation_)
            explanation.unit = row_->metric.better == Better::higher ? "s" : row_->metric.unit;
        const bool is_in_its_unit =
            explanation.unit == row_->metric.unit &&
            (is_per_operation_ || !is_self_reported(*source_) || amounts_ == SideProfiler::Amounts::memory);
        if (const auto plain = plain_amounts(); plain && is_in_its_unit) {
            explain::fit_to_plain_runs(explanation, (*plain)[0], (*plain)[1]);
        } else if (const auto ratio = attribution_->distorted_ratio(); ratio && !has_runtime_) {
            job_->sampler.notes.add(note::distorted(title_of(row_->id), {*ratio}, {ratio_of_times()}));
        }
        add_notes(explanation);
        return explanation;
    }

    std::vector<explain::Suspect> guess(std::size_t most_pairs, Guess suspects_in) {
        constexpr double most_of_the_change = 0.6;
        source_->benchmark->want({source_->metric->key});
        std::vector<std::pair<Profile, Profile>> pairs;
        std::vector<explain::Suspect> suspects;
        for (double covered = 0; pairs.size() < most_pairs && covered < most_of_the_change;) {
            std::optional<Profiles> pair = next_pair_with_runtimes();
            if (!pair) break;
            pairs.emplace_back(std::move(pair->a), std::move(pair->b));
            if (pairs.size() > 1) suspects = suspects_in(pairs, ratio_of_times());
            covered = 0;
            for (const explain::Suspect& suspect : suspects) covered += suspect.is_caller ? 0 : suspect.share;
        }
        return suspects;
    }

private:
    std::unique_ptr<explain::Attribution> new_attribution() {
        return std::make_unique<explain::Attribution>(params_, job_->padding.next());
    }

    // The first pair shows which runtime there is. Profiles with and without its own profiler do not mix, so
    // each change starts anew.
    std::optional<Profiles> next_pair_with_runtimes() {
        constexpr std::size_t runs_worth_a_new_start = 4;
        Notes& notes = job_->sampler.notes;
        for (;; attribution_ = new_attribution(), is_first_profile_ = true) {
            try {
                std::optional<Profiles> pair = next_pair();
                if (std::exchange(has_looked_for_runtimes_, true) ||
                    !job_->sampler.budget().affords(runs_worth_a_new_start))
                    return pair;
                has_runtime_ = a_.start_runtime_profiler();
                has_runtime_ = b_.start_runtime_profiler() || has_runtime_;
                if (!has_runtime_) return pair;
            } catch (const std::runtime_error& error) {
                const bool may_be_of_a = a_.mend_runtime_profiler(cause_of(error), notes);
                if (!b_.mend_runtime_profiler(cause_of(error), notes) && !may_be_of_a) throw;
            }
        }
    }

    // The medians, unless the machine's speed has moved them against the estimate.
    [[nodiscard]] std::optional<std::array<double, 2>> plain_amounts() const {
        const Row& row = *row_;
        if (!row.a || !row.b || !row.result.ratio || row.a->samples.empty() || row.b->samples.empty() ||
            row.timed_out || row.result.some_runs_only)
            return std::nullopt;
        const double a = stats::median(row.a->samples);
        const double by_medians = stats::median(row.b->samples) - a;
        const double estimated = a * (*row.result.ratio - 1);
        if (estimated == 0) return std::nullopt;
        return std::array{a, a + (std::abs(by_medians / estimated - 1) < 0.5 ? by_medians : estimated)};
    }

    std::optional<Profiles> next_pair() {
        const auto [a, b] = source_->runners;
        const measure::LayoutScope scope(
            *a, *b, source_->varies_layouts ? std::optional(stats::LayoutDesign()) : std::nullopt, 0,
            job_->sampler);
        const std::optional<measure::SamplePair> samples = job_->sampler.pair(*a, *b);
        if (!samples) return std::nullopt;
        // The profiles name addresses of the layouts that are still in place.
        return Profiles{profile_of(a_, samples->first), profile_of(b_, samples->second),
                        measure::order_of(samples->first, samples->second)};
    }

    [[nodiscard]] double seconds_a_run() const {
        return std::min(source_->runners[0]->longest_run, source_->runners[1]->longest_run);
    }

    [[nodiscard]] double as_time(double value) const {
        return row_->metric.better == Better::higher && value > 0 ? 1 / value : value;
    }

    [[nodiscard]] double ratio_of_times() const { return as_time(row_->result.ratio.value_or(1)); }

    Profile profile_of(SideProfiler& side, const measure::Sample& sample) {
        const std::string& key = source_->metric->key;
        if (sample.timed_out) throw Failure("a profiled run was stopped at its time limit");
        if (sample.gaps.contains(key)) throw Failure(sample.gaps.at(key));
        if (sample.benchmarks > 1)
            throw Failure("other benchmarks of its suite ran with it; pass {filter} to the harness's filter");
        Profile profile = side.take();
        has_operators_ = !profile.counts.empty();
        for (const Frame& frame : profile.frames) {
            if (frame.is_own && frame.file.empty() && !frame.object.empty())
                objects_without_lines_[frame.name] = frame.object;
        }
        const bool is_first = std::exchange(is_first_profile_, false);
        if (amounts_ == SideProfiler::Amounts::memory || !is_self_reported(*source_) ||
            (!is_first && !is_per_operation_))
            return profile;
        const std::optional<Regex>& own_loop = source_->spec->rows.timing_loop;
        const bool is_scaled =
            explain::scale_to_one_operation(profile, as_time(sample.values.at(key)), own_loop);
        if (own_loop && !is_scaled)
            throw Failure(fmt::format("no sample lay within --timing-loop '{}'", own_loop->text()));
        if (is_first) is_per_operation_ = is_scaled;
        if (is_scaled != is_per_operation_)
            throw Failure("the harness's timing loop was not in every profile");
        return profile;
    }

    void add_notes(const Explanation& explanation) const {
        Notes& notes = job_->sampler.notes;
        const std::string title = title_of(row_->id);
        if (!attribution_->settled()) notes.add(note::profiles_out_of_budget(title));
        if ((attribution_->settled() || explanation.explained > 0) && explanation.explained < 0.5)
            notes.add(note::little_explained(title));
        if (amounts_ != SideProfiler::Amounts::memory && is_self_reported(*source_) && !is_per_operation_)
            notes.add(note::whole_runs(title));
        for (const FunctionChange& function : explanation.functions) {
            const auto object = objects_without_lines_.find(function.name);
            if (function.has_changed() && function.file.empty() && object != objects_without_lines_.end() &&
                !source_->planned->is_compiled_in())
                notes.add(note::no_debug_information(fs::path(object->second).filename().native()));
        }
    }

    const Row* row_;
    const RowSource* source_;
    JobContext* job_;
    SideProfiler::Amounts amounts_;
    SideProfiler a_;
    SideProfiler b_;
    explain::AttributionParams params_;
    std::unique_ptr<explain::Attribution> attribution_;
    bool has_looked_for_runtimes_ = false;
    bool has_runtime_ = false;
    bool has_operators_ = false;
    bool is_first_profile_ = true;
    bool is_per_operation_ = false;
    Params objects_without_lines_;  // by the names of the project's functions in them
};

// A long diff is cut, but not its blamed hunks.
void add_diff(Explanation& explanation, const git::Changes& changes) {
    constexpr std::size_t most_hunks = 100;
    const git::Changes::Selection blamed = blamed_hunks(explanation, changes);
    for (std::size_t hunk = 0; hunk < changes.size(); ++hunk) {
        if ((hunk < most_hunks && changes.is_tracked(changes.file_of(hunk))) || blamed.contains(hunk))
            explanation.diff.emplace_back(changes.describe(hunk)).is_blamed = blamed.contains(hunk);
    }
}

// A side that was not checked for isolation has not been traced yet.
std::vector<KernelChange> kernels_behind(const RowSource& source, JobContext& job) {
    std::array<std::set<fs::path>, 2> opened;
    for (std::size_t side = 0; side < opened.size(); ++side) {
        measure::SideRunner& runner = *source.runners.at(side);
        if (!runner.files && job.sampler.budget().affords(1))
            trace_run(job, runner, job.tree_of(*source.sides.at(side), *source.planned));
        if (!runner.files) return {};
        opened.at(side) = runner.files->read;
        opened.at(side).insert(runner.files->reread.begin(), runner.files->reread.end());
    }
    return changed_kernels(opened[0], opened[1], job.sampler.notes);
}

void explain_by_code(Row& row, std::vector<KernelChange> kernels) {
    if (kernels.empty()) return;
    if (!row.explanation) row.explanation = {.method = "code"};
    row.explanation->kernels = std::move(kernels);
}

}  // namespace

git::Changes::Selection blamed_hunks(const Explanation& explanation, const git::Changes& changes) {
    git::Changes::Selection blamed;
    for (const FunctionChange& function : explanation.functions) {
        if (!function.has_changed()) continue;
        blamed.merge(changes.within_function(function.file, function.line));
        if (const auto& caller = function.caller)
            blamed.merge(changes.within_function(caller->file, caller->line));
    }
    return blamed;
}

std::vector<explain::Suspect> guess_functions(const Row& row, const RowSource& source, std::size_t most_pairs,
                                              JobContext& job, Guess guess) {
    try {
        return RowExplainer(row, source, job.options->alpha, job).guess(most_pairs, guess);
    } catch (const std::runtime_error&) {
        return {};
    }
}

void explain_row(Row& row, const RowSource& source, stats::Alpha alpha, JobContext& job, Progress& progress) {
    Notes& notes = job.sampler.notes;
    if (source.planned->kind == plan::Subject::kernels) {
        if (const auto change = change_of_kernel(*source.runners[0]->runner, *source.runners[1]->runner, row,
                                                 source.metric->key, notes))
            explain_by_code(row, {*change});
        return;
    }
    const auto attempt = [&](const auto& kind_of_note, const auto& work) {
        try {
            work();
        } catch (const std::runtime_error& error) {
            notes.add(kind_of_note(title_of(row.id), cause_of(error)));
        }
    };
    std::vector<KernelChange> kernels;
    job.make_room_to_explain();
    if (row.metric.unit == "s" || row.metric.better == Better::higher ||
        row.metric.name == metrics::extracted)
        attempt(note::kernels_not_read, [&] { kernels = kernels_behind(source, job); });
    std::optional<git::Changes> changes;
    attempt(note::no_diff, [&] { changes = plan::changes_between(*source.sides[0], *source.sides[1]); });
    const auto is_edited = [&](const Frame& frame) {
        return changes && !changes->within_function(frame.file, frame.line).empty();
    };
    attempt(note::not_profiled, [&] {
        RowExplainer explainer(row, source, std::move(alpha).spend(), job);
        progress.step("Profiling " + title_of(row.id));
        row.explanation = explainer.run(is_edited, progress);
    });
    explain_by_code(row, std::move(kernels));
    if (row.explanation && changes) add_diff(*row.explanation, *changes);
}

}  // namespace regress::job
