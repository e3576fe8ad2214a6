#include "packages/npm.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "formats/json_document.hpp"
#include "packages/manager.hpp"
#include "shell/paths.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"
#include "util/temporary_folder.hpp"

namespace regress::packages {
namespace {

// Its objects are maps, so a lock file of any size is read in time that grows with it.
using Tree = nlohmann::json;

constexpr std::string_view modules = "node_modules/";

Tree parse_tree(const std::string& text, const fs::path& file) {
    formats::JsonValue::parse(text, file, "let npm write it anew");  // for its errors, which name the line
    return Tree::parse(text, nullptr, false);
}

bool is_nested(const std::string& name) {
    return name.find(modules) != std::string::npos;
}

// An alias is installed under another name than it was published with.
std::string published_name(const Package& package) {
    const std::string own = is_nested(package.name)
                                ? package.name.substr(package.name.rfind(modules) + modules.size())
                                : package.name;
    return package.record.empty() ? own : Tree::parse(package.record).value("name", own);
}

// An entry whose version is not its package's is left over from another release.
bool has_entry(const Package& package) {
    return !package.record.empty() && Tree::parse(package.record).value("version", "0") == package.version;
}

std::string range_for(const Package& package) {
    if (!package.build.empty()) return package.build;
    const std::string version = package.version.empty() ? "*" : package.version;
    return published_name(package) == package.name
               ? version
               : fmt::format("npm:{}@{}", published_name(package), version);
}

// Every package at the top is a dependency, at its very version. One that was freed comes in only if needed.
Tree dependencies_for(const PackageSet& set) {
    Tree root{{"dependencies", Tree::object()}, {"optionalDependencies", Tree::object()}};
    for (const auto& [name, package] : set.packages) {
        if (is_nested(name) || package.follows) continue;
        const bool is_optional = has_entry(package) && Tree::parse(package.record).value("optional", false);
        root[is_optional ? "optionalDependencies" : "dependencies"][name] = range_for(package);
    }
    return root;
}

// With `takes_any`, npm finds nothing to correct, whatever overrides the project had.
Tree lock_for(const PackageSet& set, const Tree& root, bool takes_any) {
    Tree entries{{"", root}};
    for (const auto& [name, package] : set.packages) {
        if (!has_entry(package)) continue;
        Tree& entry = entries[std::string(modules) + name] = Tree::parse(package.record);
        for (const char* flag : {"dev", "devOptional", "peer"}) entry.erase(flag);
        for (const char* list : {"dependencies", "optionalDependencies", "peerDependencies"}) {
            if (!takes_any || !entry.contains(list)) continue;
            for (Tree& range : entry[list]) range = "*";
        }
    }
    return {{"lockfileVersion", 3}, {"requires", true}, {"packages", entries}};
}

// Whether its entry point is a product of its build, which a repository lacks or holds in a stale form.
bool needs_building(const Tree& manifest, const fs::path& folder) {
    static const Regex product(R"(\A(?:\./)?(?:dist|lib|build|out)/)");
    const std::string main = manifest.value("main", "index.js");
    const bool is_there = fs::exists(folder / main) || fs::exists(folder / (main + ".js"));
    return manifest.contains("scripts") &&
           (!is_there || (product.is_in(main) && manifest["scripts"].contains("build")));
}

class Npm : public Manager {
public:
    [[nodiscard]] std::string name() const override { return "npm"; }
    [[nodiscard]] fs::path programs() const override { return "node_modules/.bin"; }
    [[nodiscard]] fs::path part_of_checkout() const override { return "node_modules"; }
    [[nodiscard]] Environment variables(const fs::path& /*folder*/) const override { return {}; }

