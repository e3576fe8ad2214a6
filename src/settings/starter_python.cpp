// Python, with asv, pytest-benchmark, pyperf or plain scripts, in the user's environment or in uv's.
#include <fmt/core.h>

#include "settings/starter_kinds.hpp"
#include "shell/words.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

bool uses_uv(const ProjectFiles& files) {
    return files.has("uv.lock");
}

bool has_compiled_modules(const ProjectFiles& files) {
    static const Regex tool(
        R"(mesonpy|scikit.build|maturin|ext_modules|ext-modules|rust_extensions|cythonize)");
    return tool.is_in(files.text_of("pyproject.toml") + files.text_of("setup.py"));
}

// What uv has to be told to install the lists of pyproject.toml that name one of these packages.
std::string uv_options_for(const std::string& project, const std::string& packages) {
    static const Regex entry(
        R"(^\[([\w.-]+)\]|^["']?([\w.-]+)["']?\s*=\s*\[((?:"[^"\n]*"|'[^'\n]*'|#.*|[^\]"'#])*)\])");
    const Regex wanted(fmt::format(R"(["'](?:{})[^\w-])", packages));
    std::string options;
    std::string_view table;
    for (const Regex::Groups& found : entry.find_all(project)) {
        if (!found[1].empty()) table = found[1];
        if (!wanted.is_in(found[3])) continue;
        if (table == "dependency-groups") options += fmt::format(" --group {}", found[2]);
        if (table == "project.optional-dependencies") options += fmt::format(" --extra {}", found[2]);
    }
    return options;
}

// Each side must import its own checkout, and not an installed copy.
Findings in_own_python(const ProjectFiles& files, std::vector<Suggestion> benchmarks) {
    const bool is_installed = uses_uv(files) || has_compiled_modules(files);
    for (Suggestion& each : benchmarks) {
        each.run.insert(0, uses_uv(files) ? ".venv/bin/python " : "python3 ");
        if (!is_installed ||
            (uses_uv(files) && files.text_of("pyproject.toml").find("[build-system]") == std::string::npos))
            each.env["PYTHONPATH"] = "src:.";
    }
    return {is_installed && !uses_uv(files) ? "python3 -m pip install --no-deps --no-build-isolation ." : "",
            std::move(benchmarks)};
}

// The project's own settings usually keep its benchmarks out of a plain pytest. Given as settings rather than
// as arguments, the folders may be absent from an older commit.
std::string pytest_discovery(const std::vector<fs::path>& tests) {
    std::set<std::string> folders;
    std::set<std::string> patterns;
    for (const fs::path& test : tests) {
        folders.insert(test.has_parent_path() ? test.parent_path() : ".");
        const std::string name = test.filename();
        if (!name.starts_with("test_") && !name.ends_with("_test.py"))
            patterns.insert(name.starts_with("bench") ? "bench*.py" : name);
    }
    const auto setting = [](const char* name, const std::string& value) {
        return fmt::format(" -o {}={}", name, shell::quote(value));
    };
    std::string options;
    if (!folders.contains("."))
        options += setting("testpaths", shell::command_line({folders.begin(), folders.end()}));
    if (!patterns.empty())
        options +=
            setting("python_files", "test_*.py *_test.py " + join({patterns.begin(), patterns.end()}, " "));
    return options;
}

}  // namespace

// uv installs the project too, and links its packages from a cache of its own.
Setup python_setup(const ProjectFiles& files) {
    if (!uses_uv(files)) return {};
    return {"uv sync --frozen" + uv_options_for(files.text_of("pyproject.toml"),
                                                "pytest|pytest[-_]benchmark|asv|asv[-_]runner|pyperf")};
}

Findings look_at_asv(const ProjectFiles& files) {
    static const Regex folder_key(
        R"x(^\s*\{?\s*(?:"[^"\n]*"\s*:[^\n]*?,\s*)?"benchmark_dir"\s*:\s*"([^"]+)")x");
    std::vector<Suggestion> benchmarks;
    for (const fs::path& config : files.named(Regex(R"(\Aasv\.conf\.jsonc?\z)"))) {
        const std::string named = first_captured(folder_key, files.text_of(config));
        const fs::path folder = (config.parent_path() / (named.empty() ? "benchmarks" : named) / "x")
                                    .lexically_normal()
                                    .parent_path();
        if (!files.has(folder / "__init__.py")) continue;
        benchmarks.push_back({.name = "asv",
                              .run = "-m regress_asv " + shell::quote(folder.native()),
                              .read = "asv",
                              .workload = folder,
                              .env = {short_harness_time}});
    }
    return in_own_python(files, std::move(benchmarks));
}

Findings look_at_pytest(const ProjectFiles& files) {
    const std::vector<fs::path> tests =
        files.matching(Regex(R"(\.py\z)"), Regex(R"(^\s*def test\w*\([^)]*\bbenchmark\b)"));
    if (tests.empty()) return in_own_python(files, {});
    return in_own_python(files, {{"pytest",
                                  "-m pytest -q -p no:cacheprovider --benchmark-only "
                                  "--benchmark-max-time=0.1 --benchmark-json={output}" +
                                      pytest_discovery(tests),
                                  "auto"}});
}

Findings look_at_python_scripts(const ProjectFiles& files) {
    static const Regex pyperf(R"(\bpyperf\.Runner\s*\()");
    static const Regex helper(R"((?i)\A(?:_|conftest|setup|util|common|plot|compare|report|gen))");
    std::vector<Suggestion> benchmarks;
    for (const fs::path& file :
         files.matching(Regex(R"(\.py\z)"), Regex(R"(^if __name__ *==|\bpyperf\.Runner\s*\()"))) {
        if (!is_named_like_a_benchmark(file.native()) || helper.is_in(file.filename().native())) continue;
        Suggestion each{fs::path(file).replace_extension(), shell::quote("./" + file.string())};
        if (pyperf.is_in(files.text_of(file))) {
            each.run += " --quiet --processes 1 --inherit-environ PYTHONPATH --output {output}";
            each.read = "pyperf";
        }
        benchmarks.push_back(std::move(each));
    }
    return in_own_python(files, std::move(benchmarks));
}

}  // namespace regress::settings
