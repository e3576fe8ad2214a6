#include "plan/sides.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "git/patches.hpp"
#include "packages/lists.hpp"
#include "results/note_kinds.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::plan {
namespace {

void pin(Side& side, const std::string& path, const std::string& revision) {
    if (!side.commit)
        throw OptionError(option::submodule, "{} is set in a revision; give --rev for each side", path);
    const std::vector<git::Part> parts = git::parts_of(
        git::Repository::holding(side.spec->folder, option::submodule), side.commit->id, side.pins);
    const auto part = std::ranges::find(parts, path, &git::Part::path);
    const std::optional<git::Repository> repository = part != parts.end() ? part->repository : std::nullopt;
    if (!repository) {
        throw OptionError(option::submodule,
                          "{} has no submodule '{}' that is set up; see git submodule status", side.revision,
                          path);
    }
    side.pins[path] = repository->resolve(revision, option::submodule).id;
}

}  // namespace

void run_with(packages::SharedMix mix, Side& side) {
    side.is_private = side.is_private || !mix->manager->part_of_checkout().empty();
    side.packages = std::move(mix);
}

std::vector<Side> sides_of(const settings::BenchmarkSpec& spec) {
    std::vector<Side> sides;
    for (const settings::SideSpec& own : spec.sides) {
        const bool is_built = own.build.needs_checkout();
        Side side{.spec = &own,
                  .index = sides.size(),
                  .revision = own.revision,
                  .is_private = is_built || spec.differences.revision,
                  .edits = own.pinned};
        if (spec.sides.size() > 1) {
            side.name = "side " + letter_of(side.index == 0 ? 0 : spec.side_of_b);
            side.shares_build = is_built && !spec.differences.revision && !spec.differences.build &&
                                !spec.differences.packages;
        }
        if (!own.revision.empty())
            side.commit =
                git::Repository::holding(own.folder, option::rev).resolve(own.revision, option::rev);
        for (const auto& [path, revision] : own.submodules) pin(side, path, revision);
        if (!own.packages.empty()) {
            const packages::SharedMix listed = packages::read_packages(own.packages);
            run_with(own.releases.empty() ? listed : packages::with_releases(listed, listed, own.releases),
                     side);
        }
        sides.push_back(std::move(side));
    }
    return sides;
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
    if (side.packages) name += fmt::format(" with {} {}", side.lock_file, side.packages->id);
    if (const auto& upstream = side.upstream)
        name += fmt::format(" from {} {}", upstream->commit.id,
                            upstream->edits ? git::digest_of(*upstream->edits) : "");
    return side.edits ? name + " edited " + git::digest_of(*side.edits) : name;
}

std::string subject_of(const Side& side, const Planned& planned) {
    std::string subject = side.index == 0 ? planned.subjects.front() : planned.subjects.back();
    for (const std::string& each : side.variant_switches) subject += "+" + each;
    return subject;
}

std::string subjects_of(const Side& side, const settings::BenchmarkSpec& spec, const Plan& plan) {
    std::string first = subject_of(side, plan.front());
    const auto runs_first = [&](const Planned& planned) { return subject_of(side, planned) == first; };
    if (first == settings::idle_command && !spec.name.empty()) return spec.name;
    if (std::ranges::all_of(plan, runs_first)) return first;
    if (spec.variants.empty()) return count_of(side.spec->commands.size(), "command");
    const bool references = plan.front().subjects.size() > 1 && side.index == 0;
    return fmt::format(
        "the {} of {}", references ? "references" : "variants",
        contains(spec.variants, measure::all_families) ? "every family" : join(spec.variants, ", "));
}

std::string commit_of(const Side& side) {
    if (!side.commit) return commit_in(side.spec->folder);
    return side.pins.empty() ? side.commit->id : "";
}

std::string commit_in(const fs::path& folder) {
    const auto repository = git::Repository::around(folder);
    const auto head = repository ? repository->find("HEAD") : std::nullopt;
    try {
        return repository && head && repository->uncommitted_files().empty() ? head->id : "";
    } catch (const TransientFailure&) {
        return "";  // a job without revisions can do without the git program
    }
}

