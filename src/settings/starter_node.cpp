// Node, with tinybench, benchmark.js or vitest.
#include <fmt/core.h>

#include "formats/json_document.hpp"
#include "settings/starter_kinds.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

// One of the tables of a package.json, such as its scripts.
std::map<std::string, std::string> package_table(const ProjectFiles& files, const fs::path& folder,
                                                 const char* key) {
    const fs::path file = folder / "package.json";
    return formats::JsonValue::parse(files.text_of(file), file, "mend it, and run regress init again")
        .texts_at(key);
}

std::string dependency_version(const ProjectFiles& files, const fs::path& folder, const std::string& name) {
    auto all = package_table(files, folder, "devDependencies");
    all.merge(package_table(files, folder, "dependencies"));
    return all[name];
}

struct PackageManager {
    std::string name;
    std::string install;
};

PackageManager package_manager(const ProjectFiles& files, const fs::path& folder) {
    const auto has = [&](const char* name) { return files.has(folder / name); };
    if (has("pnpm-lock.yaml")) return {"pnpm", "pnpm install --frozen-lockfile"};
    if (has("yarn.lock"))
        return {"yarn", has(".yarnrc.yml") ? "yarn install --immutable" : "yarn install --frozen-lockfile"};
    if (has("bun.lock") || has("bun.lockb")) return {"bun", "bun install --frozen-lockfile"};
    if (has("package-lock.json") || has("npm-shrinkwrap.json")) return {"npm", "npm ci --no-audit --no-fund"};
    return {"npm", "npm install --no-audit --no-fund --no-package-lock"};
}

// Its own scripts run, or it links or patches with other files of the project.
bool install_needs_sources(const ProjectFiles& files, const fs::path& folder) {
    static const Regex sign(
        R"x("(?:(?:pre|post)?(?:install|prepare)|prepublish)"\s*:|"(?:file|link|portal|workspace):|patchedDependencies)x");
    return sign.is_in(files.text_of(folder / "package.json") +
                      files.text_of(folder / "pnpm-workspace.yaml")) ||
           files.has(folder / "binding.gyp") || files.has(folder / ".yarnrc.yml") ||
           files.has(folder / ".pnpmfile.cjs");
}

std::string node_build(const ProjectFiles& files) {
    return package_table(files, "", "scripts").contains("build")
               ? package_manager(files, "").name + " run build"
               : "";
}

// The scripts that import the library and start a suite.
std::vector<fs::path> scripts_with(const ProjectFiles& files, const std::string& library) {
    static const Regex starts(R"(\.run(?:Sync)?\s*\()");
    std::vector<fs::path> scripts = files.matching(
        Regex(R"(\.[cm]?[jt]s\z)"),
        Regex(fmt::format(R"((?:\bfrom\s*|\b(?:require|import)\s*\(\s*)["']{}["'])", library)));
    std::erase_if(scripts, [&](const fs::path& file) { return !starts.is_in(files.text_of(file)); });
    return scripts;
}

// As one of the package's own scripts starts the file, with its options. From the package's folder.
std::string command_for_script(const ProjectFiles& files, const fs::path& package, const fs::path& script) {
    const std::string path = package.empty() ? script : script.lexically_relative(package);
    const std::string run_tool = package_manager(files, "").name == "pnpm" ? "pnpm exec " : "npx --no -- ";
    for (const auto& [name, line] : package_table(files, package, "scripts")) {
        const auto words = shell::plain_words(line);
        if (!words || (!contains(*words, path) && !contains(*words, "./" + path))) continue;
        if (words->front() == "node") return line;
        if (words->front() == "tsx" || words->front() == "ts-node") return run_tool + line;
    }
    const bool needs_tsx =
        path.ends_with("ts") &&
        !(dependency_version(files, package, "tsx") + dependency_version(files, "", "tsx")).empty();
    return (needs_tsx ? "node --import tsx " : "node ") +
           shell::quote(path.starts_with('-') ? "./" + path : path);
}

// From 5 on, its benchmarks are tests, and are reported as such.
bool has_vitest_5(const ProjectFiles& files, const std::vector<fs::path>& benchmarks) {
    static const Regex major(R"(\A[~^>=v ]*(\d{1,4})\b)");
    static const Regex imports_bench(R"(\{[^}]*\bbench\b[^}]*\}\s*from\s*["']vitest["'])");
    const std::string version = first_captured(major, dependency_version(files, "", "vitest"));
    return version.empty() ? !imports_bench.is_in(files.text_of(benchmarks.front()))
                           : std::stoi(version) >= 5;
}

}  // namespace

Setup node_setup(const ProjectFiles& files) {
    Setup setup{package_manager(files, "").install};
    if (files.text_of("package.json").find("\"workspaces\"") != std::string::npos ||
        Regex("^packages:").is_in(files.text_of("pnpm-workspace.yaml")))
        return setup;
    // Benchmarks often have a package of their own, for the libraries that they compare with.
    std::set<fs::path> packages;
    for (const fs::path& script : scripts_with(files, "(?:tinybench|benchmark)"))
        packages.insert(files.folder_with("package.json", script));
    packages.erase("");
    for (const fs::path& package : packages)
        setup.command += fmt::format(" && (cd {} && {})", shell::quote("./" + package.string()),
                                     package_manager(files, package).install);
    packages.insert("");
    if (std::ranges::any_of(packages, std::bind_front(install_needs_sources, std::cref(files)))) return setup;
    for (const fs::path& package : packages) {
        for (const char* name :
             {"package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc", "pnpm-lock.yaml",
              "pnpm-workspace.yaml", "yarn.lock", ".yarnrc", "bun.lock", "bun.lockb", "bunfig.toml"}) {
            if (files.has(package / name)) setup.inputs.push_back(package / name);
        }
    }
    return setup;
}

Findings look_at_node(const ProjectFiles& files) {
    Findings findings{node_build(files)};
    for (const auto& [library, harness] :
         {std::pair("tinybench", "tinybench"), {"benchmark", "benchmarkjs"}}) {
        for (const fs::path& script : scripts_with(files, library)) {
            const fs::path package = files.folder_with("package.json", script);
            findings.benchmarks.push_back({.name = fs::path(script).replace_extension(),
                                           .run = command_for_script(files, package, script),
                                           .read = harness,
                                           .folder = package,
                                           .env = {short_harness_time}});
        }
    }
    return findings;
}

Findings look_at_vitest(const ProjectFiles& files) {
    const std::vector<fs::path> benchmarks = files.named(Regex(R"(\.bench(?:mark)?\.[cm]?[jt]sx?\z)"));
    if (benchmarks.empty()) return {node_build(files)};
    const std::string output =
        has_vitest_5(files, benchmarks) ? "--reporter json --outputFile" : "--outputJson";
    return {node_build(files),
            {{.name = "vitest",
              .run = fmt::format("node_modules/.bin/vitest bench --run --no-file-parallelism {} {{output}}",
                                 output),
              .read = "vitest",
              .workload = "*.bench*.*"}}};
}

}  // namespace regress::settings
