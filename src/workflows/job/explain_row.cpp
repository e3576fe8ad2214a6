#include "workflows/job/explain_row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>

#include "explain/attribution.hpp"
#include "explain/timing_loops.hpp"
#include "formats/read_profile.hpp"
#include "isolation/own_code.hpp"
#include "measure/layouts.hpp"
#include "plan/sides.hpp"
#include "profile/profiler.hpp"
#include "profile/symbolizer.hpp"
#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress::job {
namespace {

// While it lives, each run of the side leaves a profile.
class SideProfiler {
public:
    // `seconds` is about how long a run takes.
    SideProfiler(measure::SideRunner& side, const build::BuildTree& tree, JobContext& job, double seconds)
        : side_(&side),
          file_(samples() ? job.builder.cache().scratch_folder() / "samples" : side.own_profile),
          own_code_(tree, git::project_root(job.options->folder)),
          symbolizer_(std::bind_front(&isolation::OwnCode::holds, &own_code_)) {
        fs::remove(file_);
        constexpr double shortest_interval = 0.0004;
        constexpr double most_ticks = 2000;
        const double interval = std::max(shortest_interval, seconds / most_ticks);
        side.profiling = [this, interval](process::Command command) {
            command.environment[measure::profiling_variable] = "1";
            return samples() ? profile::under_profiler(std::move(command), file_, interval) : command;
        };
    }

    SideProfiler(const SideProfiler&) = delete;
    SideProfiler& operator=(const SideProfiler&) = delete;

    ~SideProfiler() { side_->profiling = nullptr; }

    // Whether the profiles are ours, and not those that the command writes to {profile}.
    [[nodiscard]] bool samples() const { return side_->own_profile.empty(); }

    // That of the last run. Throws Failure or UsageError.
    Profile take() {
        if (!samples() && !fs::is_regular_file(file_))
            throw Failure("the command wrote nothing to {profile}");
        Profile taken = samples()
                            ? symbolizer_.name(profile::Recording::load(file_), side_->substitutes)
                            : formats::read_profile(read_file(file_, formats::most_input_bytes), "{profile}");
        fs::remove(file_);
        own_code_.mark(taken);
        return taken;
    }

private:
    measure::SideRunner* side_;
    fs::path file_;
    isolation::OwnCode own_code_;
    profile::Symbolizer symbolizer_;
};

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

class RowExplainer {
public:
    RowExplainer(const Row& row, const RowSource& source, double alpha, JobContext& job)
        : row_(&row),
          source_(&source),
          job_(&job),
          a_(*source.runners[0], job.tree_of(*source.sides[0], *source.planned), job, seconds_a_run()),
          b_(*source.runners[1], job.tree_of(*source.sides[1], *source.planned), job, seconds_a_run()),
          attribution_(
              {row.threshold.value_or(settings::defaults::paired_threshold), alpha, ratio_of_times()},
              job.padding.next()) {}

    struct Profiles {
        Profile a;
        Profile b;
        stats::Order order;
    };

    [[nodiscard]] bool settled() const { return attribution_.settled(); }
    void add(const Profiles& pair) { attribution_.add(pair.a, pair.b, pair.order); }

    Explanation run(Progress& progress) {
        source_->benchmark->want({source_->metric->key});
        stats::run_until(*this, [&] {
            progress.update([&] {
                return fmt::format("{} so far: {}", count_of(attribution_.pairs(), "profiled pair"),
                                   title_of(row_->id));
            });
            return next_pair();
        });
        if (attribution_.pairs() == 0) throw Failure("the budget had ended; raise --max-time or --max-runs");
        Explanation explanation = attribution_.result();
        explanation.method = b_.samples() ? "sampling" : "profile";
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
        if (row_->metric.name == metrics::cpu || metrics::is_count(row_->metric))
            std::erase_if(profile.stacks, std::mem_fn(&Stack::is_waiting));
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
        if (!attribution_.settled()) notes.add(note::profiles_out_of_budget(title));
        if (attribution_.settled() && explanation.explained < 0.5) notes.add(note::little_explained(title));
        if (is_self_reported(*source_) && !is_per_operation_) notes.add(note::whole_runs(title));
        if (const auto ratio = attribution_.distorted_ratio())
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
    explain::Attribution attribution_;
    bool is_first_profile_ = true;
    bool is_per_operation_ = false;
    std::map<std::string, bool> has_lines_;  // for each of the project's programs and libraries
};

// A long diff is cut, but not its blamed hunks.
void add_diff(Explanation& explanation, const git::Changes& changes) {
    constexpr std::size_t most_hunks = 100;
    for (FunctionChange& function : explanation.functions)
        function.is_edited = !changes.within_function(function.file, function.line).empty();
    const git::Changes::Selection blamed = blamed_hunks(explanation, changes);
    for (std::size_t hunk = 0; hunk < changes.size(); ++hunk) {
        if ((hunk < most_hunks && changes.is_tracked(changes.file_of(hunk))) || blamed.contains(hunk))
            explanation.diff.emplace_back(changes.describe(hunk)).is_blamed = blamed.contains(hunk);
    }
}

}  // namespace

git::Changes::Selection blamed_hunks(const Explanation& explanation, const git::Changes& changes) {
    git::Changes::Selection blamed;
    for (const FunctionChange& function : explanation.functions) {
        if (function.has_changed()) blamed.merge(changes.within_function(function.file, function.line));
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
    if (source.planned->kind == plan::Subject::kernels) return;  // its name is its explanation
    try {
        require_a_time(row, source);
        progress.step("Profiling " + title_of(row.id));
        job.make_room_to_explain();
        row.explanation = RowExplainer(row, source, std::move(alpha).spend(), job).run(progress);
        add_diff(*row.explanation, plan::changes_between(*source.sides[0], *source.sides[1]));
    } catch (const std::runtime_error& error) {
        // What a run printed last says more than its exit status.
        const std::vector<std::string> lines = split(error.what(), '\n');
        const std::string last(trim(lines.back().substr(lines.back().find('|') + 1)));
        job.sampler.notes.add((row.explanation ? note::no_diff : note::not_profiled)(
            title_of(row.id), lines.front() + (lines.size() > 1 ? " (" + last + ")" : "")));
    }
}

}  // namespace regress::job