SideLabel label_of(const Side& side, const settings::BenchmarkSpec& spec, std::string subjects) {
    std::string text = std::move(subjects);
    if (spec.has_program()) text += " in " + side.spec->program;
    if (side.commit) {
        const std::string id = version_of(side);
        text += side.commit->id.starts_with(side.revision) ? " at " + id
                                                           : fmt::format(" at {} ({})", side.revision, id);
    } else if (spec.differences.revision) {
        text += " in the working tree";
    } else if (!side.values.empty() || (side.packages && side.spec->packages.empty())) {
        text += " with " + side.name;
    }
    if (spec.rows.pair) text += ", the benchmarks that match " + spec.rows.pair->at(side.index).text();
    const std::optional<settings::VenueSpec>& venue = side.spec->venue;
    if (spec.differences.build) text += ", built by " + (venue ? venue->build : side.spec->build.command);
    if (venue && spec.differences.venue) text += ", via " + venue->via;
    if (!side.spec->packages.empty()) text += " with " + side.spec->packages.string();
    for (const auto& [name, version] : side.spec->releases) text += fmt::format(", {} {}", name, version);
    if (spec.differences.prepare) text += ", after " + side.spec->prepare;
    if (spec.differences.server) text += ", served by " + side.spec->server.command;
    return {text, side.commit ? side.commit->id : ""};
}

std::vector<git::Part> parts_of(const Side& side) {
    if (side.upstream) return git::parts_of(side.upstream->repository, side.upstream->commit.id);
    if (!side.commit) return {};
    return git::parts_of(git::Repository::holding(side.spec->folder, option::rev), side.commit->id,
                         side.pins);
}

git::Changes changes_between(const Side& a, const Side& b) {
    if (!a.commit && !a.upstream) return {};
    if (b.commit || b.upstream) return git::Changes::between(parts_of(a), parts_of(b));
    return git::Changes::in_working_tree(git::Repository::holding(a.spec->folder, option::rev),
                                         a.commit.value_or(Commit()).id);
}

std::vector<Note> notes_on_patches(const Side& a, const Side& b) {
    std::vector<Note> notes;
    const auto repository =
        b.spec->build.patches.empty() ? std::nullopt : git::Repository::around(b.spec->folder);
    const auto head = repository ? repository->find("HEAD") : std::nullopt;
    if (!repository || !head) return notes;
    for (const fs::path& patch : b.spec->build.patches) {
        const git::PatchFit of_a = git::fit_of(patch, *repository, a.commit.value_or(*head).id);
        const git::PatchFit of_b = git::fit_of(patch, *repository, b.commit.value_or(*head).id);
        const std::string name = patch.filename();
        if (of_a == git::PatchFit::conflicts && of_b == of_a) notes.push_back(note::patch_unused(name));
        if ((of_a == git::PatchFit::applies) != (of_b == git::PatchFit::applies))
            notes.push_back(note::patched_alone(name, (of_a == git::PatchFit::applies ? a : b).name));
    }
    return notes;
}

std::vector<Difference> packages_between(const Side& a, const Side& b) {
    if (!a.packages || !b.packages) return {};
    try {
        const packages::PackageSet& before = a.packages->solved();
        const packages::PackageSet& after = b.packages->solved();
        return transformed(packages::differing(before, after), [&](const std::string& name) {
            const PackageChange change = packages::change_of(name, before, after);
            return Difference{name, change.from.empty() ? "none" : change.from,
                              change.to.empty() ? "none" : change.to};
        });
    } catch (const Failure&) {
        return {};  // the rows tell of it
    }
}

std::vector<FileStat> diffstat_between(const Side& a, const Side& b) {
    try {
        return changes_between(a, b).diffstat();
    } catch (const std::runtime_error&) {
        return {};
    }
}

}  // namespace regress::plan
