// CMake, Meson and Bazel.
#include <fmt/core.h>

#include "settings/starter_kinds.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"

namespace regress::settings {
namespace {

// The declaration, and the text of each source that it names.
std::string with_sources(std::string_view declaration, const fs::path& folder, const ProjectFiles& files) {
    static const Regex source(R"(([\w.+-][\w./+-]*)\.(?:c|cc|cpp|cxx|cu|hip|o)\b)");
    std::string text(declaration);
    for (const std::string& stem : all_captured(source, declaration)) {
        for (const char* ending : {".c", ".cc", ".cpp", ".cxx", ".cu", ".hip"})
            text += "\n" + files.text_of((folder / (stem + ending)).lexically_normal());
    }
    return text;
}

bool links_google_benchmark(std::string_view declaration) {
    static const Regex library(
        R"(benchmark::benchmark|benchmark_main|-lbenchmark\b|benchmark/benchmark\.h|)"
        R"(google_?benchmark|(?i:target_link_libraries)\s*\(\s*\S+\s[^)]*\bbenchmark[\s)])");
    return library.is_in(declaration);
}

std::string cmake_build(const std::string& lists, const Regex& options_to_turn_on) {
    // With the folder given for each configuration, the programs land in one place whatever the project says.
    std::string build =
        R"(cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE="$PWD/build/bin")";
    for (const std::string& name : all_captured(options_to_turn_on, lists))
        build += fmt::format(" -D{}=ON", name);
    return build + R"x( && cmake --build build --parallel "$(nproc)")x";
}

std::string meson_build(const ProjectFiles& files, const Regex& options_to_turn_on) {
    static const Regex option(R"(^\s*option\s*\(\s*'([\w-]+)'[^)]*?\btype\s*:\s*'(boolean|feature)')");
    const std::string options = files.text_of("meson.options") + files.text_of("meson_options.txt");
    std::string build = "meson setup build --buildtype=release";
    for (const Regex::Groups& found : option.find_all(options)) {
        if (options_to_turn_on.is_in(found[1]))
            build += fmt::format(" -D{}={}", found[1], found[2] == "feature" ? "enabled" : "true");
    }
    return build + " && ninja -C build all";
}

}  // namespace

// A harness runs for as long as it likes, so timing its program would hide any slowdown.
Suggestion program_suggestion(std::string name, std::string run, std::string_view declaration,
                              const fs::path& folder, const ProjectFiles& files) {
    static const Regex other_harness(R"((?i)catch2|catch\.hpp|nvbench|nanobench)");
    const std::string text = with_sources(declaration, folder, files);
    if (links_google_benchmark(text))
        return {std::move(name), run + " --benchmark_format=json --benchmark_min_time=0.05", "auto"};
    return {std::move(name), std::move(run), other_harness.is_in(text) ? "auto" : ""};
}

Findings look_at_cmake(const ProjectFiles& files) {
    static const Regex program(R"((?i)^\s*add_executable\s*\(\s*([\w.+-]+)[\s)][^)]*)");
    static const Regex for_benchmarks(
        R"((?i)^\s*option\s*\(\s*(\w*(?:build|enable|with)_?bench(?:mark)?s?|\w*_bench(?:mark)?s?)\s)");
    static const Regex for_cuda(R"((?i)^\s*option\s*\(\s*((?:\w+_)?cuda)\s)");
    const std::vector<fs::path> list_files = files.named(Regex(R"(\ACMakeLists\.txt\z)"));
    std::string lists;
    for (const fs::path& file : list_files) lists += files.text_of(file) + "\n";
    Findings findings{.build = cmake_build(lists, for_benchmarks),
                      .gpu_build = cmake_build(lists, for_cuda),
                      .gpu_code = "build/**/*{}.o"};
    std::vector<std::string> targets;
    for (const fs::path& file : list_files) {
        const std::string text = files.text_of(file);
        for (const Regex::Groups& found : program.find_all(text)) {
            const std::string target(found[1]);
            const std::string links =
                first_captured(Regex(fmt::format(R"((?i)(target_link_libraries\s*\(\s*{}\s[^)]*\)))",
                                                 escape_in_pattern(target))),
                               lists);
            if (contains(targets, target) ||
                (!links_google_benchmark(links) && !is_named_like_a_benchmark(target)))
                continue;
            targets.push_back(target);
            findings.benchmarks.push_back(program_suggestion(target, shell::quote("build/bin/" + target),
                                                             fmt::format("{}\n{}", found[0], links),
                                                             file.parent_path(), files));
        }
    }
    if (!targets.empty()) findings.build += " --target " + shell::command_line(targets);
    return findings;
}

Findings look_at_meson(const ProjectFiles& files) {
    static const Regex program(R"(^[^#\n]*\bexecutable\s*\(\s*'([\w.+-]+)'(?:[^()]|\([^()]*\))*)");
    const Regex build_file(R"(\Ameson\.build\z)");
    Findings findings{.build = meson_build(files, Regex(R"(bench(?:mark)?s?\z)")),
                      .gpu_build = meson_build(files, Regex(R"(cuda\z)")),
                      .gpu_code = "build/**/*{}.o"};
    // Only Meson knows their arguments, variables and folders. It times each itself.
    if (!files.matching(build_file, Regex(R"(^\s*benchmark\s*\()")).empty()) {
        findings.build += " meson-benchmark-prereq";
        findings.advice =
            "Meson times each program as a whole, unless it prints a known harness's results. One that runs "
            "for a fixed time would show no slowdown.";
        findings.benchmarks = {{"meson",
                                "meson test -C build --benchmark --no-rebuild --print-errorlogs --logbase "
                                "regress >&2 && cat build/meson-logs/regress.json",
                                "meson"}};
        return findings;
    }
    for (const fs::path& file : files.named(build_file)) {
        const std::string text = files.text_of(file);
        for (const Regex::Groups& found : program.find_all(text)) {
            const fs::path target = file.parent_path() / found[1];
            if (!is_named_like_a_benchmark(found[1])) continue;
            findings.build += " " + shell::quote(target.native());
            findings.benchmarks.push_back(program_suggestion(target, shell::quote("build/" + target.string()),
                                                             found[0], file.parent_path(), files));
        }
    }
    return findings;
}

Findings look_at_bazel(const ProjectFiles& files) {
    static const Regex rule(R"(^(?:cc|py|java|rust|sh)_(?:binary|test)\s*\(((?:[^()]|\([^()]*\))*))");
    static const Regex name(R"(\bname\s*=\s*["']([\w.+-]+)["'])");
    // Its products would otherwise lie in the user's home, one folder for each checkout, and its server stay.
    const std::string build = "bazel --output_base={prefix}/bazel --max_idle_secs=1 build -c opt";
    Findings findings{.build = build};
    for (const fs::path& file : files.named(Regex(R"(\ABUILD(?:\.bazel)?\z)"))) {
        for (const std::string& declaration : all_captured(rule, files.text_of(file))) {
            const std::string target = first_captured(name, declaration);
            if (target.empty() ||
                (!is_named_like_a_benchmark(target) && !links_google_benchmark(declaration)))
                continue;
            const fs::path path = file.parent_path() / target;
            findings.build += " " + shell::quote(fmt::format("//{}:{}", file.parent_path().string(), target));
            findings.benchmarks.push_back(program_suggestion(path, shell::quote("bazel-bin/" + path.string()),
                                                             declaration, file.parent_path(), files));
        }
    }
    if (findings.benchmarks.empty()) findings.build += " //...";
    return findings;
}

}  // namespace regress::settings
