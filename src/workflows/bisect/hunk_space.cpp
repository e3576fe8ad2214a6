#include "workflows/bisect/hunk_space.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "git/digest.hpp"
#include "layout/link_record.hpp"
#include "plan/sides.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::bisect {

HunkSpace::HunkSpace(const settings::BenchmarkSpec& spec, plan::Side parent, plan::Side culprit,
                     double seconds_a_pair)
    : SearchSpace(spec),
      sides_{std::move(parent), std::move(culprit)},
      time_limit_(5 + 10 * seconds_a_pair),
      changes_(plan::changes_between(sides_[ends.a], sides_[ends.b])),
      points_{{{}, ends.a}, {all_hunks(), ends.b}} {}

search::MemberSet HunkSpace::all_hunks() const {
    search::MemberSet all;
    while (all.size() < changes_.size()) all.insert(all.size());
    return all;
}

std::vector<search::MemberSet> HunkSpace::hunks_by_file() const {
    std::vector<search::MemberSet> files;
    for (std::size_t hunk = 0; hunk < changes_.size(); ++hunk) {
        if (hunk == 0 || changes_.file_of(hunk) != changes_.file_of(hunk - 1)) files.emplace_back();
        files.back().insert(hunk);
    }
    return files;
}

search::Point HunkSpace::point_of(const search::MemberSet& hunks) {
    if (points_.contains(hunks)) return points_.at(hunks);
    plan::Side side = sides_[ends.a];
    side.innermost_edits() = std::make_shared<git::Edits>(changes_.with(hunks));
    // Half of a change may loop for ever.
    side.time_limit = time_limit_;
    side.name = fmt::format("{} with {} of {}", side.name, hunks.size(), count_of(changes_.size(), "hunk"));
    return points_[hunks] = point_of(std::move(side));
}

search::Point HunkSpace::point_of(plan::Side side) {
    sides_.push_back(std::move(side));
    return sides_.size() - 1;
}

Candidate HunkSpace::candidate(search::Point point) const {
    const plan::Side& side = sides_.at(point);
    return {side.name, side.name};
}

std::string HunkSpace::digest_of(search::Point point, const build::BuildTree& tree) const {
    static const Regex read_only_by_builds(R"(\.(?:c|cc|cpp|cxx|h|hh|hpp|rs|md|rst)\z)");
    const auto hunks = std::ranges::find(points_, point, &decltype(points_)::value_type::second);
    const std::vector<std::string> linked = layout::code_digests_in(tree.links);
    if (hunks == points_.end() || linked.empty() || !sides_[point].spec->build.artifacts.empty())
        return tree.digest;
    git::Edits others = changes_.with(hunks->first);
    std::erase_if(others, [](const auto& file) { return read_only_by_builds.is_in(file.first); });
    return git::Digest().add(linked).add(git::digest_of(others)).text();
}

}  // namespace regress::bisect
