#include "settings/starter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/json_document.hpp"
#include "settings/starter_kinds.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

// A JSON string is a TOML one too.
std::string toml_text(const std::string& text) {
    return formats::Json(text).dump(-1, ' ', false, formats::Json::error_handler_t::replace);
}

struct FoundKind {
    const ProjectKind* kind;
    Setup setup;
    Findings findings;

    // As the keys of a table. `key` is that of the command.
    [[nodiscard]] std::string build_keys(std::string_view key) const {
        const bool is_apart = !setup.inputs.empty();
        const std::string first = is_apart ? "" : setup.command;
        const std::string build =
            first + (first.empty() || findings.build.empty() ? "" : " && ") + findings.build;
        return (is_apart ? fmt::format("setup = {}\nsetup_input = [{}]\n", toml_text(setup.command),
                                       join(transformed(setup.inputs, toml_text), ", "))
                         : "") +
               (build.empty() ? "" : fmt::format("{} = {}\n", key, toml_text(build)));
    }
};

std::vector<FoundKind> kinds_in(const ProjectFiles& files) {
    std::vector<FoundKind> found;
    for (const ProjectKind& kind : project_kinds()) {
        if (kind.is_here(files))
            found.push_back({&kind, kind.setup != nullptr ? kind.setup(files) : Setup(), kind.look(files)});
    }
    return found;
}

// The first of each family that has benchmarks.
std::vector<FoundKind> those_with_benchmarks(const std::vector<FoundKind>& found) {
    std::vector<FoundKind> chosen;
    for (const FoundKind& each : found) {
        const auto is_a_rival = [&](const FoundKind& other) {
            return each.kind->family == any_family || each.kind->family == other.kind->family;
        };
        if (!each.findings.benchmarks.empty() && std::ranges::none_of(chosen, is_a_rival))
            chosen.push_back(each);
    }
    return chosen;
}

// Benchmarks that read the project's GPU code, with the first build that can make it.
std::optional<FoundKind> for_gpu_code(const ProjectFiles& files, const std::vector<FoundKind>& found,
                                      Starter& starter) {
    std::vector<std::string> endings{".cu", ".hip"};
    std::erase_if(endings, [&](const std::string& ending) {
        return files.named(Regex("\\" + ending + "\\z")).empty();
    });
    if (endings.empty()) return std::nullopt;
    const auto builder =
        std::ranges::find_if(found, [](const FoundKind& each) { return !each.findings.gpu_build.empty(); });
    if (builder == found.end()) {
        starter.advice.emplace_back(
            "To gate the GPU code without a GPU, add a [[benchmark]] whose 'kernels' names the files that "
            "the build makes of it.");
        return std::nullopt;
    }
    FoundKind gpu{builder->kind, builder->setup, {builder->findings.gpu_build}};
    for (const std::string& ending : endings) {
        const std::string code = fmt::format(fmt::runtime(builder->findings.gpu_code), ending);
        if (!contains(gpu.findings.benchmarks, code, &Suggestion::kernels))
            gpu.findings.benchmarks.push_back({.name = "kernels", .kernels = code});
    }
    return gpu;
}

std::string benchmark_text(const Suggestion& each, const std::string& build_keys) {
    std::string text = fmt::format("[[benchmark]]\nname = {}\n{}", toml_text(each.name), build_keys);
    for (const auto& [key, value] : {std::pair("run", &each.run),
                                     {"kernels", &each.kernels},
                                     {"read", &each.read},
                                     {"folder", &each.folder},
                                     {"workload", &each.workload}}) {
        if (!value->empty()) text += fmt::format("{} = {}\n", key, toml_text(*value));
    }
    const auto variable = [](const auto& pair) {
        return fmt::format("{} = {}", pair.first, toml_text(pair.second));
    };
    if (!each.env.empty())
        text += fmt::format("env = {{ {} }}\n", join(transformed(each.env, variable), ", "));
    return text + "\n";
}

std::string build_text(const std::string& keys) {
    return keys.empty() ? "" : fmt::format("[build]\n{}\n", keys);
}

