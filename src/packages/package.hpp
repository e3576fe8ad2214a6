#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "results/report.hpp"
#include "util/fs.hpp"

namespace regress::packages {

class Manager;

inline constexpr const char* interpreter_name = "python";

struct Package {
    std::string name;     // as its manager spells it. One that lies within another is called OUTER/…/NAME
    std::string version;  // in a request, empty for any
    std::string build;   // tells two of one version apart: conda's build string, a URL, an interpreter's path
    std::string record;  // what else its manager needs to get these very files
    bool follows = false;             // it is chosen by others, and so is no suspect itself
    bool is_from_pip = false;         // in an environment of conda's
    std::set<std::string> modules;    // the names that it is imported by, once it is installed
    std::vector<std::string> hashes;  // of its archives, as far as the solver tells
};

struct PackageSet {
    const Manager* manager = nullptr;
    fs::path home;                     // where the manager looks for the project's settings
    std::vector<std::string> sources;  // the indexes or channels that its list names
    std::map<std::string, Package> packages;

    // Null if there is none.
    [[nodiscard]] const Package* find(const std::string& name) const;
    void add(const Package& package) { packages[package.name] = package; }

    // Gives this package, and those within it, the state that they have there.
    void take(const std::string& name, const PackageSet& from);

    // Equal for equal packages.
    [[nodiscard]] std::string digest() const;
};

// The part of conda's build string that says what kind of build it is, such as "cpu_mkl_".
std::string flavour_of(const Package& package);

// The Python that a build string was made for, such as "312". Empty if it suits any.
std::string python_of(const Package& package);

// A package that was only built again for another Python counts as the same. Either may be null.
bool are_same(const Package* a, const Package* b);

// The names of those that differ: the changed ones, then those that went or came.
std::vector<std::string> differing(const PackageSet& a, const PackageSet& b);

// Builds are named where the versions are equal.
PackageChange change_of(const std::string& name, const PackageSet& a, const PackageSet& b);

// Lower case, with one dash for each run of dashes, dots and underscores.
std::string normal_name(std::string_view name);

}  // namespace regress::packages
