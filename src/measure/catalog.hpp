// What a worker can time, as `regress worker catalog` lists it. Planning knows the variants only from this.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "results/row.hpp"
#include "util/errors.hpp"

namespace regress::measure {

struct Case {
    std::string name;
    bool is_short = false;
    std::size_t images = 0;       // in a call; with any, results are images a second
    bool has_background = false;  // which needs a core of its own
    bool uses_device = true;      // false where a call gives the device nothing to do
};

struct Variant {
    std::string name;
    std::string summary;
};

// What --set may choose.
struct Switch {
    std::string name;
    std::vector<std::string> values;
};

struct Choice {
    std::size_t variant = 0;  // its place in the family
    Params switches;

    bool operator==(const Choice&) const = default;
};

// Where a family can run.
enum class Reach : std::uint8_t { host, one_device, many_devices };

struct FamilyInfo {
    std::string name;
    std::string summary;
    Reach reach = Reach::one_device;
    std::vector<Variant> variants;  // the reference first
    std::vector<Case> cases;
    std::vector<Metric> counters;
    std::vector<Switch> switches;

    // "family/variant", then "+switch=value" for each switch that is set.
    [[nodiscard]] std::string full_name(const Choice& choice) const;

    // Throws OptionError unless the family has that switch, with that value.
    void require_switch(const std::string& key, const std::string& value, const Place& place) const;
};

struct Selection {
    const FamilyInfo* family;
    std::vector<Choice> choices;
    bool whole_family;
};

struct Catalog {
    std::vector<FamilyInfo> families;
    std::vector<std::string> back_ends;  // the CPU's first
    Params modules;                      // the file of each back end that has one

    // By a family's name, or by a full name. An unknown one is an OptionError that gives the nearest ones.
    [[nodiscard]] Selection select(const std::string& name, const Place& place) const;
};

// One line for each thing, with tabs between its fields. What follows a family's line belongs to that family.
std::string write_catalog(const Catalog& catalog);

// That of this program's own worker, which is asked once.
const Catalog& own_catalog();

}  // namespace regress::measure
