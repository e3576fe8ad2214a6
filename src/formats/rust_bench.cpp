// What `cargo bench` gives: the lines of its own harness, of criterion and of divan, and criterion's folder.
#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "formats/read_results.hpp"
#include "formats/readers.hpp"
#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// The last line of the text that is neither blank nor one of criterion's complaints.
std::string_view last_line_in(std::string_view text) {
    for (text = trim(text);; text = trim(text)) {
        const std::size_t start = text.rfind('\n') + 1;
        const std::size_t complaint = text.find("Criterion.rs ERROR", start);
        if (complaint == std::string_view::npos) return trim(text.substr(start));
        text = text.substr(0, complaint);
    }
}

// Cargo names each program that it starts, with a hash that changes from build to build.
void note_program(std::string_view text, std::string& program, SuiteResults& suite) {
    static const Regex running(R"(Running [^\n]*?([\w-]+)-[0-9a-f]{16})");
    for (const Regex::Groups& found : running.find_all(text)) {
        program = found[1];
        suite.start_run();
    }
}

// The parts are three numbers, each before its unit: an estimate between the ends of its 95% interval.
void add_estimate(std::string_view metric, std::span<const std::string_view> parts, const SourceText& source,
                  Reported& benchmark) {
    const double estimate = source.number(parts[2]);
    const auto share = [&](std::size_t at) {
        return source.number(parts[at]) * conversion(parts[at + 1], parts[3]).value_or(NAN) / estimate;
    };
    benchmark.add(metric, estimate, parts[3]);
    benchmark.state_interval(metric, share(0), share(4));
}

// If the text shows that a Rust benchmark program died: the benchmark that it had begun, or else the program,
// has failed.
void note_rust_crash(std::string_view text, SuiteResults& suite) {
    static const Regex crash(R"(thread 'main'(?: \(\d+\))? panicked|error: bench failed)");
    static const Regex begun(R"(Benchmarking ([^\n]+): (?:Warming up|Collecting)[^\n]*\s*\z)");
    const auto has_failed = [](const Reported& benchmark) { return !benchmark.error.empty(); };
    if (suite.benchmarks().empty() || std::ranges::any_of(suite.benchmarks(), has_failed)) return;
    const Regex::Groups found = crash.find(text);
    if (found.empty()) return;
    const Regex::Groups last = begun.find(text.substr(0, start_of(found[0], text)));
    suite.again({last.empty() ? "cargo bench" : std::string(last[1])}).error = "its program crashed";
}

// In characters, not bytes.
std::size_t width_of_tree(std::string_view text) {
    return std::ranges::count_if(
        text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; });
}

SourceText text_of_file(const fs::path& file) {
    return {read_file(file, most_input_bytes), file};
}

JsonValue json_in(const SourceText& source) {
    return JsonValue::parse(std::string(source.text()), source.file(), advice_on_results);
}

}  // namespace

void read_cargo(const SourceText& source, SuiteResults& suite) {
    static const Regex head(R"((?:^|\s)test\s+(\S[^\n]*?)\s+\.\.\.(?:\s|\z))");
    // What the benchmark or criterion prints may stand between the name and this.
    static const Regex outcome(R"(\A\s*(bench:|FAILED|ignored|ok)|(?:^|\s)(bench:)\s+\d|^(FAILED)$)");
    static const Regex result(R"(\s*()" + number_pattern +
                              R"()\s+(\S+)\s+\(\+/-\s+([\d,.]+)\)(?:\s+=\s+([\d,.]+)\s+(\S+))?)");
    const std::string_view text = source.text();
    if (text.find("bench:") == std::string_view::npos) return;
    std::string program;
    std::size_t from = 0;
    for (Regex::Groups found = head.find(text); !found.empty(); found = head.find(text, from)) {
        note_program(text.substr(from, start_of(found[0], text) - from), program, suite);
        from = end_of(found[0], text);
        const Regex::Groups next = head.find(text, from);
        const Regex::Groups ended =
            outcome.find(text.substr(from, next.empty() ? text.size() : start_of(next[0], text) - from));
        const std::string_view word = ended.empty() ? ""
                                                    : *std::ranges::max_element(std::span(ended).subspan(1),
                                                                                {}, &std::string_view::size);
        if (word != "bench:" && word != "FAILED") continue;
        from = end_of(word, text);
        // On one line, a summary such as "test result: ok" runs into the next name.
        const std::size_t inner = found[1].rfind(" test ");
        Reported& benchmark = suite.again(
            {std::string(inner == std::string_view::npos ? found[1] : found[1].substr(inner + 6)), program});
        if (word == "FAILED") {
            benchmark.error = "it failed";
            continue;
        }
        const Regex::Groups values = result.match_start(text.substr(from));
        if (values.empty()) source.reject_line(word);
        const char* metric = conversion(values[2], "s") ? "wall" : "value";
        benchmark.add(metric, source.number(values[1]), values[2]);
        // What follows +/- is the whole range of its samples, without the outliers.
        benchmark.state_interval(metric, 0, source.number(values[3]) / source.number(values[1]));
        if (!values[4].empty()) benchmark.add("throughput", source.number(values[4]), values[5]);
    }
    note_rust_crash(text, suite);
}

