#include "settings/starter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/json_document.hpp"
#include "shell/words.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

// The project's own files, not its dependencies' or builds'.
class ProjectFiles {
public:
    explicit ProjectFiles(fs::path folder) : folder_(std::move(folder)) {
        static const Regex foreign(
            R"(\A(?:\..*|_deps|node_modules|target|vendor|third.?party|3rdparty|extern(?:al)?|site-packages)\z)");
        constexpr std::size_t most_files = 100'000;
        std::error_code error;
        fs::recursive_directory_iterator entry(folder_, fs::directory_options::skip_permission_denied, error);
        for (; entry != fs::recursive_directory_iterator() && files_.size() < most_files;
             entry.increment(error)) {
            const auto holds = [&](const char* name) { return fs::exists(entry->path() / name, error); };
            if (!entry->is_directory(error)) {
                files_.insert(entry->path().lexically_relative(folder_));
            } else if (foreign.is_in(entry->path().filename().native()) || holds("CMakeCache.txt") ||
                       holds("pyvenv.cfg") || holds(".git")) {
                entry.disable_recursion_pending();
            }
        }
    }

    [[nodiscard]] bool has(const fs::path& file) const { return files_.contains(file); }

    [[nodiscard]] std::string text_of(const fs::path& file) const {
        constexpr std::uintmax_t most_bytes = 4'000'000;
        std::error_code error;
        return fs::file_size(folder_ / file, error) < most_bytes ? read_file(folder_ / file) : "";
    }

    // Those with such a name and such a text in them.
    [[nodiscard]] std::vector<fs::path> matching(const Regex& name, const Regex& text) const {
        std::vector<fs::path> found;
        for (const fs::path& file : files_) {
            if (name.is_in(file.filename().native()) && text.is_in(text_of(file))) found.push_back(file);
        }
        return found;
    }

private:
    fs::path folder_;
    std::set<fs::path> files_;
};

// A JSON string is a TOML one too.
std::string toml_text(const std::string& text) {
    return formats::Json(text).dump(-1, ' ', false, formats::Json::error_handler_t::replace);
}

struct Suggestion {
    std::string name;
    std::string run;
    std::string build;
    std::string more;  // further lines
};

constexpr const char* read_harness = "read = \"auto\"\n";

// The first group of each match.
std::vector<std::string> all_captured(const Regex& pattern, std::string_view text) {
    return transformed(pattern.find_all(text),
                       [](const Regex::Groups& found) { return std::string(found[1]); });
}

std::string cmake_build(const std::string& lists, const std::vector<std::string>& targets) {
    static const Regex option(
        R"((?i)^\s*option\s*\(\s*(\w*(?:build|enable|with)_?bench(?:mark)?s?|\w*_bench(?:mark)?s?)\s)");
    // With the folder given for each configuration, the programs land in one place whatever the project says.
    std::string build =
        R"(cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE="$PWD/build/bin")";
    for (const std::string& name : all_captured(option, lists)) build += fmt::format(" -D{}=ON", name);
    build += R"x( && cmake --build build --parallel "$(nproc)")x";
    return targets.empty() ? build : build + " --target " + shell::command_line(targets);
}

