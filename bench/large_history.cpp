// What a bisect costs in itself on a very large history with merges, beside `git bisect`.
//
//     large-history [COMMITS]
//
// The builds and runs do nothing but print the time, so the gaps between them are ours. A gap holds the
// decision, and before a build also the checkout. It exits with 1 if a target is missed.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>

#include "build/workspace.hpp"
#include "git/git.hpp"
#include "process/launch.hpp"
#include "process/lean_parent.hpp"
#include "results/units.hpp"
#include "shell/words.hpp"
#include "store/cache.hpp"
#include "tests/support/simulation.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"

namespace regress {

using namespace build;
using namespace git;
using namespace process;
using namespace search;
using namespace stats;
using namespace store;

namespace {

namespace fs = std::filesystem;

// For git fast-import. A commit costs 12 if it holds the culprit, and 10 otherwise.
std::string import_stream(const Graph& graph, Node culprit) {
    std::vector<bool> is_slow(graph.size());
    std::string stream;
    for (Node node = 0; node < graph.size(); ++node) {
        stream += fmt::format(
            "commit refs/heads/main\nmark :{}\ncommitter B <b@example.invalid> {} +0000\ndata "
            "<<END\n{}\nEND\n",
            node + 1, 1'600'000'000 + 600 * node, node);
        is_slow[node] = node == culprit;
        for (const Node parent : graph.parents(node)) {
            stream +=
                fmt::format("{} :{}\n", parent == graph.parents(node).front() ? "from" : "merge", parent + 1);
            is_slow[node] = is_slow[node] || is_slow[parent];
        }
        stream += fmt::format("M 100644 inline cost\ndata <<END\ncost {} at {}\nEND\n",
                              is_slow[node] ? 12 : 10, node);
    }
    return stream + "reset refs/tags/good\nfrom :1\n";
}

double seconds_since_1970() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

bool report(std::string_view what, double value, double target, std::string_view unit) {
    fmt::print("{:<28} {:>10}   target {:>8}   {}\n", what, format_value(value, unit),
               format_value(target, unit), value < target ? "met" : "MISSED");
    return value < target;
}

bool run(std::size_t commits) {
    Workspace workspace(cache_folder());
    const fs::path folder = workspace.new_folder();
    Environment environment = without_git_location(inherited_environment());
    environment["XDG_CACHE_HOME"] = folder / "cache";
    const auto shell = [&](const std::string& line, bool measure_memory = false) {
        return launch_or_fail({shell::words_for(line), folder, environment},
                              {.measure_memory = measure_memory}, line);
    };
    Random random(1);
    const Graph graph = simulation::merged_branches(commits / 8, random);
    const Node culprit = 8 * random.below(commits / 8) + 3;
    write_file(folder / "stream", import_stream(graph, culprit));
    shell("git init -q -b main && git fast-import --quiet < stream");

    const std::string stamp = R"(date +%s.%N >> "$REGRESS_ROOT/times")";
    const double start = seconds_since_1970();
    const Outcome ours =
        shell(shell::command_line({REGRESS_PROGRAM, "bisect", "--good", "good", "--build", stamp, "--run",
                                   stamp + "; cat cost", "--extract", "cost ([0-9]+)", "--format", "json",
                                   "--output", "result"}) +
                  "; [ $? = 1 ]",
              true);
    std::vector<double> gaps;
    double last = start;
    for (const std::string& line : split(trim(read_file(folder / "times")), '\n')) {
        const double now = parse_number(line).value_or(last);
        gaps.push_back(now - std::exchange(last, now));
    }
    const nlohmann::json result = nlohmann::json::parse(read_file(folder / "result"));
    const bool is_right = result.at("culprits").at(0).at("subject") == std::to_string(culprit);
    fmt::print("{} commits: {} culprit, {} builds, {} runs, {}\n", graph.size() - 1,
               is_right ? "the right" : "A WRONG", result.at("builds").dump(), result.at("runs").dump(),
               format_value(ours.wall, "s"));
    const std::vector<bool> met{
        is_right, report("until the first build", gaps.front(), 2, "s"),
        report("longest gap after that", std::ranges::max(std::span(gaps).subspan(1)), 0.1, "s"),
        report("peak memory", ours.peak_memory, 200e6, "B")};
    const Outcome theirs = shell("git bisect start --no-checkout main good", true);
    fmt::print("git bisect start takes {} and {}: {:.2f} times as long as our first build waits\n",
               format_value(theirs.wall, "s"), format_value(theirs.peak_memory, "B"),
               theirs.wall / gaps.front());
    return std::ranges::count(met, false) == 0;
}

}  // namespace
}  // namespace regress

int main(int argc, char** argv) try {
    using namespace regress;
    if (argc > 1 && argv[1] == lean_parent_word) return run_as_lean_parent(argv + 2);
    return run(argc > 1 ? parse_count(argv[1], "COMMITS", 8) : 100'000) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
