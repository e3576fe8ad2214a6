#include "workflows/job/explain_row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>

#include "explain/attribution.hpp"
#include "explain/timing_loops.hpp"
#include "measure/layouts.hpp"
#include "plan/sides.hpp"
#include "results/gpu_notes.hpp"
#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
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

void require_a_time(const Row& row, const RowSource& source) {
    const Metric& metric = row.metric;
    const bool is_time_or_rate = metric.unit == "s" || metric.better == Better::higher;
    const bool may_follow_time =
        !source.planned->is_variant() &&
        (metrics::is_count(metric) || (metric.name == metrics::extracted && metric.unit.empty()));
    if ((!is_time_or_rate && !may_follow_time) || source.planned->kind == plan::Subject::kernels)
        throw Failure(fmt::format("a profile shows time, and not {}", metric.name));
    if (!source.sides[1]->spec->server.command.empty() && source.runners[1]->own_profile.empty())
        throw Failure("the work is done in a server; let the command fetch its profile into {profile}");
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
          a_(*source.runners[0], job.tree_of(*source.sides[0], *source.planned), job, seconds_a_run()),
          b_(*source.runners[1], job.tree_of(*source.sides[1], *source.planned), job, seconds_a_run()),
          params_{row.threshold.value_or(settings::defaults::paired_threshold), alpha, ratio_of_times()},
          attribution_(new_attribution()) {}

    struct Profiles {
        Profile a;
        Profile b;
        stats::Order order;
    };

    [[nodiscard]] bool settled() const { return attribution_->settled(); }
    void add(const Profiles& pair) { attribution_->add(pair.a, pair.b, pair.order); }

    Explanation run(Progress& progress) {
        source_->benchmark->want({source_->metric->key});
        stats::run_until(*this, [&] {
            progress.update([&] {
                return fmt::format("{} so far: {}", count_of(attribution_->pairs(), "profiled pair"),
                                   title_of(row_->id));
            });
            return next_pair_with_any_operators();
        });
        if (attribution_->pairs() == 0) throw Failure("the budget had ended; raise --max-time or --max-runs");
        Explanation explanation = attribution_->result();
        explanation.method = b_.samples() ? "sampling" : "profile";
        if (torch_start_) explanation.method = "operators";
        explanation.is_per_operation = is_per_operation_;
        if (is_per_operation_)
            explanation.unit = row_->metric.better == Better::higher ? "s" : row_->metric.unit;
        add_notes(explanation);
        return explanation;
    }

    std::vector<explain::Suspect> guess(std::size_t most_pairs) {
        constexpr double most_of_the_change = 0.6;
        source_->benchmark->want({source_->metric->key});
        std::vector<std::pair<Profile, Profile>> pairs;
        std::vector<explain::Suspect> suspects;
        for (double covered = 0; pairs.size() < most_pairs && covered < most_of_the_change;) {
            std::optional<Profiles> pair = next_pair();
            if (!pair) break;
            pairs.emplace_back(std::move(pair->a), std::move(pair->b));
            if (pairs.size() > 1) suspects = explain::suspects_in(pairs, ratio_of_times());
            covered = 0;
            for (const explain::Suspect& suspect : suspects) covered += suspect.is_caller ? 0 : suspect.share;
        }
        return suspects;
    }

private:
    std::unique_ptr<explain::Attribution> new_attribution() {
        return std::make_unique<explain::Attribution>(params_, job_->padding.next());
    }

    // Profiles with and without operators do not mix, so each change of the method starts anew.
    void record_operators(std::optional<TorchStart> start) {
        torch_start_ = start;
        a_.record_operators(start);
        b_.record_operators(start);
        attribution_ = new_attribution();
    }

    // The first pair shows whether it is a program for PyTorch.
    std::optional<Profiles> next_pair_with_any_operators() {
        constexpr std::size_t runs_worth_a_new_start = 8;
        for (;;) {
            try {
                std::optional<Profiles> pair = next_pair();
                if (!std::exchange(may_record_operators_, false) || !a_.has_seen_torch() ||
                    !b_.has_seen_torch() || !job_->sampler.budget().affords(runs_worth_a_new_start))
                    return pair;
                record_operators(TorchStart::with_the_gpu);
            } catch (const std::runtime_error& error) {
                if (!torch_start_) throw;
                const bool may_lack_a_gpu = dynamic_cast<const NoOperators*>(&error) != nullptr &&
                                            torch_start_ == TorchStart::with_the_gpu;
                if (!may_lack_a_gpu) job_->sampler.notes.add(note::no_operators(cause_of(error)));
                record_operators(may_lack_a_gpu ? std::optional(TorchStart::at_import) : std::nullopt);
            }
        }
    }

    [[nodiscard]] bool counts_work() const {
        return row_->metric.name == metrics::cpu || metrics::is_count(row_->metric);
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
        if (counts_work()) std::erase_if(profile.stacks, std::mem_fn(&Stack::is_waiting));
        for (const Frame& frame : profile.frames) {
            if (frame.is_own && !frame.object.empty()) has_lines_[frame.object] |= !frame.file.empty();
        }
        const bool is_first = std::exchange(is_first_profile_, false);
        if (!is_self_reported(*source_) || (!is_first && !is_per_operation_)) return profile;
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
        if (attribution_->settled() && explanation.explained < 0.5) notes.add(note::little_explained(title));
        if (is_self_reported(*source_) && !is_per_operation_) notes.add(note::whole_runs(title));
        if (const auto ratio = attribution_->distorted_ratio())
            notes.add(note::distorted(title, {*ratio}, {ratio_of_times()}));
        for (const auto& [object, has_lines] : has_lines_) {
            if (!has_lines && !source_->planned->is_compiled_in())
                notes.add(note::no_debug_information(fs::path(object).filename().native()));
        }
    }

    const Row* row_;
    const RowSource* source_;
    JobContext* job_;
    SideProfiler a_;
    SideProfiler b_;
    explain::AttributionParams params_;
    std::unique_ptr<explain::Attribution> attribution_;
    std::optional<TorchStart> torch_start_;
    bool may_record_operators_ = !counts_work();
    bool is_first_profile_ = true;
    bool is_per_operation_ = false;
    std::map<std::string, bool> has_lines_;  // for each of the project's programs and libraries
};

// A long diff is cut, but not its blamed hunks.
void add_diff(Explanation& explanation, const git::Changes& changes) {
    constexpr std::size_t most_hunks = 100;
    for (FunctionChange& function : explanation.functions) {
        function.is_edited = !changes.within_function(function.file, function.line).empty();
        if (auto& caller = function.caller)
            caller->is_edited = !changes.within_function(caller->file, caller->line).empty();
    }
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
                                              JobContext& job) {
    try {
        require_a_time(row, source);
        return RowExplainer(row, source, job.options->alpha, job).guess(most_pairs);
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
    attempt(note::not_profiled, [&] {
        require_a_time(row, source);
        progress.step("Profiling " + title_of(row.id));
        row.explanation = RowExplainer(row, source, std::move(alpha).spend(), job).run(progress);
    });
    explain_by_code(row, std::move(kernels));
    if (row.explanation)
        attempt(note::no_diff, [&] {
            add_diff(*row.explanation, plan::changes_between(*source.sides[0], *source.sides[1]));
        });
}

}  // namespace regress::job