std::vector<Suggestion> for_cmake(const ProjectFiles& files, Starter& starter) {
    if (!files.has("CMakeLists.txt")) return {};
    starter.found.emplace_back("CMake");
    static const Regex program(R"((?i)^\s*add_executable\s*\(\s*([\w.+-]+)[\s)])");
    static const Regex like_a_benchmark("(?i)bench|perf");
    std::string lists;
    for (const fs::path& file : files.matching(Regex(R"(\ACMakeLists\.txt\z)"), Regex(".")))
        lists += files.text_of(file) + "\n";
    const auto links = [&](const std::string& target, const std::string& library) {
        return Regex(fmt::format(R"((?i)target_link_libraries\s*\(\s*{}\s[^)]*{})", escape_in_pattern(target),
                                 library))
            .is_in(lists);
    };
    const auto uses_google = [&](const std::string& target) {
        return links(target, R"(\bbenchmark(?:_main)?\b)");
    };
    const std::vector<std::string> programs = all_captured(program, lists);
    std::vector<std::string> targets = programs;
    std::erase_if(targets, [&](const std::string& target) {
        return !uses_google(target) && !like_a_benchmark.is_in(target);
    });
    if (targets.empty() && programs.size() == 1) targets = programs;

    const std::string build = cmake_build(lists, targets);
    if (targets.empty()) {
        starter.advice.emplace_back("No benchmark program was found in the CMake files; put yours in 'run'.");
        return {{"bench", "build/bin/bench", build}};
    }
    return transformed(std::set(targets.begin(), targets.end()), [&](const std::string& target) {
        Suggestion each{target, shell::quote("build/bin/" + target), build};
        if (uses_google(target)) each.run += " --benchmark_format=json --benchmark_min_time=0.05";
        if (uses_google(target) || links(target, "(?:catch2|nvbench)")) each.more = read_harness;
        return each;
    });
}

// Before 0.5, criterion takes whole seconds only.
std::string criterion_options(const ProjectFiles& files) {
    static const Regex old(
        R"((?:criterion\s*=\s*(?:\{[^}]*version\s*=\s*)?|criterion"?\]?\s*version\s*=\s*)["'][~^=]?0\.[1-4]\b)");
    const bool is_old = !files.matching(Regex(R"(\ACargo\.(?:toml|lock)\z)"), old).empty();
    return fmt::format(
        " -- --noplot --warm-up-time {} --measurement-time {} --sample-size 10 --nresamples 1001",
        is_old ? "1" : "0.2", is_old ? "1" : "0.5");
}

