#pragma once

#include <string>
#include <vector>

#include "process/executor.hpp"
#include "regress/variants/catalog.hpp"
#include "results/row.hpp"
#include "util/errors.hpp"

namespace regress::measure {

// What a worker can time, as `PROGRAM worker catalog` lists it. Planning knows the variants only from this.

using variants::Choice;
using variants::FamilyInfo;
using variants::Reach;
using Case = variants::CaseInfo;
using Switch = variants::SwitchInfo;

// As a variant's name, it stands for every family.
inline constexpr const char* all_families = "*";

struct Selection {
    const FamilyInfo* family;
    std::vector<Choice> choices;
    bool whole_family;
};

struct Catalog {
    std::vector<FamilyInfo> families;
    std::vector<variants::BackEndInfo> back_ends;  // the CPU's first
    bool lists_devices = false;  // as a user's program does; those of regress itself take a probe
    bool is_slow_to_start = false;

    // By a family's name, or by a full name. An unknown one is an OptionError that gives the nearest ones.
    [[nodiscard]] Selection select(const std::string& name, const Place& place) const;
    // The names, with those of all families in place of `all_families`.
    [[nodiscard]] std::vector<std::string> expanded(const std::vector<std::string>& names) const;
    // Empty if the back end has none.
    [[nodiscard]] std::string module_of(const std::string& back_end) const;
};

// Throws OptionError unless the family has that switch, with that value.
void require_switch(const FamilyInfo& family, const std::string& key, const std::string& value,
                    const Place& place);

// That of this program's own worker, which is asked once.
const Catalog& own_catalog();

// From what a worker printed. Lines of other kinds are passed over. Throws Failure for a line that will not
// do.
Catalog read_catalog(std::string_view output);

// Starts the program with the words for that. `name` is the subject of a Failure's sentence.
Catalog ask_for_catalog(process::Command program, const std::string& name, process::Slot& slot,
                        std::optional<double> timeout = {});

}  // namespace regress::measure
