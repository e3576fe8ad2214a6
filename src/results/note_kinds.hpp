// Every kind of note, with the facts that it takes and its wording.
#pragma once

#include <fmt/core.h>

#include "results/note.hpp"
#include "results/units.hpp"

namespace regress::note {

using Text = std::string_view;
using Number = std::size_t;

struct Share {
    double value;
};

struct Ratio {
    double value;
};

inline std::string written(Text text) {
    return std::string(text);
}
inline std::string written(Number number) {
    return std::to_string(number);
}
inline std::string written(Share share) {
    return format_percent(share.value);
}
inline std::string written(Ratio ratio) {
    return format_ratio(ratio.value, std::nullopt);
}

// The compiler checks the wording against the facts.
template <typename... Facts>
struct Kind {
    fmt::format_string<decltype(written(Facts()))...> wording;

    Note::Weight weight = Note::Weight::advice;

    Note operator()(Facts... facts) const {
        const fmt::string_view kind = wording;
        return {fmt::format(wording, written(facts)...), {kind.data(), kind.size()}, weight};
    }
};

inline constexpr Note::Weight detail = Note::Weight::detail;

// clang-format off
// What was measured, and how.
inline constexpr Kind<Text>
    absent_device{"Nothing was measured on {}, which this machine lacks."},
    same_sides{"{}Both sides are the same, so this measures only the machine's noise."},
    other_output{"The output of '{}' differs between the sides, so they may not do the same work. With --same-output that "
        "fails."},
    took_no_filter{"{} did not take a filter, so every run was of the whole suite; {{filter}} can pass one."},
    only_last_match{"'{}' matched many times in a run, and only the last was judged. --take median would judge them all."},
    kept_to_cpus{"Runs were kept to CPU {}.", detail},
    other_gpu{"Nodes with another GPU, {}, have rows of their own."};
inline constexpr Kind<Text, Text>
    not_measured{"{} was not measured: {}."},
    kernel_renamed{"The kernel {} was taken to be the one that is now called {}."},
    uncompiled_kernels{"{} has {} only as PTX or bitcode, whose kernels were not judged."},
    one_shell{"{}Only side {} needs a shell, whose start counts against it."};
inline constexpr Kind<>
    assumed_constant{"--fast assumed that B is A times a constant; a change of spread or a stall can mislead it."},
    counted_by_cachegrind{"Instructions were counted by cachegrind, as there are no hardware counters.", detail},
    left_running{"What --prepare left running was ended with the job, and whenever another side or benchmark was "
        "prepared. For a server, use --server."},
    fixed_addresses{"The benchmarks ran without address randomisation, so all runs of a side had one memory layout, and a "
        "small change may be its luck. In Google Benchmark, a main() without MaybeReenterWithoutASLR avoids that."},
    sliced{"The sides were alive at once and took turns of a few milliseconds (--sliced)."},
    could_be_sliced{"For a program like this, --sliced takes out most of the noise and needs far fewer runs."},
    failed_in_slices{"A run failed in slices that had not failed alone. Do the sides share a port, a lock or too little "
        "memory?"},
    at_once{"A and B ran at once on two cores, which assumes that neither slows the other."},
    some_at_once{"A and B ran at once unless they use several cores, which assumes that neither slows the other."},
    some_kept_to_cpus{"Some benchmarks were kept to the CPUs that the config names.", detail},
    pinned{"Runs were pinned to one core, as they used no more (--cpus all turns this off).", detail},
    some_pinned{"Benchmarks that use one core were pinned to one; the others were not.", detail},
    not_pinned{"Runs were not pinned, as they use several cores.", detail};
inline constexpr Kind<Text, Text>
    beyond_limit{"{} has not only regressed: {}."};
inline constexpr Kind<Text, Text, Ratio, Ratio>
    node_disagrees{"Node {} disagrees on {}: {} there, against {} elsewhere."};
inline constexpr Kind<Number, Text>
    layout_unchecked{"A change under {}% can come from code layout alone. That was not ruled out, as {}."};
inline constexpr Kind<Text, Ratio, Text>
    only_layout{"As built, {} differs by {}. That is code layout: it did not hold over {}."};
inline constexpr Kind<Text, Ratio, Number>
    too_few_layouts{"As built, {} differs by {}, but {} layouts could not tell that from code layout. Try a larger "
        "--layouts."};

// Builds, and whether each side ran its own.
inline constexpr Kind<>
    failed_before{"Some builds had failed before and were not tried again; regress cache clear --failures forgets them."},
    lfs_pointers{"Files in Git LFS were left as pointers; install git-lfs, then run regress cache clear."},
    own_cargo_target{"Each side had a CARGO_TARGET_DIR of its own, since in a shared one both would run the same build.", detail},
    own_python{"Each side's build installed into a Python environment of its own, on top of yours.", detail},
    no_change_opened{"B's builds and runs opened no file that differs from A's, so the change may not have been measured."},
    not_all_traced{"Not every file that the runs opened could be seen, so a side may have run other code than its own."};
inline constexpr Kind<Text>
    project_left_out{"'{}' was left out of the packages, since it would be built in your own folder; let --build install it."},
    patch_unused{"{} neither applies to a side nor is a part of one."},
    needs_source{"For the commit and the hunks behind it, give --source {}=REPOSITORY."},
    hunks_in_pin{"The hunks of {} were not searched, since a pin can only name a commit."};
inline constexpr Kind<Text, Text>
    patched_alone{"{} was applied to {} alone, so the comparison includes what it does to the speed."},
    not_entered{"The search did not go on into {}, as {}."},
    not_reused{"The cached build of {} was not reused: {}.", detail};
inline constexpr Kind<Text>
    empty_submodule{"Submodule {} was left empty, as yours is; git submodule update --init fills it."},
    opened_nothing{"'{}' opened no file of its checkout, so the revision may make no difference to it."};
inline constexpr Kind<Text, Text>
    own_checkout_first{"Each side's own checkout was put first in {}, since both would have used {}."};

// Result files and histories.
inline constexpr Kind<Text, Text, Text>
    assumed_direction{"It is assumed that a {} '{}' is better. If it is not, give --better {}."};
inline constexpr Kind<Text>
    judged_column{"The column '{}' was judged."},
    pooled_rows{"Rows that differ in {} were taken as samples of one benchmark. If that is a parameter, start its title "
        "with 'param'."},
    pooled_files{"Files of one side that differ in '{}' were taken as samples of one benchmark."},
    matched_despite{"Rows that differ in '{}' were set against each other, as it is not needed to tell rows apart."},
    not_judged{"Not judged, as nothing says which way is better: {}. Choose with --metric and --better."},
    not_numbers{"Not judged, as the cells are no numbers: {}. Write them like 1.5 or 1.5 ms."},
    better_not_applied{"--better was not applied to '{}', which says itself which way is better. To override that, choose "
        "it alone with --metric."},
    no_results_in{"No results were taken from {}."},
    not_in_history{"The results were not added to the history: {}."};
inline constexpr Kind<Text, Text>
    judged_columns{"A's column '{}' was judged against B's '{}'."},
    dates_unused{"{}: {}, so the dates were not used. The oldest row must come first."},
    other_commits{"Left out: {} for commits that {} does not hold. --rev chooses another branch."};
inline constexpr Kind<>
    matched_by_value{"The sides spell some parameters differently, as in 10 and 10.0. They were matched by value.", detail},
    empty_history{"There are no results yet. regress ci, run and record add those of a commit without uncommitted changes."};
inline constexpr Kind<Text, Number>
    pooled_commits{"Side {} pools the results of {} commits. To compare two commits, give the file of each."};

// Histories.
inline constexpr Kind<Text>
    passing_runners{"The column '{}' has a new value for most commits, so it was not used to keep runners apart."},
    parted_by_column{"Rows that differ in '{}' lie at different levels, so they were taken as separate series."},
    failed_results{"Left out: {} of benchmarks that failed."},
    newest_run_failed{"The newest run of {} failed, or gave no value."},
    column_left_out{"The column '{}' was not judged. If it is a measurement, put its unit in its title."},
    series_continued{"{} gained or lost a column or a parameter, and continues its earlier series."},
    several_definitions{"{} was measured in several ways over the same commits. Each way is a series of its own."},
    edited_in_memory{"{} itself was not changed. To keep the edit, add --export FILE."},
    range_kept{"The history gained the results of {}. regress history shows them."},
    range_known{"Left out: {} that the history has already. --fresh measures all."};

// Baselines.
inline constexpr Kind<Text, Text, Text, Text>
    baseline_saved{"{} baseline {} for {} in {}."};
inline constexpr Kind<Text>
    baseline_not_saved{"Baseline {} was not saved, as not everything was measured."},
    revision_kept{"Its code can be run again from {}."},
    secret_not_stored{"A secret was not stored. Give it again when you compare, or export it as {}."},
    stored_numbers{"Stored numbers stood in for the baseline's code, as {}."},
    other_machine{"The baseline comes from a different machine: {}."};
inline constexpr Kind<Text, Text, Text>
    rows_dropped{"The baseline no longer holds {} ({}){}."};
inline constexpr Kind<>
    executable_kept{"Its executable was kept, to be run again.", detail},
    numbers_only{"It holds numbers only. Recorded at a commit, without uncommitted changes, its code could be run again."},
    changed_while_recording{"The working tree changed during the recording, so the baseline names no commit."};
inline constexpr Kind<Share>
    drift_allowance{"Repeated recordings have taught an allowance for drift of up to {}, which the intervals include."};
inline constexpr Kind<Ratio, Text>
    drift{"Drift of the machine: the baseline's code now measures {} against its recording{}."},
    large_drift{"Drift of the machine: the baseline's code now measures {} against its recording{}. That is not counted. "
        "If something outside the project is what you are testing, add --stored."};

// The gate.
inline constexpr Kind<Text>
    definition_changed{"This branch changes the definition of {}, so the base's definition was tried too."},
    base_cannot_run{"The base cannot run its own definition of {}."},
    branch_cannot_run{"This branch cannot run the base's definition of {}."},
    set_aside{"The gate had to fail, so {} that looked unchanged got no more runs. regress compare judges them all."},
    no_common_workload{"Neither copy of the workload of {} runs on both sides, so they may have done different work."},
    too_few_layouts_to_pass{"{} had too few layouts to rule out a slowdown, so the gate cannot pass. Raise --layouts."},
    too_few_samples{"{} had too few samples to rule out a slowdown, so the gate cannot pass. Raise --runs, here and for "
        "regress record."},
    unused_waiver{"{} waives nothing in this run."},
    search_failed{"The search failed: {}"},
    search_stopped{"The search could not go on: {}."};
inline constexpr Kind<Text, Text>
    base_definition_unusable{"The base's definition of {} cannot be measured: {}."};
inline constexpr Kind<Text, Text, Text>
    workload_changed{"This branch changes {}, which {} to the workload of {}."};
inline constexpr Kind<Text, Number, Number>
    budget_too_small{"The budget ended before {} had ruled out a slowdown, so the gate cannot pass. About max_runs = {} "
        "or max_time = \"{}s\" would do."};
inline constexpr Kind<>
    vanished{"A benchmark that has vanished fails the gate. If that is meant, add a [[waive]] with its name, verdict = "
        "\"removed\" and a reason."},
    not_in_head{"HEAD itself does not show the regression, so it comes from the uncommitted changes."},
    rest_not_in_head{"The search ended at HEAD. The uncommitted changes make a further difference."},
    no_commit_between{"No commit lies between the sides, so the regression comes from the uncommitted changes."},
    not_seen_again{"The search did not see the regression again between the commits, so none is blamed."},
    no_revision_to_search{"There was no search for a culprit, as the baseline has no revision that this clone holds."};

// Searches.
inline constexpr Kind<>
    no_ancestor{"The good commit is no ancestor of the bad one, so the commits on both sides were suspects."},
    run_repeated{"A run that failed now and then was repeated."},
    builds_not_identical{"Identical builds were first taken as one suspect, but the runs disagreed, so that shortcut was "
        "dropped. Does a run read more than the build makes?"},
    search_out_of_budget{"The budget ended the search. Raise --max-runs or --max-time, and it goes on from here."},
    goes_on{"The same command goes on from here."};
inline constexpr Kind<Text>
    branch_cut_short{"This clone lacks the start of a merged branch; to search it too, run {}."},
    paths_untouched{"No commit in the range touches {}, so all were suspected alike."},
    untracked_revert{"There is no patch to revert {}, since that would touch files that git does not track."},
    no_hunks{"{} changes no file, so it has no hunks to search."},
    hunks_unconfirmed{"No set of the hunks of {} was confirmed to make its change."};
inline constexpr Kind<Number, Text, Text>
    further_change{"A further change of up to {}%{} was not ruled out. To look for it, {}."};
inline constexpr Kind<Text, Text, Text>
    not_searched{"The {} of {} could not be searched: {}."},
    hunks_cut_short{"The search among the {} of {} was stopped. {}"};
inline constexpr Kind<Text, Text>
    wider_revert{"The revert of {} also undoes {} that cannot stay without the slow ones."};

// Other places.
inline constexpr Kind<>
    ignored_not_sent{"Files that git ignores were not sent. Make them with --build, or name them with --build-input."};
inline constexpr Kind<Text, Text>
    measured_via{"This was built and measured on {}, through {}."};
inline constexpr Kind<Text, Text, Text, Text>
    venue{"{} led to {}: {}, {}."};

// Profiles.
inline constexpr Kind<>
    nothing_to_profile{"Nothing has changed, so nothing was profiled."},
    one_profile{"One profile cannot show its own noise, so no function was tested. Give each side a folder of several, or "
        "let regress take them through {{profile}}."};
inline constexpr Kind<Text, Text>
    not_profiled{"{} could not be profiled: {}."},
    no_diff{"{} has no diff: {}."};
inline constexpr Kind<Text>
    profiles_out_of_budget{"The budget ended while {} was being profiled."},
    little_explained{"The functions explain little of the change of {}. It may be spread over many."},
    whole_runs{"The profiles of {} cover whole runs. If it repeats its work for a fixed time, name the function that does "
        "so with --timing-loop."},
    no_debug_information{"{} has no debug information. For files, lines and inlined functions, build it with -g (in "
        "Cargo, debug = true) and do not strip it."};
inline constexpr Kind<Text, Ratio, Ratio>
    distorted{"The profiles of {} distort its change: they differ by {}, and plain runs by {}. They add up all threads, "
        "and hold whatever a benchmark leaves out of its own timing."};
inline constexpr Kind<Text>
    not_disassembled{"The kernels' instructions were not compared, as {}."};
inline constexpr Kind<Text, Text>
    runtime_not_seen{"{} could not be seen, as {}."},
    kernels_not_read{"The kernels of {} were not compared, as {}."};
inline constexpr Kind<Number, Number>
    kernels_left_out{"The code of {} kernels differs, and {} are listed. --kernels compares them all."};
// clang-format on

}  // namespace regress::note