void read_criterion(const SourceText& source, SuiteResults& suite) {
    static const std::string amount = R"(\s*()" + number_pattern + R"()\s+([^\s\]%]+)\s*)";
    static const std::string range = R"(\[)" + amount + amount + amount + R"(\])";
    // A change against criterion's own baseline has signs and no units.
    static const Regex head(R"((?:^|\s)(time:)\s+\[\d)");
    static const Regex result(R"(time:\s+)" + range + R"((?:\s+thrpt:\s+)" + range + ")?");
    const std::string_view text = source.text();
    std::string program;
    std::size_t from = 0;
    for (Regex::Groups found = head.find(text); !found.empty(); found = head.find(text, from)) {
        const std::size_t start = start_of(found[1], text);
        const std::string_view before = text.substr(from, start - from);
        note_program(before, program, suite);
        const Regex::Groups values = result.match_start(text.substr(start));
        if (values.empty()) source.reject_line(found[1]);
        // A long name has a line of its own. Without lines, it can only be the last word.
        std::string_view name = last_line_in(before);
        if (from > 0 && before.find('\n') == std::string_view::npos) name = name.substr(name.rfind(' ') + 1);
        if (name.empty()) source.reject(found[1], std::string("this time has no name; ") + advice_on_results);
        Reported& benchmark = suite.again({std::string(name), program});
        add_estimate(conversion(values[4], "s") ? "wall" : "value", std::span(values).subspan(1), source,
                     benchmark);
        if (!values[7].empty()) add_estimate("throughput", std::span(values).subspan(7), source, benchmark);
        from = end_of(values[0], text);
    }
    note_rust_crash(text, suite);
}

// It prints a tree, and a benchmark's name is its path in that.
void read_divan(const SourceText& source, SuiteResults& suite) {
    static const Regex any_line(R"(^[^\n]+)");
    static const Regex titles(R"((\S+) +fastest +│ slowest +│ median)");
    static const Regex branch(R"(\A(.*?)(?:├|╰)─ (.*?)(?: +([\d.]+ (?:\S*s|[mhd])|\(ignored\)))? *(?:│|\z))");
    static const Regex statistics(R"( *([\d.]+) (\S+) *│ +([\d.]+) (\S+) *│ +([\d.]+) (\S+) *│)");
    // Under a benchmark stand its rates, and then what it allocated.
    static const Regex rate(R"(\A(?:│|\s)*[\d.]+ \S+(?:/s|Hz) *│[^/H]*\S+ *│ +([\d.]+) (\S+) *│)");
    if (source.text().find("│ slowest") == std::string_view::npos) return;
    std::string program;
    std::vector<std::pair<std::size_t, std::string>> path;  // with the depth of each part
    Reported* last = nullptr;
    for (const Regex::Groups& found : any_line.find_all(source.text())) {
        const std::string_view line = found[0];
        if (const Regex::Groups head = titles.find(line); !head.empty()) {
            program = head[1];
            path.clear();
            suite.start_run();
        }
        if (const Regex::Groups more = rate.find(line); !more.empty() && last != nullptr)
            std::exchange(last, nullptr)->add("throughput", source.number(more[1]), more[2]);
        const Regex::Groups node = program.empty() ? Regex::Groups() : branch.find(line);
        if (node.empty()) continue;
        last = nullptr;
        const std::size_t depth = width_of_tree(node[1]);
        std::erase_if(path, [&](const auto& part) { return part.first >= depth; });
        path.emplace_back(depth, (path.empty() ? "" : path.back().second + "/") + std::string(node[2]));
        if (node[3] == "(ignored)") continue;
        const Regex::Groups times = statistics.match_start(line.substr(end_of(node[0], line)));
        // A group has no times. A benchmark that panics has none either, and its line is not finished.
        const bool is_group = node[3].empty() && node[0].ends_with("│");
        if (is_group) continue;
        if (times.empty()) {
            if (source.text().find(" panicked at", start_of(line, source.text())) == std::string_view::npos)
                source.reject_line(line);
            suite.another({path.back().second, program}).error = "it panicked";
            continue;
        }
        last = &suite.another({path.back().second, program});
        last->add("wall", source.number(times[3]), times[4]);
        last->add("mean", source.number(times[5]), times[6]);
    }
    note_rust_crash(source.text(), suite);
}

void read_criterion_run(const SourceText& description, const SourceText& estimates, SuiteResults& suite) {
    const JsonValue all = json_in(estimates);
    // The one that criterion prints. Slow benchmarks have no slope.
    const JsonValue estimate = all.at(all.has("slope") ? "slope" : "mean");
    const double time = estimate.at("point_estimate").measurement();
    Reported& benchmark = suite.another({json_in(description).at("full_id").text()});
    benchmark.add("wall", time, "ns");
    if (estimate.has("standard_error"))
        benchmark.state_error("wall", estimate.at("standard_error").measurement() / time);
}

// target/criterion has a folder for each benchmark. In it, "new" is the last run, beside earlier ones.
SuiteResults read_criterion_folder(const std::set<fs::path>& files) {
    std::map<fs::path, std::set<fs::path>> runs;  // of each benchmark
    for (const fs::path& file : files) {
        const fs::path run = file.parent_path();
        if (file.filename() == "estimates.json" && fs::exists(run / "benchmark.json"))
            runs[run.parent_path()].insert(run);
    }
    SuiteResults suite;
    suite.harness = "criterion";
    for (const auto& [benchmark, its_runs] : runs) {
        if (its_runs.size() > 1 && !its_runs.contains(benchmark / "new"))
            throw UsageError("{}: it holds several of criterion's runs, and none is 'new'; give one of them",
                             benchmark.string());
        const fs::path run = its_runs.size() > 1 ? benchmark / "new" : *its_runs.begin();
        read_criterion_run(text_of_file(run / "benchmark.json"), text_of_file(run / "estimates.json"), suite);
    }
    return suite;
}

}  // namespace regress::formats
