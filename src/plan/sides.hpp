#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "git/changes.hpp"
#include "git/edits.hpp"
#include "git/repository.hpp"
#include "packages/mix.hpp"
#include "plan/plan.hpp"
#include "results/report.hpp"
#include "settings/specs.hpp"
#include "shell/placeholders.hpp"

namespace regress::plan {

// A commit of another repository, which a side has in place of a release or of the commit that it pins.
struct Upstream {
    git::Repository repository;
    Commit commit;
    Commit newest;        // of those that are searched
    std::string package;  // that is built from it; empty for a pin
    std::shared_ptr<const git::Edits> edits;
};

// Where a benchmark's program comes from.
struct Side {
    const settings::SideSpec* spec = nullptr;
    std::string name;              // for errors; empty where there is only one side
    std::size_t index = 0;         // 0 for A, 1 for B
    std::optional<Commit> commit;  // absent for the working tree
    std::string revision;          // as the user named the commit
    bool is_private = false;       // in a checkout or copy of its own, not in the user's folder
    bool shares_build = false;     // with the other side
    git::Pins pins;
    std::shared_ptr<const git::Edits> edits;  // on top of the commit
    shell::Placeholders values;               // that are its own, not the benchmark's
    std::vector<std::string> variant_switches;
    bool is_named = true;              // by the user, rather than picked by a search
    bool may_time_out = false;         // and then counts as at least that slow
    std::optional<double> time_limit;  // without --timeout; a run that reaches it has failed
    Params programs;                   // kept copies, by the word that would start the original
    packages::SharedMix packages;      // that it runs with
    std::string lock_file;  // from the top; if set, the packages are written there for its build to install
    std::optional<Upstream> upstream;

    // Those of the repository whose commits are compared.
    [[nodiscard]] std::shared_ptr<const git::Edits>& innermost_edits() {
        return upstream ? upstream->edits : edits;
    }
};

// "commit 1a2b3c4d5e (the build 'make')", or just `what` where there is only one side.
std::string naming(std::string_view what, const Side& side);

// The commit's short id, and those of its pinned submodules.
std::string version_of(const Side& side);

// The same in full, for keys.
std::string full_version_of(const Side& side);

// The command or variant that the side runs.
std::string subject_of(const Side& side, const Planned& planned);

// Packages that must lie beside the scripts take a private checkout.
void run_with(packages::SharedMix mix, Side& side);

// One for each of the spec's sides.
std::vector<Side> sides_of(const settings::BenchmarkSpec& spec);

// The one command or variant that the side runs, or else the families.
std::string subjects_of(const Side& side, const settings::BenchmarkSpec& spec, const Plan& plan);

// The commit that holds just what the side does. Empty if there is none, as with uncommitted changes.
std::string commit_of(const Side& side);

// The same for the working tree around this folder.
std::string commit_in(const fs::path& folder);

SideLabel label_of(const Side& side, const settings::BenchmarkSpec& spec, std::string subjects);

// The side's commit and its submodules, or those upstream. None for the working tree.
std::vector<git::Part> parts_of(const Side& side);

// From A's files to B's. None unless A is a commit. Throws TransientFailure.
git::Changes changes_between(const Side& a, const Side& b);

// Of each patch that does not do the same to both.
std::vector<Note> notes_on_patches(const Side& a, const Side& b);

// The packages in which they differ. None unless both have some that can be solved.
std::vector<Difference> packages_between(const Side& a, const Side& b);

// None if the files cannot be read, which is no reason to lose a result.
std::vector<FileStat> diffstat_between(const Side& a, const Side& b);

}  // namespace regress::plan
