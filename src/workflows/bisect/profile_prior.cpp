#include "workflows/bisect/profile_prior.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "git/authorship.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/job/explain_row.hpp"

namespace regress::bisect {
namespace {

// Commits that are suspect for one reason, each with a weight among them.
struct Tier {
    double chance;
    Values weights;
};

// What is left goes to all commits alike, so a wrong guess costs about two more builds.
constexpr double chance_of_all_tiers = 0.82;

// An edit that was later overwritten is less likely to be what the bad end suffers from.
void add_edits(const git::Authorship::Edits& edits, double share, Values& weights) {
    constexpr double weight_if_lasting = 4;
    const double total = static_cast<double>(edits.commits.size()) +
                         (weight_if_lasting - 1) * static_cast<double>(edits.lasting.size());
    for (const std::string& commit : edits.commits)
        weights[commit] += share * (edits.lasting.contains(commit) ? weight_if_lasting : 1) / total;
}

// A commit's path may be that of a submodule, which holds the file.
Values touching(const std::set<fs::path>& files,
                const std::map<std::string, std::vector<std::string>>& by_commit) {
    const auto is_among = [&](const fs::path& path) {
        const auto next = files.lower_bound(path);
        return next != files.end() && lies_in(*next, path);
    };
    Values weights;
    for (const auto& [commit, paths] : by_commit) {
        if (std::ranges::any_of(paths, is_among)) weights[commit] = 1;
    }
    return weights;
}

Values mixed(const std::vector<Tier>& tiers) {
    double of_tiers = 0;
    for (const Tier& tier : tiers) of_tiers += tier.weights.empty() ? 0 : tier.chance;
    Values chances;
    for (const Tier& tier : tiers) {
        double total = 0;
        for (const auto& [commit, weight] : tier.weights) total += weight;
        for (const auto& [commit, weight] : tier.weights)
            chances[commit] += chance_of_all_tiers * tier.chance / of_tiers * weight / total;
    }
    return chances;
}

std::set<fs::path> files_opened(const build::BuildTree& tree, const measure::SideRunner& runner) {
    std::set<fs::path> opened;
    if (tree.build) {
        for (const auto& [file, digest] : tree.build->opened) opened.insert(file);
    }
    if (!runner.files) return opened;
    for (const fs::path& file : runner.files->read) {
        if (lies_in(file, tree.top)) opened.insert(file.lexically_relative(tree.top));
    }
    return opened;
}

Values chances_by(const std::vector<explain::Suspect>& suspects, const std::set<fs::path>& opened,
                  const git::Authorship& authorship, Progress& progress) {
    constexpr std::size_t most_functions = 12;
    Values own;
    Values callers;
    std::set<fs::path> files;
    std::vector<std::string> names;
    for (const explain::Suspect& suspect :
         std::span(suspects).first(std::min(suspects.size(), most_functions))) {
        const git::Authorship::Edits edits =
            authorship.edits_of(suspect.function.name, suspect.function.file, suspect.function.line);
        add_edits(edits, suspect.share, suspect.is_caller ? callers : own);
        if (!edits.file.empty()) files.insert(edits.file);
        if (!suspect.is_caller) names.push_back(suspect.function.name);
    }
    if (!names.empty() && own.size() + callers.size() > 0)
        progress.step(fmt::format(
            "The change seems to lie in {}. Commits that edit that or its callers are tried first.",
            fmt::join(names, ", ")));
    const auto by_commit = authorship.files();
    return mixed({{0.55, own},
                  {0.15, callers},
                  {0.07, touching(files, by_commit)},
                  {0.05, touching(opened, by_commit)}});
}

job::RowSource source_at_ends(const HunkSearch::Setup& setup, const std::array<plan::Side, 2>& sides) {
    return {&setup.shared->space->spec(),
            setup.planned,
            {sides.data(), &sides[1]},
            setup.oracle->runners_of(setup.shared->ends),
            setup.benchmark,
            setup.metric,
            false};
}

Values chances_of_packages(const Row& row, const HunkSearch::Setup& setup,
                           const std::array<plan::Side, 2>& sides) {
    constexpr std::size_t most_pairs = 3;
    job::JobContext& job = setup.shared->factory->job();
    setup.progress->step("Profiling the ends, to choose which package to try first");
    const std::vector<explain::Suspect> suspects = job::guess_functions(
        row, source_at_ends(setup, sides), most_pairs, job, explain::suspect_packages_in);
    Tier own{0.7};
    Tier callers{0.2};
    for (const Difference& change : plan::packages_between(sides[0], sides[1])) {
        for (const plan::Side& side : sides) {
            const packages::Package* package =
                job.tree_of(side, *setup.planned).packages->installed.find(change.what);
            for (const explain::Suspect& suspect : suspects) {
                if (package != nullptr && package->modules.contains(suspect.function.name))
                    (suspect.is_caller ? callers : own).weights[change.what] = suspect.share;
            }
        }
    }
    Values chances = mixed({own, callers});
    if (!chances.empty())
        setup.progress->step(
            fmt::format("The change seems to lie in {}, which is tried first.",
                        std::ranges::max_element(chances, {}, &Values::value_type::second)->first));
    return chances;
}

}  // namespace

void suspect_by_profile(const Row& row, const HunkSearch::Setup& setup, SearchSpace& space) {
    constexpr std::size_t least_suspects = 12;
    constexpr double seconds_beside_the_runs = 1;
    constexpr double most_pairs = 8;
    const search::PointPair ends = setup.shared->ends;
    const std::array sides{space.side_of(ends.a), space.side_of(ends.b)};
    const search::Costs costs = setup.oracle->costs();
    // An environment takes about this long to install, which the ends do not show if they are the user's own.
    constexpr double seconds_to_install = 30;
    if (space.kind() == CauseKind::package && search::suspects_in(space.path()) > 2 &&
        costs.pair < std::max(costs.build, seconds_to_install))
        space.favour(setup.oracle->once("prior of " + setup.metric->key,
                                        [&] { return chances_of_packages(row, setup, sides); }));
    // The profiles may take as long as one build.
    const double pairs = std::min((costs.build - seconds_beside_the_runs) / (1.2 * costs.pair), most_pairs);
    if (space.kind() != CauseKind::commit || !sides[0].commit || !sides[1].commit || pairs < 2 ||
        search::suspects_in(space.path()) < least_suspects)
        return;
    space.favour(setup.oracle->once("prior of " + setup.metric->key, [&]() -> Values {
        job::JobContext& job = setup.shared->factory->job();
        setup.progress->step("Profiling the ends, to choose what to build");
        const job::RowSource source = source_at_ends(setup, sides);
        const std::vector<explain::Suspect> suspects =
            job::guess_functions(row, source, static_cast<std::size_t>(pairs), job);
        try {
            return chances_by(suspects,
                              files_opened(job.tree_of(sides[1], *setup.planned), *source.runners[1]),
                              {git::Repository::holding(space.spec().sides.front().folder, "bisect"),
                               sides[0].commit->id, sides[1].commit->id},
                              *setup.progress);
        } catch (const TransientFailure&) {
            return {};  // halving needs none of it
        }
    }));
}

}  // namespace regress::bisect
