#include "plan/sides.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/errors.hpp"
#include "util/strings.hpp"

namespace regress {
namespace {

void require_at_most(std::size_t sides, const std::vector<std::string>& values, std::string_view option) {
    if (values.size() <= sides) return;
    throw UsageError(fmt::format("{}: '{}' is one too many; give it {}", option, values[sides],
                                 sides == 1 ? "once" : "once for both sides, or twice for A and B"));
}

void pin(Side& side, const std::string& path, const std::string& revision, const Settings& settings) {
    if (!side.commit)
        throw UsageError(fmt::format("--submodule: {} is set in a revision; give --rev for each side", path));
    const std::vector<Part> parts =
        parts_of(open_repository(settings, "--submodule"), side.commit->id, side.pins);
    const auto part = std::ranges::find(parts, path, &Part::path);
    const std::optional<Repository> repository = part != parts.end() ? part->repository : std::nullopt;
    if (!repository) {
        throw UsageError(
            fmt::format("--submodule: {} has no submodule '{}' that is set up; see git submodule status",
                        side.revision, path));
    }
    side.pins[path] = repository->resolve(revision, "--submodule").id;
}

Side side_number(std::size_t index, const Settings& settings) {
    Side side{.index = index, .is_private = !settings.revisions.empty() || !settings.builds.empty()};
    if (index < settings.revisions.size()) {
        side.revision = settings.revisions[index];
        side.commit = open_repository(settings, "--rev").resolve(side.revision, "--rev");
    }
    for (const auto& [path, revisions] : settings.submodules)
        pin(side, path, value_for(side, revisions), settings);
    return side;
}

}  // namespace

std::string value_for(const Side& side, const std::vector<std::string>& values) {
    return values.empty() ? "" : values[std::min(side.index, values.size() - 1)];
}

std::string naming(std::string_view what, const Side& side) {
    return side.name.empty() ? std::string(what) : fmt::format("{} ({})", side.name, what);
}

std::string version_of(const Side& side) {
    std::string text = side.commit ? short_id(side.commit->id) : "";
    for (const auto& [path, commit] : side.pins)
        text += fmt::format(" with {} at {}", path, short_id(commit));
    return text;
}

std::string full_version_of(const Side& side) {
    std::string name = side.commit ? side.commit->id : "";
    for (const auto& [path, commit] : side.pins) name += fmt::format(" {}={}", path, commit);
    return name;
}

std::string subject_of(const Side& side, const Planned& planned) {
    std::string subject = value_for(side, planned.subjects);
    for (const std::string& each : side.variant_switches) subject += "+" + each;
    return subject;
}

Repository open_repository(const Settings& settings, std::string_view option) {
    const auto root = find_working_tree(settings.folder);
    if (!root)
        throw UsageError(
            fmt::format("{}: {} is not in a git repository; start in one", option, settings.folder.string()));
    return Repository(*root);
}

void require_room_for(std::size_t sides, const Settings& settings) {
    require_at_most(sides, settings.revisions, "--rev");
    require_at_most(sides, settings.builds, "--build");
    require_at_most(sides, settings.prepares, "--prepare");
    for (const auto& [path, revisions] : settings.submodules)
        require_at_most(sides, revisions, "--submodule " + path);
}

Side only_side(const Settings& settings) {
    require_room_for(1, settings);
    return side_number(0, settings);
}

std::vector<Side> two_sides(const Settings& settings) {
    require_room_for(2, settings);
    require_at_most(2, settings.runs, "--run");
    std::vector<Side> sides{side_number(0, settings), side_number(1, settings)};
    for (Side& side : sides) {
        side.name = side.index == 0 ? "side A" : "side B";
        side.shares_build = settings.revisions.empty() && settings.builds.size() == 1;
    }
    return sides;
}

Side side_at(const Commit& commit, const std::string& revision) {
    return {
        .name = "commit " + short_id(commit.id), .commit = commit, .revision = revision, .is_private = true};
}

std::string subjects_of(const Side& side, const Settings& settings, const Plan& plan) {
    std::string first = subject_of(side, plan.front());
    const auto runs_first = [&](const Planned& planned) { return subject_of(side, planned) == first; };
    if (std::ranges::all_of(plan, runs_first)) return first;
    if (!settings.runs.empty()) return count_of(settings.runs.size(), "command");
    const bool references = plan.front().subjects.size() > 1 && side.index == 0;
    return fmt::format("the {} of {}", references ? "references" : "variants", join(settings.variants, ", "));
}

std::string commit_of(const Side& side, const Settings& settings) {
    if (side.commit) return side.pins.empty() ? side.commit->id : "";
    const auto repository = Repository::around(settings.folder);
    const auto head = repository ? repository->find("HEAD") : std::nullopt;
    try {
        return repository && head && repository->uncommitted_files().empty() ? head->id : "";
    } catch (const TransientFailure&) {
        return "";  // a job without revisions can do without the git program
    }
}

SideLabel label_of(const Side& side, const Settings& settings, std::string subjects) {
    std::string text = std::move(subjects);
    if (side.commit) {
        const std::string id = version_of(side);
        text += side.commit->id.starts_with(side.revision) ? " at " + id
                                                           : fmt::format(" at {} ({})", side.revision, id);
    } else if (!settings.revisions.empty()) {
        text += " in the working tree";
    } else if (!side.values.empty()) {
        text += " with " + side.name;
    }
    if (settings.builds.size() > 1) text += ", built by " + value_for(side, settings.builds);
    if (settings.prepares.size() > 1) text += ", after " + value_for(side, settings.prepares);
    return {text, side.commit ? side.commit->id : ""};
}

}  // namespace regress
