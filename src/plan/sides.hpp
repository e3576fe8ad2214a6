#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "git/checkout.hpp"
#include "git/repository.hpp"
#include "plan/plan.hpp"
#include "process/placeholders.hpp"
#include "results/report.hpp"
#include "settings/settings.hpp"

namespace regress {

// Where a benchmark's program comes from.
struct Side {
    std::string name;              // for errors; empty where there is only one side
    std::size_t index = 0;         // 0 for A, 1 for B: which value an option given twice has here
    std::optional<Commit> commit;  // absent for the working tree
    std::string revision;          // as the user named the commit
    bool is_private = false;       // in a checkout or copy of its own, not in the user's folder
    bool shares_build = false;     // with the other side
    Pins pins;
    Placeholders values;  // that are its own, not the benchmark's
    std::vector<std::string> variant_switches;
    bool is_named = true;                // by the user, rather than picked by a search
    bool may_time_out = false;           // and then counts as at least that slow
    const Settings* settings = nullptr;  // for building and running it, if not the benchmark's
    Params programs;                     // kept copies, by the word that would start the original
};

// "commit 1a2b3c4d5e (the build 'make')", or just `what` where there is only one side.
std::string naming(std::string_view what, const Side& side);

// The commit's short id, and those of its pinned submodules.
std::string version_of(const Side& side);

// The same in full, for keys.
std::string full_version_of(const Side& side);

// The command or variant that the side runs.
std::string subject_of(const Side& side, const Planned& planned);

// The value that an option given never, once or twice has for this side.
std::string value_for(const Side& side, const std::vector<std::string>& values);

// The repository around the user's folder. `option` is what needs it, for the error if there is none.
Repository open_repository(const Settings& settings, std::string_view option);

// Refuses an option that is given more often than there are sides.
void require_room_for(std::size_t sides, const Settings& settings);

Side only_side(const Settings& settings);
std::vector<Side> two_sides(const Settings& settings);

Side side_at(const Commit& commit, const std::string& revision);

// The one command or variant that the side runs, or else the families.
std::string subjects_of(const Side& side, const Settings& settings, const Plan& plan);

// The commit that holds just what the side does. Empty if there is none, as with uncommitted changes.
std::string commit_of(const Side& side, const Settings& settings);

SideLabel label_of(const Side& side, const Settings& settings, std::string subjects);

}  // namespace regress