    [[nodiscard]] PackageSet solve(const PackageSet& pinned, const PackageSet& preferred) const override {
        PackageSet known = pinned;
        for (const auto& [name, package] : preferred.packages) {
            if (!is_nested(name) && known.find(name) == nullptr) known.take(name, preferred);
        }
        const TemporaryFolder scratch;
        write_project(known, dependencies_for(pinned), false, scratch.path());
        run({"install", "--package-lock-only", "--package-lock", "--ignore-scripts"}, pinned, scratch.path(),
            "solve the packages");
        PackageSet solved =
            read_npm_lock(read_file(scratch.path() / "package-lock.json"), "npm's lock file", pinned.home);
        // npm never fails on a range: it gives the package a copy of its own, at a version of its choosing.
        std::vector<std::string> at_fault;
        for (const auto& [name, package] : solved.packages) {
            const Package* shadowed = pinned.find(published_name(package));
            if (!is_nested(name) || package.follows || known.find(name) != nullptr || shadowed == nullptr ||
                shadowed->version.empty())
                continue;
            append(at_fault, std::array{name, shadowed->name, name.substr(0, name.find(modules) - 1)});
        }
        if (at_fault.empty()) return solved;
        throw Refusal(fmt::format("{} needs another version of {}", at_fault[2], at_fault[1]),
                      join(at_fault, " "));
    }