std::vector<Suggestion> for_cargo(const ProjectFiles& files, Starter& starter) {
    if (!files.has("Cargo.toml")) return {};
    starter.found.emplace_back("Cargo");
    const Regex manifest(R"(\ACargo\.toml\z)");
    std::string choice;
    std::string criterion;
    if (!files.matching(manifest, Regex(R"(\bcriterion\b)")).empty()) {
        // Named, since the library's own harness would refuse criterion's options.
        static const Regex bench(R"x(^\[\[bench\]\][^\[]*?\bname\s*=\s*"([^"]+)")x");
        for (const fs::path& file : files.matching(manifest, bench)) {
            for (const std::string& name : all_captured(bench, files.text_of(file)))
                choice += " --bench " + shell::quote(name);
        }
        if (!choice.empty()) criterion = criterion_options(files);
    } else if (files.matching(Regex(R"(\.rs\z)"), Regex(R"(#\[bench\])")).empty()) {
        starter.advice.emplace_back(
            "No #[bench] or criterion benchmark was found; add one, or put your program in 'run'.");
    }
    return {{"cargo", "cargo bench --workspace" + choice + criterion,
             "cargo bench --workspace --no-run" + choice, read_harness}};
}

std::vector<Suggestion> for_go(const ProjectFiles& files, Starter& starter) {
    if (!files.has("go.mod")) return {};
    starter.found.emplace_back("Go");
    std::set<std::string> packages;
    for (const fs::path& file : files.matching(Regex(R"(_test\.go\z)"), Regex("^func Benchmark")))
        packages.insert(file.parent_path());
    if (packages.empty()) {
        starter.advice.emplace_back("No func Benchmark… was found in a _test.go file; add one.");
        return {{"go", "go test -run='^$' -bench=. -benchtime=100ms ./...", "", read_harness}};
    }
    // Compiled beforehand, so that no run waits for the linker.
    std::vector<std::string> builds = transformed(packages, [](const std::string& package) {
        return shell::command_line(
            {"go", "test", "-c", "-o", fs::path(package) / "bench.test", "./" + package});
    });
    return transformed(packages, [&](const std::string& package) {
        return Suggestion{
            package.empty() ? "go" : package,
            "./bench.test -test.run='^$' -test.bench=. -test.benchtime=100ms", join(builds, " && "),
            read_harness + (package.empty() ? "" : fmt::format("folder = {}\n", toml_text(package)))};
    });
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
    if (!folders.empty() && !folders.contains("."))
        options += setting("testpaths", shell::command_line({folders.begin(), folders.end()}));
    if (!patterns.empty())
        options +=
            setting("python_files", "test_*.py *_test.py " + join({patterns.begin(), patterns.end()}, " "));
    return options;
}

std::vector<Suggestion> for_pytest(const ProjectFiles& files, Starter& starter) {
    const std::vector<fs::path> tests =
        files.matching(Regex(R"(\.py\z)"), Regex(R"(^\s*def test\w*\([^)]*\bbenchmark\b)"));
    const auto has = [&](const char* name) { return files.has(name); };
    if (tests.empty() && !has("pytest.ini") && !has("conftest.py") &&
        (!starter.found.empty() ||
         (!has("pyproject.toml") && !has("setup.py") && !has("setup.cfg") && !has("tox.ini") &&
          files.matching(Regex(R"(\Atest_.*\.py\z)"), Regex("def test")).empty())))
        return {};
    starter.found.emplace_back("pytest");
    if (tests.empty())
        starter.advice.emplace_back("No test takes pytest-benchmark's 'benchmark' fixture yet; add one.");
    std::string run =
        "python3 -m pytest -q -p no:cacheprovider --benchmark-only --benchmark-max-time=0.1 "
        "--benchmark-json={output}";
    run += pytest_discovery(tests);
    return {{"pytest", run, "",
             std::string(read_harness) + "# Each side imports its own checkout, not an installed copy.\nenv "
                                         "= { PYTHONPATH = \"src:.\" }\n"}};
}

std::string benchmarks_text(const std::vector<Suggestion>& suggestions) {
    const std::string& first = suggestions.front().build;
    const bool share_a_build =
        std::ranges::all_of(suggestions, [&](const Suggestion& each) { return each.build == first; });
    std::string text =
        share_a_build && !first.empty() ? fmt::format("[build]\ncommand = {}\n\n", toml_text(first)) : "";
    for (const Suggestion& each : suggestions) {
        text += fmt::format("[[benchmark]]\nname = {}\n", toml_text(each.name));
        if (!share_a_build && !each.build.empty()) text += fmt::format("build = {}\n", toml_text(each.build));
        text += fmt::format("run = {}\n{}\n", toml_text(each.run), each.more);
    }
    return text;
}

}  // namespace

Starter starter_for(const fs::path& folder, const std::string& against, std::size_t minutes) {
    const ProjectFiles files(folder);
    Starter starter;
    std::vector<Suggestion> suggestions;
    for (const auto suggest_for : {for_cmake, for_cargo, for_go, for_pytest}) {
        for (Suggestion& each : suggest_for(files, starter)) {
            while (contains(suggestions, each.name, &Suggestion::name)) each.name += "+";
            suggestions.push_back(std::move(each));
        }
    }
    if (suggestions.empty()) {
        starter.advice.emplace_back(
            "No CMake, Cargo, Go or pytest project was found; put your benchmark's command in 'run'.");
        suggestions.push_back({"bench", "./bench", files.has("Makefile") ? "make" : ""});
    }
    starter.text =
        "# Any option of regress can stand here, with _ for -. Those at the top serve every benchmark.\n"
        "threshold = \"2%\"   # the smallest change that matters\n" +
        fmt::format("max_time = \"{}m\"   # for measuring; builds do not count\n\n", minutes) +
        benchmarks_text(suggestions) + "[ci]\n" +
        (against.empty() ? "# against = \"origin/main\"\n"
                         : fmt::format("against = {}\n", toml_text(against))) +
        "bisect = true           # name the commit behind a regression\n"
        "inconclusive = \"pass\"   # or \"fail\"\n";
    return starter;
}

}  // namespace regress::settings
