#include "packages/package.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "git/digest.hpp"
#include "util/regex.hpp"

namespace regress::packages {

const Package* PackageSet::find(const std::string& name) const {
    const auto found = packages.find(name);
    return found != packages.end() ? &found->second : nullptr;
}

void PackageSet::take(const std::string& name, const PackageSet& from) {
    const std::string first_within = name + '/';
    const std::string after_those = name + static_cast<char>('/' + 1);
    packages.erase(name);
    packages.erase(packages.lower_bound(first_within), packages.lower_bound(after_those));
    if (const Package* package = from.find(name)) add(*package);
    packages.insert(from.packages.lower_bound(first_within), from.packages.lower_bound(after_those));
}

std::string PackageSet::digest() const {
    git::Digest digest;
    for (const auto& [name, package] : packages)
        digest.add(name).add(package.version).add(package.build).add(package.hashes);
    return digest.text();
}

std::string flavour_of(const Package& package) {
    static const Regex before_python(R"(\A((?:[a-z]\w*?_)?)(?:np\d+)?(?:py|cp)3\d)");
    const Regex::Groups found = before_python.find(package.build);
    return found.empty() ? "" : std::string(found[1]);
}

std::string python_of(const Package& package) {
    static const Regex tag(R"(\A\w*?(?:py|cp)(3\d\d?)(?:[h_t]\w*)?\z)");
    const Regex::Groups found = tag.find(package.build);
    return found.empty() || package.name == interpreter_name ? "" : std::string(found[1]);
}

bool are_same(const Package* a, const Package* b) {
    if (a == nullptr || b == nullptr) return a == b;
    return a->version == b->version &&
           (a->build == b->build || (python_of(*a) != python_of(*b) && flavour_of(*a) == flavour_of(*b)));
}

std::vector<std::string> differing(const PackageSet& a, const PackageSet& b) {
    std::vector<std::string> names;
    for (const auto& [name, package] : a.packages) {
        if (!package.follows && !are_same(&package, b.find(name))) names.push_back(name);
    }
    std::ranges::stable_partition(names, [&](const std::string& name) { return b.find(name) != nullptr; });
    for (const auto& [name, package] : b.packages) {
        if (!package.follows && a.find(name) == nullptr) names.push_back(name);
    }
    return names;
}

PackageChange change_of(const std::string& name, const PackageSet& a, const PackageSet& b) {
    const Package* before = a.find(name);
    const Package* after = b.find(name);
    const bool needs_builds = before != nullptr && after != nullptr && before->version == after->version;
    const auto text_of = [&](const Package* package) -> std::string {
        if (package == nullptr) return "";
        return needs_builds && !package->build.empty()
                   ? fmt::format("{} ({})", package->version, package->build)
                   : package->version;
    };
    return {name, text_of(before), text_of(after)};
}

std::string normal_name(std::string_view name) {
    static const Regex separators("[-_.]+");
    std::string normal(name);
    std::ranges::transform(normal, normal.begin(), [](unsigned char letter) { return std::tolower(letter); });
    separators.replace_all(normal, "-");
    return normal;
}

}  // namespace regress::packages
