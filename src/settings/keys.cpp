#include "settings/keys.hpp"

#include <algorithm>
#include <map>

#include "formats/read_results.hpp"
#include "results/document.hpp"

namespace regress {
namespace {

using Keys = std::vector<Key>;
using enum KeyKind;

// The key that is spelled as its option is, but for underscores.
Key like_option(const std::string& option, KeyKind kind, std::vector<std::string> choices = {}) {
    std::string name = option;
    std::ranges::replace(name, '-', '_');
    return {name, kind, option, std::move(choices)};
}

Key own_key(std::string name, KeyKind kind, std::string help, std::vector<std::string> choices = {}) {
    return {.name = std::move(name), .kind = kind, .choices = std::move(choices), .help = std::move(help)};
}

Keys operator+(Keys keys, const Keys& more) {
    keys.insert(keys.end(), more.begin(), more.end());
    return keys;
}

// These stand at the top as defaults, and in a benchmark.
Keys keys_of_a_benchmark() {
    return {like_option("name", text),
            like_option("run", texts),
            like_option("variant", texts),
            like_option("set", matrix),
            like_option("param", matrix),
            {"params", matrix, "param"},
            like_option("tag", choice, {"short", "long", "all"}),
            like_option("filter", pattern),
            like_option("device", texts),
            {"devices", texts, "device"},
            like_option("require-devices", flag),
            own_key("build", table, "The build: its command, or a table"),
            like_option("build-input", texts),
            like_option("artifact", texts),
            like_option("checkouts", count),
            like_option("build-timeout", duration),
            like_option("metric", texts),
            {"metrics", texts, "metric"},
            like_option("extract", pattern),
            like_option("read", choice, harness_names()),
            like_option("unit", text),
            like_option("better", choice, {"lower", "higher"}),
            like_option("warmup", count),
            like_option("prepare", texts),
            like_option("run-env", variables),
            like_option("folder", text),
            like_option("cpus", cpus),
            like_option("timeout", duration),
            like_option("threshold", share),
            like_option("margin", share),
            like_option("fast", flag)};
}

Keys keys_of_the_job() {
    return {like_option("env", variables),
            like_option("rev", texts),
            like_option("submodule", matrix),
            like_option("baseline", text),
            like_option("stored", flag),
            like_option("platform", text),
            like_option("a", texts),
            like_option("b", texts),
            like_option("at-once", flag),
            like_option("alpha", share),
            like_option("max-runs", count),
            like_option("max-time", duration),
            like_option("runs", count),
            like_option("strict", flag),
            like_option("cache-limit", size),
            like_option("format", choice, {format_names.begin(), format_names.end()}),
            like_option("output", text),
            like_option("report", texts),
            {"reports", texts, "report"},
            like_option("all", flag),
            like_option("history", text),
            like_option("no-history", flag),
            like_option("seed", count),
            own_key("benchmark", tables, "One thing to measure. Its keys win over those at the top"),
            own_key("thresholds", tables, "A threshold for some rows. The last one that matches wins"),
            own_key("waive", tables, "A result that regress ci accepts"),
            like_option("jobs", count),
            like_option("slurm", variables),
            own_key("executor", table, "Where builds and runs happen: local, slurm, or a table"),
            own_key("ci", table, "For regress ci"),
            own_key("bisect", table, "For regress bisect")};
}

// `work` is "build.", "run." or, for both, nothing.
Keys keys_for_slurm(const std::string& work) {
    const auto resource = [&](const std::string& name, KeyKind kind, std::string help) {
        return Key{name, kind, "slurm", {}, std::move(help), work + name};
    };
    Keys keys{resource("partition", text, "Slurm's partition"),
              resource("account", text, "The account to charge"),
              resource("constraint", text, "Features that a node must have"),
              resource("time", text, "A job's time limit, such as 2h or 2:00:00"),
              resource("gpus", plain, "On each node, such as 2 or a100:2. For builds only if set there"),
              resource("cpus", count, "For the command on each node"),
              resource("args", texts, "Further options of srun")};
    if (work != "build.") keys.push_back(resource("nodes", count, "For one run"));
    return keys;
}

Keys keys_that_choose_rows() {
    return {own_key("name", text, "A name, with * for any text. It covers the names below it too"),
            own_key("filter", pattern, "Instead of a name, a regular expression"),
            own_key("device", text, "Such as cuda or cuda:1"), own_key("metric", text, "Such as wall")};
}

std::map<std::string, Keys> all_keys() {
    return {
        {"", keys_of_a_benchmark() + keys_of_the_job()},
        {"benchmark", keys_of_a_benchmark() + Keys{{"env", variables, "run-env"}}},
        {"build",
         {{"command", texts, "build"},
          {"inputs", texts, "build-input"},
          {"artifacts", texts, "artifact"},
          {"timeout", duration, "build-timeout"},
          like_option("checkouts", count),
          like_option("env", variables)}},
        {"ci",
         {like_option("against", text),
          like_option("baseline", text),
          like_option("stored", flag),
          like_option("bisect", flag),
          like_option("margin", share),
          like_option("max-runs", count),
          like_option("max-time", duration),
          like_option("strict", flag),
          like_option("report", texts),
          {"reports", texts, "report"},
          own_key("inconclusive", choice, "Whether such a result passes (the default)", {"pass", "fail"})}},
        {"bisect",
         {like_option("good", text), like_option("bad", text), like_option("first-parent", flag),
          like_option("over", texts), like_option("switch", texts), like_option("skip", texts),
          like_option("fresh", flag), like_option("max-runs", count), like_option("max-time", duration),
          own_key("paths", texts, "Commits that touch these are the first suspects")}},
        {"executor", keys_for_slurm("") + Keys{{"kind", choice, "executor", {"slurm", "local"}},
                                               like_option("jobs", count),
                                               own_key("build", table, "For builds only"),
                                               own_key("run", table, "For runs only")}},
        {"executor.build", keys_for_slurm("build.")},
        {"executor.run", keys_for_slurm("run.")},
        {"thresholds", keys_that_choose_rows() + Keys{own_key("threshold", share, "For these rows")}},
        {"waive",
         keys_that_choose_rows() + Keys{own_key("reason", text, "Why it is accepted. Reports show it"),
                                        own_key("up_to", share, "The largest change that is accepted"),
                                        own_key("verdict", choice, "What is accepted (default: regressed)",
                                                {"regressed", "removed", "failed"})}}};
}

}  // namespace

const std::vector<Key>& keys_in(const std::string& table_name) {
    static const std::map<std::string, Keys> keys = all_keys();
    return keys.at(table_name);
}

std::string table_under(const std::string& parent, const Key& key) {
    return parent == "executor" ? parent + "." + key.name : key.name;
}

const std::vector<std::string>& table_names() {
    static const std::vector<std::string> names{
        "",      "benchmark", "build",          "ci",          "bisect", "thresholds",
        "waive", "executor",  "executor.build", "executor.run"};
    return names;
}

}  // namespace regress
