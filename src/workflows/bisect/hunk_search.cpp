#include "workflows/bisect/hunk_search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/row_test.hpp"
#include "plan/sides.hpp"
#include "results/note_kinds.hpp"
#include "shell/secrets.hpp"
#include "store/build_logs.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/bisect/findings.hpp"
#include "workflows/bisect/hunk_errors.hpp"
#include "workflows/bisect/hunk_names.hpp"
#include "workflows/job/explain_row.hpp"

namespace regress::bisect {

using search::MemberSet;

namespace {

// The journal's pairs may be of quicker commits.
double seconds_a_pair(const HunkSearch::Setup& setup, search::PointPair points) {
    const auto [parent, culprit] = setup.oracle->runners_of(points);
    return std::max(setup.oracle->costs().pair, parent->longest_run + culprit->longest_run);
}

}  // namespace

HunkSearch::HunkSearch(const Setup& setup, search::PointPair points, stats::Alpha alpha, std::uint64_t seed)
    : setup_(setup),
      alpha_(std::move(alpha)),
      seed_(seed),
      space_(setup.shared->space->spec(), setup.shared->space->side_of(points.a),
             setup.shared->space->side_of(points.b), seconds_a_pair(setup, points)),
      shared_{&space_, HunkSpace::ends, setup.shared->factory, setup.shared->journal},
      journaled_(shared_, *setup.planned),
      oracle_(journaled_, *setup.benchmark, *setup.metric, space_, *setup.progress) {
    oracle_.describe = [this] {
        return fmt::format("Searching the {} of {}", count_of(space_.changes().size(), "hunk"),
                           space_.side_of(HunkSpace::ends.b).name);
    };
}

// A set counts as slow if it has two fifths of the change, so that of two equal causes each is found.
search::SetOutcome HunkSearch::test(const MemberSet& hunks, search::Observations& observations) {
    const search::PointPair points{HunkSpace::ends.a, space_.point_of(hunks)};
    try {
        if (!oracle_.build(points.b)) return search::SetOutcome::unknown;
        if (hunks.empty() || oracle_.are_identical(points)) return search::SetOutcome::has_none;
        const bool is_slow = oracle_.are_identical({points.b, HunkSpace::ends.b}) ||
                             observations.exceeds(points, 0.4 * observations.size());
        if (is_slow && (!fewest_slow_ || hunks.size() < fewest_slow_->size())) fewest_slow_ = hunks;
        return is_slow ? search::SetOutcome::has_effect : search::SetOutcome::has_none;
    } catch (const search::Unusable&) {
        return search::SetOutcome::unknown;
    }
}

search::SetHints HunkSearch::hints_for(const MemberSet& likely) {
    const auto names = std::make_shared<HunkNames>(space_.changes());
    search::SetHints hints{likely, space_.hunks_by_file(), names->idle()};
    hints.needs.add(names->needs());
    hints.explain = [this, names](const MemberSet& mix, const MemberSet& whole) {
        const std::string output = store::output_behind(shared_.errors[space_.point_of(mix)]);
        return needs_shown_by(output, mix, whole, space_.changes(), *names);
    };
    return hints;
}

// The search goes on for as long as the other hunks together are slow.
HunkSearch::Split HunkSearch::split_hunks(search::SetHints& hints, search::Observations& observations) {
    using search::SetOutcome;
    const auto is_slow = [&](const MemberSet& hunks) { return test(hunks, observations); };
    Split split{.kept = space_.all_hunks()};
    SetOutcome of_rest = SetOutcome::has_effect;
    while (of_rest == SetOutcome::has_effect) {
        const MemberSet found = search::smallest_set(split.kept, hints, is_slow);
        split.slow.insert(found.begin(), found.end());
        std::tie(split.kept, of_rest) = search::working_rest(split.kept, found, hints, is_slow);
    }
    if (of_rest == SetOutcome::has_none) return split;

    // Nothing tells what else must be undone, so that is a search of its own.
    const MemberSet others = search::without(space_.all_hunks(), split.slow);
    const auto cures = [&](const MemberSet& also_undone) {
        return is_slow(search::without(others, also_undone)) == SetOutcome::has_none ? SetOutcome::has_effect
                                                                                     : SetOutcome::unknown;
    };
    search::SetHints for_undoing{search::without(others, split.kept), hints.groups, hints.unlikely};
    split.kept = search::without(others, search::smallest_set(others, for_undoing, cures));
    return split;
}

// Both ways: the parent is slower with the slow hunks, and the culprit is faster with only those that are
// kept.
bool HunkSearch::confirm(const MemberSet& slow, const MemberSet& kept, double size,
                         search::Confirmer& confirmer) {
    const search::PointPair added{HunkSpace::ends.a, space_.point_of(slow)};
    const search::PointPair undone{space_.point_of(kept), HunkSpace::ends.b};
    // The ends themselves are confirmed already.
    return std::ranges::all_of(std::array{added, undone}, [&](search::PointPair points) {
        return points == HunkSpace::ends ||
               (oracle_.build(points.a) && oracle_.build(points.b) && confirmer.confirm(points, {}, size));
    });
}

Row HunkSearch::compare(search::PointPair points, const Row& like) {
    constexpr std::size_t most_pairs = 300;
    stats::PairedTest test({.threshold = like.threshold.value_or(settings::defaults::paired_threshold),
                            .alpha = std::move(alpha_).spend(),
                            .worse = like.result.change == Change::up ? Change::down : Change::up},
                           ~seed_);
    Series a;
    Series b;
    const auto next = [&] {
        const stats::Pair pair = oracle_.run(points, search::Freshness::fresh);
        a.samples.push_back(pair.a);
        b.samples.push_back(pair.b);
        return std::optional(pair);
    };
    stats::run_until(test, next, most_pairs);
    return measure::paired_row(like.id, like.metric, test, std::move(a), std::move(b));
}

Revert HunkSearch::revert_keeping(const MemberSet& kept, const Row& row) {
    const git::Edits of_culprit = space_.changes().with(space_.all_hunks());
    const git::Edits undone = space_.changes().with(kept);
    plan::Side bad = setup_.shared->space->side_of(setup_.shared->ends.b);
    // For a package's commit, the bad end is the release that has it.
    if (const plan::Side own = space_.side_of(HunkSpace::ends.b); own.upstream) {
        bad = own;
        bad.upstream = {own.upstream->repository, own.upstream->newest, own.upstream->newest,
                        own.upstream->package};
        bad.name = fmt::format("{} at {}", own.upstream->package, short_id(own.upstream->newest.id));
    }
    search::PointPair points{HunkSpace::ends.b, space_.point_of(kept)};
    Revert revert{.applies = true, .patch = git::patch_between(of_culprit, undone)};
    if (plan::full_version_of(bad) != plan::full_version_of(space_.side_of(HunkSpace::ends.b))) {
        const std::vector<git::Part> parts = plan::parts_of(bad);
        git::Edits now;
        git::Edits reverted;
        for (const auto& [path, version] : undone) {
            if (version == of_culprit.at(path)) continue;
            const auto merged =
                git::merged(of_culprit.at(path), now[path] = git::version_in(parts, path), version);
            revert.applies = revert.applies && merged;
            reverted[path] = merged.value_or(version);
        }
        if (revert.applies) revert.patch = git::patch_between(now, reverted);
        points.a = space_.point_of(bad);
        bad.innermost_edits() = std::make_shared<git::Edits>(std::move(reverted));
        bad.name += " with the revert";
        points.b = space_.point_of(bad);
    }
    revert.file =
        shared_.journal->folder() / fmt::format("revert-{}.patch", short_id(git::digest_of(undone)));
    write_file(revert.file, revert.patch);
    shell::note_secrets_in_source(revert.patch);
    try {
        if (revert.applies && oracle_.build(points.a) && oracle_.build(points.b))
            revert.comparison = compare(points, row);
    } catch (const search::Unusable&) {
        revert.comparison.reset();
    }
    if (revert.applies && !revert.comparison)
        revert.error =
            shared_.errors.contains(points.b) ? shared_.errors.at(points.b) : shared_.errors[points.a];
    return revert;
}

std::string HunkSearch::progress_so_far() const {
    constexpr std::size_t most_files = 3;
    if (!fewest_slow_) return "No part of them had shown the change yet.";
    std::set<std::string> files;
    for (const std::size_t hunk : *fewest_slow_) files.insert(space_.changes().file_of(hunk));
    return fmt::format("So far {} in {} seemed to be enough for the change.",
                       count_of(fewest_slow_->size(), "hunk"),
                       files.size() > most_files ? count_of(files.size(), "file")
                                                 : join({files.begin(), files.end()}, ", "));
}

void HunkSearch::run(Culprit& culprit, Notes& notes) {
    try {
        find_and_confirm(culprit, notes);
    } catch (...) {
        if (culprit.hunks.empty())
            notes.add(note::hunks_cut_short(count_of(space_.changes().size(), "hunk"),
                                            culprit.candidates.back().label, progress_so_far()));
        throw;
    }
}

void HunkSearch::find_and_confirm(Culprit& culprit, Notes& notes) {
    const Row& row = culprit.effects.front().confirmation;
    const std::string name = culprit.candidates.back().label;
    if (space_.changes().size() == 0) {
        notes.add(note::no_hunks(name));
        return;
    }
    journaled_.open_as(*setup_.oracle);
    oracle_.expect_times_like(row);
    const double threshold = row.threshold.value_or(settings::defaults::paired_threshold);
    search::Observations observations(oracle_, {HunkSpace::ends, pairs_in(row), row.result}, threshold,
                                      seed_);
    search::Confirmer confirmer(observations, threshold, alpha_.take(0.5), seed_ + 1);
    const MemberSet likely =
        row.explanation ? job::blamed_hunks(*row.explanation, space_.changes()) : MemberSet();
    search::SetHints hints = hints_for(likely);

    // Noise can lead the search astray. The pairs of a failed confirmation then steer the next attempt.
    constexpr int attempts = 3;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const auto [hunks, kept] = split_hunks(hints, observations);
        if (!confirm(hunks, kept, observations.size(), confirmer)) continue;
        for (const std::size_t hunk : hunks)
            culprit.hunks.emplace_back(space_.changes().describe(hunk)).is_blamed = likely.contains(hunk);
        culprit.hunks_searched = space_.changes().size();
        const auto is_tracked = [&](std::size_t hunk) {
            return space_.changes().is_tracked(space_.changes().file_of(hunk));
        };
        // Applying it would delete such a file for good.
        if (!std::ranges::all_of(search::without(space_.all_hunks(), kept), is_tracked)) {
            notes.add(note::untracked_revert(name));
            return;
        }
        culprit.revert = revert_keeping(kept, row);
        if (const std::size_t more = culprit.hunks_searched - hunks.size() - kept.size(); more > 0)
            notes.add(note::wider_revert(name, count_of(more, "other hunk")));
        return;
    }
    notes.add(note::hunks_unconfirmed(name));
}

}  // namespace regress::bisect
