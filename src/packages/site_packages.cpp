#include "packages/site_packages.hpp"

#include <fmt/core.h>

#include "formats/json_document.hpp"
#include "git/digest.hpp"
#include "packages/manager.hpp"
#include "shell/paths.hpp"
#include "shell/secrets.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::packages {
namespace {

// conda links python3.1 to python3.11.
fs::path site_packages_of(const fs::path& environment) {
    const std::set<fs::path> found = shell::paths_matching(environment, "lib/*/site-packages");
    return found.empty() ? fs::path() : fs::canonical(*found.rbegin());
}

std::string text_if_any(const fs::path& file) {
    return fs::is_regular_file(file) ? read_file(file) : "";
}

std::vector<std::string> files_recorded_in(const fs::path& info) {
    static const Regex row(R"x(^(?:"([^"\n]+)"|([^,\n]+)),)x");
    const std::string record = text_if_any(info / "RECORD");
    std::vector<std::string> files;
    for (const Regex::Groups& found : row.find_all(record))
        files.emplace_back(found[1].empty() ? found[2] : found[1]);
    return files;
}

void read_origin(const fs::path& info, Package& package) {
    const fs::path file = info / "direct_url.json";
    if (!fs::exists(file)) return;
    const auto origin = formats::JsonValue::parse(read_file(file), file, "install that package again");
    package.build = origin.text_at("url");
    shell::note_secrets_in(package.build);
    if (const auto from = origin.find("vcs_info")) {
        package.build =
            fmt::format("{}+{}@{}", from->text_at("vcs"), package.build, from->text_at("commit_id"));
    } else if (package.build.starts_with("file:")) {
        package.record = info;
        // Scripts and what the installer adds differ from one environment to the next.
        static const Regex of_the_place(R"(^(?:\.\./|.*\.pyc,|[^/\n]*\.dist-info/).*\n)");
        std::string hashes = text_if_any(info / "RECORD");
        of_the_place.replace_all(hashes, "");
        package.build += "#" + git::Digest().add(hashes).text();
    }
    if (package.record.empty() && origin.has("subdirectory"))
        package.build += "#subdirectory=" + origin.text_at("subdirectory");
}

}  // namespace

Package interpreter_at(const std::string& program, const fs::path& folder) {
    static const Regex answer(R"(^version (\S+) at (.+)$)");
    const std::string output = ask(
        {program, "-IBS", "-c",
         "import os, sys; print('version', sys.version.split()[0], 'at', os.path.realpath(sys.executable))"},
        folder, "tell its version");
    const Regex::Groups found = answer.find(output);
    if (found.empty()) throw UsageError("{} is no Python 3; put one first on PATH", program);
    return {interpreter_name, std::string(found[1]), std::string(found[2])};
}

std::string module_of(std::string_view path) {
    static const Regex top(R"(\A(\w+)(?:/|\.py\z|\.(?:[\w-]+\.)?so\z))");
    const Regex::Groups found = top.find(path);
    return found.empty() || found[1] == "__pycache__" ? "" : std::string(found[1]);
}

std::vector<Package> distributions_in(const fs::path& environment) {
    static const Regex name(R"(^Name: *(\S+))");
    static const Regex version(R"(^Version: *(\S+))");
    const fs::path site = site_packages_of(environment);
    std::vector<Package> all;
    for (const fs::path& info :
         site.empty() ? std::set<fs::path>() : shell::paths_matching(site, "*.dist-info")) {
        const std::string metadata = text_if_any(info / "METADATA");
        if (trim(text_if_any(info / "INSTALLER")) == "conda" || !name.is_in(metadata) ||
            !version.is_in(metadata))
            continue;
        Package& package = all.emplace_back(
            Package{normal_name(name.find(metadata)[1]), std::string(version.find(metadata)[1])});
        read_origin(info, package);
        for (const std::string& file : files_recorded_in(info)) package.modules.insert(module_of(file));
        package.modules.erase("");
    }
    return all;
}

void copy_distribution(const Package& package, const fs::path& environment) {
    const fs::path from = fs::path(package.record).parent_path();
    const std::string old_programs = (from / "../../../bin/").lexically_normal();
    const fs::path site = site_packages_of(environment);
    for (const std::string& name : files_recorded_in(package.record)) {
        const fs::path to = (site / name).lexically_normal();
        if (!lies_in(to, environment) || !fs::is_regular_file(from / name)) continue;
        fs::create_directories(to.parent_path());
        fs::remove(to);
        fs::copy_file(from / name, to);
        if (!lies_in(to, environment / "bin")) continue;
        std::string script = read_file(to);
        if (const std::size_t at = script.find(old_programs);
            script.starts_with("#!") && at != std::string::npos)
            write_cached_file(to, script.replace(at, old_programs.size(), environment / "bin/"));
    }
}

}  // namespace regress::packages
