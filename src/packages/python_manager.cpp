#include "packages/python_manager.hpp"

#include <fmt/core.h>

#include "packages/site_packages.hpp"
#include "shell/paths.hpp"
#include "shell/words.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/temporary_folder.hpp"

namespace regress::packages {
namespace {

bool is_copied(const Package& package) {
    return !package.record.empty();
}

}  // namespace

const PythonManager& python_manager(bool prefers_uv) {
    const bool takes_uv = is_on_path("uv") && (prefers_uv || !(is_on_path("pip") || is_on_path("pip3")));
    return dynamic_cast<const PythonManager&>(takes_uv ? uv() : pip());
}

std::string PythonManager::interpreter_of(const PackageSet& set) {
    return set.packages.at(interpreter_name).build;
}

std::vector<std::string> PythonManager::lines_for(const PackageSet& set) {
    std::vector<std::string> lines;
    for (const auto& [name, package] : set.packages) {
        if (name != interpreter_name && !is_copied(package)) lines.push_back(line_for(package));
    }
    return lines;
}

PackageSet PythonManager::solved(const Requirements& list, PackageSet like, bool with_dependencies) const {
    const TemporaryFolder scratch;
    write_cached_file(scratch.path() / "wanted.txt", requirements_text(list.sources, list.wanted));
    write_cached_file(scratch.path() / "constraints.txt", requirements_text({}, list.constraints));
    std::vector<std::string> options{scratch.path() / "wanted.txt"};
    if (!list.constraints.empty()) options.insert(options.end(), {"-c", scratch.path() / "constraints.txt"});
    if (!with_dependencies) options.emplace_back("--no-deps");
    like.sources = list.sources;
    for (const Package& package :
         list.wanted.empty() ? std::vector<Package>() : resolve(like, options, scratch.path()))
        like.packages.emplace(package.name, package);
    return like;
}

PackageSet PythonManager::solve_list(const Requirements& list, PackageSet like) const {
    try {
        return solved(list, like, true);
    } catch (const Refusal& refusal) {
        // pip says the same of an index that answers with an error.
        static const Regex unlisted(R"(the requirement ([\w.-]+).*\(from versions: none\))");
        if (const Regex::Groups found = unlisted.find(refusal.words); !found.empty())
            throw IndexDown(fmt::format(
                "pip could not reach its index, or that has no {} for this Python at all, so nothing is "
                "blamed; check both, then run the same command again",
                found[1]));
        if (!std::ranges::all_of(list.wanted,
                                 [](const std::string& line) { return pin_in(line).has_value(); }))
            throw;
        return solved(list, std::move(like), false);
    }
}

PackageSet PythonManager::solve(const PackageSet& pinned, const PackageSet& preferred) const {
    PackageSet others = preferred;
    std::erase_if(others.packages, [&](const auto& each) { return pinned.packages.contains(each.first); });
    PackageSet like = pinned;
    std::erase_if(like.packages,
                  [](const auto& each) { return each.first != interpreter_name && !is_copied(each.second); });
    return solved({pinned.sources, lines_for(pinned), lines_for(others)}, std::move(like), true);
}

void PythonManager::add(const PackageSet& set, const fs::path& folder) const {
    const TemporaryFolder scratch;
    const fs::path list = scratch.path() / "wanted.txt";
    if (const std::vector<std::string> lines = lines_for(set); !lines.empty()) {
        write_cached_file(list, requirements_text(set.sources, lines));
        std::vector<std::string> words = installer(folder);
        words.insert(words.end(), {"install", "--no-deps", "--no-compile", "-r", list});
        Environment variables = only_into_the_environment;
        variables.insert({{"UV_PYTHON", folder / "bin/python"}, {"VIRTUAL_ENV", folder}});
        ask(words, set.home, "install the packages", variables);
    }
    for (const auto& [name, package] : set.packages) {
        if (is_copied(package)) copy_distribution(package, folder);
    }
}

void PythonManager::install(const PackageSet& set, const fs::path& folder) const {
    make_environment(set, folder);
    add(set, folder);
    // Otherwise a build's `pip install` would find the user's pip, and install into their environment.
    const fs::path own_pip = folder / "bin/pip";
    if (fs::exists(own_pip)) return;
    std::vector<std::string> words = installer(folder);
    words.front() = process::find_program({words, set.home, inherited_environment()});
    const bool names_python = words.back() == folder / "bin/python";
    if (names_python) words.pop_back();
    write_cached_file(own_pip, fmt::format("#!/bin/sh\nexec {}{} \"$@\"\n", shell::command_line(words),
                                           names_python ? R"( "$VIRTUAL_ENV/bin/python")" : ""));
    fs::permissions(own_pip, fs::perms::owner_exec, fs::perm_options::add);
    fs::create_symlink("pip", folder / "bin/pip3");
}

PackageSet PythonManager::installed_in(const fs::path& folder) const {
    PackageSet set{this, fs::current_path()};
    for (const Package& package : distributions_in(folder)) set.add(package);
    set.add(interpreter_at(folder / "bin/python", folder));
    return set;
}

Package PythonManager::packed_in(const fs::path& folder, const Package& like) const {
    const std::set<fs::path> wheels = shell::paths_matching(folder, "*.whl");
    std::optional<Package> package =
        wheels.size() == 1 ? pin_in(fmt::format("{} @ file://{}", like.name, wheels.begin()->string()))
                           : std::nullopt;
    if (!package) throw TransientFailure(fmt::format("the sources of {} did not give one wheel", like.name));
    return *package;
}

Params PythonManager::lock_files(const PackageSet& set, const fs::path& lock, const FileReader& read) const {
    // With one hash, pip insists on all.
    const bool has_hashes = read(lock).value_or("").find("--hash") != std::string::npos;
    std::vector<std::string> lines;
    for (const auto& [name, package] : set.packages) {
        if (name == interpreter_name) continue;
        std::string& line = lines.emplace_back(line_for(package));
        for (const std::string& hash : has_hashes ? package.hashes : std::vector<std::string>())
            line += " --hash=" + hash;
    }
    append(lines, read_requirements(lock, read, set.home).projects);
    return {{lock, requirements_text(set.sources, lines)}};
}

// `uv run` would otherwise bring the project's own environment up to date, and use that.
Environment PythonManager::variables(const fs::path& folder) const {
    return {{"VIRTUAL_ENV", folder}, {"UV_PROJECT_ENVIRONMENT", folder}, {"UV_NO_SYNC", "1"},
            {"PYTHONHOME", ""},      {"PYTHONDONTWRITEBYTECODE", ""},    {"PYTHONNOUSERSITE", "1"}};
}

}  // namespace regress::packages