    [[nodiscard]] std::vector<std::string> versions(const PackageSet& context, const Package& from,
                                                    const Package& /*to*/) const override {
        static const Regex version(R"x(^\s*"(\d[^"]*)",?$)x");
        if (is_nested(from.name)) return {};  // only the package that holds it can choose one
        const TemporaryFolder scratch;
        const std::string output = run({"view", "--json", published_name(from), "versions"}, context,
                                       scratch.path(), "list the releases of " + from.name);
        return transformed(version.find_all(output),
                           [](const Regex::Groups& found) { return std::string(found[1]); });
    }

    void install(const PackageSet& set, const fs::path& folder) const override {
        write_project(set, dependencies_for(set), true, folder);
        const bool is_whole =
            std::ranges::all_of(set.packages, [](const auto& each) { return has_entry(each.second); });
        run({is_whole ? "ci" : "install", "--package-lock", "--include=optional"}, set, folder,
            "install the packages");
        fs::create_directories(folder / modules);
    }

    [[nodiscard]] PackageSet installed_in(const fs::path& folder) const override {
        const fs::path file = folder / modules / ".package-lock.json";
        return fs::exists(file) ? read_npm_lock(read_file(file), file, fs::current_path()) : PackageSet{this};
    }

    void pack(const PackageSet& context, const std::string& name, const fs::path& checkout,
              const fs::path& folder) const override {
        const std::string published = published_name(context.packages.at(name));
        for (const char* pattern :
             {"package.json", "*/package.json", "*/*/package.json", "*/*/*/package.json"}) {
            for (const fs::path& file : shell::paths_matching(checkout, pattern)) {
                Tree manifest = Tree::parse(read_file(file), nullptr, false);
                if (!manifest.is_object() || manifest.value("name", "") != published) continue;
                if (needs_building(manifest, file.parent_path())) {
                    run({"install", "--include=dev", "--legacy-peer-deps"}, context, file.parent_path(),
                        "prepare " + name);
                    run({"run", "build", "--if-present"}, context, file.parent_path(), "build " + name);
                }
                // Some versions of npm run `prepare` in spite of --ignore-scripts.
                if (manifest.contains("scripts")) manifest["scripts"].erase("prepare");
                write_cached_file(file, manifest.dump(2));
                run({"pack", "--ignore-scripts", "--pack-destination", folder}, context, file.parent_path(),
                    "pack " + name);
                return;
            }
        }
        throw TransientFailure(fmt::format("no package.json in its sources has the name {}", published));
    }

    [[nodiscard]] Package packed_in(const fs::path& folder, const Package& like) const override {
        const std::set<fs::path> archives = shell::paths_matching(folder, "*.tgz");
        if (archives.size() != 1)
            throw TransientFailure(fmt::format("the sources of {} did not give one archive", like.name));
        return {like.name, like.version, "file:" + archives.begin()->string()};
    }

    [[nodiscard]] Params lock_files(const PackageSet& set, const fs::path& lock,
                                    const FileReader& read) const override {
        const fs::path file = lock.parent_path() / "package.json";
        Tree manifest = parse_tree(read(file).value_or("{}"), file);
        for (const char* key : {"devDependencies", "peerDependencies", "overrides"}) manifest.erase(key);
        manifest.update(dependencies_for(set));
        Tree whole = lock_for(set, dependencies_for(set), true);
        if (!std::ranges::all_of(set.packages, [](const auto& each) { return has_entry(each.second); })) {
            const TemporaryFolder scratch;
            write_project(set, dependencies_for(set), true, scratch.path());
            run({"install", "--package-lock-only", "--package-lock", "--ignore-scripts"}, set, scratch.path(),
                "lock the packages");
            whole = Tree::parse(read_file(scratch.path() / "package-lock.json"));
            whole["packages"][""].erase("name");
            for (const auto& [name, package] : set.packages) {
                if (package.build.starts_with("file:"))
                    whole["packages"][std::string(modules) + name]["resolved"] = package.build;
            }
            whole.erase("name");
        }
        return {{file, manifest.dump(2)}, {lock, whole.dump(2)}};
    }

private:
    static void write_project(const PackageSet& set, const Tree& root, bool takes_any,
                              const fs::path& folder) {
        write_cached_file(folder / "package.json", root.dump(2));
        write_cached_file(folder / "package-lock.json", lock_for(set, root, takes_any).dump(2));
    }

    // The project's .npmrc is only lent, since it may hold a token.
    static std::string run(std::vector<std::string> words, const PackageSet& set, const fs::path& folder,
                           const std::string& task) {
        std::error_code has_its_own;
        if (fs::exists(set.home / ".npmrc"))
            fs::create_symlink(set.home / ".npmrc", folder / ".npmrc", has_its_own);
        words.insert(words.begin(),
                     {"npm", "--prefix", folder, "--no-audit", "--no-fund", "--no-update-notifier"});
        return ask(words, folder, task);
    }
};

}  // namespace

const Manager& npm() {
    static const Npm manager;
    return manager;
}

PackageSet read_npm_lock(const std::string& text, const fs::path& file, const fs::path& home) {
    static const Regex of_a_registry(R"(\A(?:https?://.*/-/[^/]*(?:/[^/]*)?\.tgz)?\z)");
    const Tree lock = parse_tree(text, file);
    if (!lock.is_object() || !lock.contains("packages") || !lock["packages"].is_object())
        throw FileError(
            "{}: it has no \"packages\"; give a package-lock.json, after 'npm install --package-lock-only "
            "--lockfile-version 3' if it is an old one",
            file.string());
    PackageSet set{&npm(), home};
    for (const auto& [path, entry] : lock["packages"].items()) {
        try {
            if (!path.starts_with(modules) || entry.value("link", false)) continue;
            Package package{path.substr(modules.size()), entry.value("version", "0"),
                            entry.value("resolved", "")};
            if (of_a_registry.is_in(package.build)) package.build.clear();
            Tree kept = entry;
            if (package.build.starts_with("file:"))
                kept["resolved"] = package.build =
                    "file:" +
                    (home / package.build.substr(package.build.find(':') + 1)).lexically_normal().string();
            package.record = kept.dump();
            package.hashes = {entry.value("integrity", "")};
            package.follows =
                entry.value("inBundle", false) ||
                (entry.value("optional", false) && (entry.contains("os") || entry.contains("cpu")));
            package.modules = {published_name(package), package.name};
            set.add(package);
        } catch (const Tree::exception&) {
            throw FileError("{}: the entry \"{}\" is not as npm writes it; let npm write the file anew",
                            file.string(), path);
        }
    }
    return set;
}

}  // namespace regress::packages