std::string benchmarks_text(const std::vector<FoundKind>& chosen, Starter& starter) {
    const std::string first = chosen.front().build_keys("command");
    const bool share_a_build = std::ranges::all_of(
        chosen, [&](const FoundKind& each) { return each.build_keys("command") == first; });
    std::string text = build_text(share_a_build ? first : "");
    std::map<std::string, int> uses_of_name;
    std::vector<std::string> timed_whole;
    for (const FoundKind& kind : chosen) {
        if (!contains(starter.found, kind.kind->name)) starter.found.emplace_back(kind.kind->name);
        if (!kind.findings.advice.empty()) starter.advice.push_back(kind.findings.advice);
        for (Suggestion each : kind.findings.benchmarks) {
            if (const int uses = ++uses_of_name[each.name]; uses > 1) each.name += fmt::format("-{}", uses);
            if (each.read.empty() && each.kernels.empty()) timed_whole.push_back(each.name);
            if (!each.kernels.empty()) starter.of_kernels.insert(each.name);
            text += benchmark_text(each, share_a_build ? "" : kind.build_keys("build"));
        }
    }
    if (!timed_whole.empty())
        starter.advice.push_back(
            fmt::format("Timed as a whole: {}. Add any arguments or input. A program that runs for a fixed "
                        "time needs 'extract'.",
                        join(timed_whole, ", ")));
    return text;
}

// With no benchmark, so that no gate can pass on it.
std::string build_alone_text(const std::vector<FoundKind>& found, Starter& starter) {
    const std::string example = "# [[benchmark]]\n# name = \"bench\"\n# run = \"./bench\"\n\n";
    if (found.empty()) {
        starter.advice.push_back(fmt::format(
            "No build and no benchmark was found; put your commands in the config. The kinds of project "
            "known are {}.",
            join(transformed(project_kinds(), [](const ProjectKind& kind) { return std::string(kind.name); }),
                 ", ")));
        return "# [build]\n# command = \"./build.sh\"\n\n" + example;
    }
    const FoundKind& first = found.front();
    starter.found.emplace_back(first.kind->name);
    starter.advice.push_back(fmt::format(
        "{} benchmark was found. {}, or put your own command in 'run'.",
        first.build_keys("command").empty() ? "No" : "It has a build, but no", first.kind->if_none));
    for (const FoundKind& each : found) {
        if (!each.findings.advice.empty()) starter.advice.push_back(each.findings.advice);
    }
    return build_text(first.build_keys("command")) + example;
}

}  // namespace

Starter starter_for(const fs::path& folder, const StarterChoices& choices) {
    const ProjectFiles files(folder);
    Starter starter;
    const std::vector<FoundKind> found = kinds_in(files);
    std::vector<FoundKind> chosen = those_with_benchmarks(found);
    std::string offered;
    if (const auto gpu = for_gpu_code(files, found, starter); gpu && choices.gates_kernels) {
        starter.advice.emplace_back(
            "The benchmark 'kernels' reads spills and occupancy from the GPU code. It needs the compiler, "
            "but no GPU.");
        if (chosen.empty())
            starter.advice.push_back(fmt::format(
                "No benchmark to time was found. {}, or put your own command in 'run'.", gpu->kind->if_none));
        chosen.push_back(*gpu);
    } else if (gpu) {
        offered =
            indent(trim(benchmark_text(gpu->findings.benchmarks.front(), gpu->build_keys("build"))), "# ") +
            "\n";
    }
    starter.has_benchmarks = !chosen.empty();
    starter.text =
        "# Any option of regress can stand here, with _ for -. Those at the top serve every benchmark.\n"
        "threshold = \"2%\"   # the smallest change that matters\n" +
        fmt::format("max_time = \"{}m\"   # for measuring; builds do not count\n\n", choices.minutes) +
        (chosen.empty() ? build_alone_text(found, starter) : benchmarks_text(chosen, starter)) + offered +
        "[ci]\n" +
        (choices.against.empty() ? "# against = \"origin/main\"\n"
                                 : fmt::format("against = {}\n", toml_text(choices.against))) +
        "bisect = true           # name the commit behind a regression\n"
        "inconclusive = \"pass\"   # or \"fail\"\n";
    return starter;
}

}  // namespace regress::settings
