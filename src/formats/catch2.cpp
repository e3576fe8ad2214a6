#include <fmt/core.h>

#include <pugixml.hpp>

#include "formats/json_tape.hpp"
#include "formats/readers.hpp"
#include "results/units.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

struct TestPlace {
    std::string test_case;
    std::string scope;
    std::size_t depth = 0;
};

void read_xml_node(const pugi::xml_node& node, TestPlace place, std::string_view document,
                   const SourceText& source, SuiteResults& suite) {
    const auto reject = [&](const std::string& problem) {
        source.reject(document.substr(std::min<std::size_t>(node.offset_debug(), document.size())),
                      fmt::format("{}; {}", problem, advice_on_results));
    };
    if (++place.depth > JsonTape::deepest_nesting)
        reject(fmt::format("nested too deeply, over {} levels", JsonTape::deepest_nesting));
    const std::string_view kind = node.name();
    const std::string name = node.attribute("name").value();
    if (kind == "TestCase") place.scope = place.test_case = name;
    if (kind == "Section") place.scope += " " + name;
    if (kind != "BenchmarkResults") {
        for (const pugi::xml_node& child : node.children())
            read_xml_node(child, place, document, source, suite);
        return;
    }
    Reported& benchmark = suite.another({name, place.scope});
    benchmark.selector = place.test_case;
    if (const pugi::xml_node failed = node.child("failed"); !failed.empty()) {
        benchmark.error = fmt::format("it failed: {}", failed.attribute("message").value());
        return;
    }
    const auto mean = parse_written_number(node.child("mean").attribute("value").value());
    if (!mean) reject(fmt::format("'{}' has no number for its mean", name));
    benchmark.add("wall", mean.value_or(0), "ns");
    const auto share = [&](const char* bound) {
        return node.child("mean").attribute(bound).as_double() / mean.value_or(1);
    };
    benchmark.state_interval("wall", share("lowerBound"), share("upperBound"));
}

// A long name is wrapped in its column: at a space, after punctuation, or else with a hyphen.
std::string unwrapped(std::string_view lines) {
    std::string name;
    for (const std::string& each : split(trim(lines), '\n')) {
        if (name.ends_with('-')) {
            name.pop_back();
        } else if (!name.empty() && !name.ends_with('/')) {
            name += ' ';
        }
        name += trim(each);
    }
    return name;
}

// Reads the headings in the text between two results. Gives what follows them: the next name.
std::string_view after_headings(std::string_view text, TestPlace& place, bool& is_analysed,
                                SuiteResults& suite) {
    static const Regex heading(
        R"(-{40,}\s+(\S(?s:.*?))\s+-{40,}\s+\S[^\n]*?\s+\.{40,}|(={40,})|benchmark name\s+samples\s+iterations\s+(\w+)(?s:.*?)-{40,})");
    std::size_t from = 0;
    for (Regex::Groups found = heading.find(text); !found.empty(); found = heading.find(text, from)) {
        from = end_of(found[0], text);
        if (!found[1].empty()) {
            place.test_case = trim(found[1].substr(0, found[1].find('\n')));
            place.scope = unwrapped(found[1]);
        }
        if (!found[2].empty()) suite.start_run();
        if (!found[3].empty()) is_analysed = found[3] != "mean";
    }
    // A blank line parts it from whatever the test printed.
    static const Regex blank_line(R"(\n[ \t]*\n)");
    text = trim(text.substr(from));
    for (Regex::Groups blank = blank_line.find(text); !blank.empty(); blank = blank_line.find(text))
        text.remove_prefix(end_of(blank[0], text));
    return text;
}

}  // namespace

void read_catch2_xml(const SourceText& source, SuiteResults& suite) {
    static const Regex opening(R"(<(Catch2TestRun|Catch)[\s>])");
    const std::string_view text = source.text();
    std::size_t from = 0;
    for (Regex::Groups found = opening.find(text); !found.empty(); found = opening.find(text, from)) {
        const std::string closing = fmt::format("</{}>", found[1]);
        const std::size_t start = start_of(found[0], text);
        from = std::min(text.find(closing, start), text.size()) + closing.size();
        const std::string_view document = text.substr(start, from - start);
        pugi::xml_document tree;
        if (const auto parsed =
                tree.load_buffer(document.data(), document.size(), pugi::parse_default, pugi::encoding_utf8);
            !parsed) {
            source.reject(document.substr(std::min<std::size_t>(parsed.offset, document.size())),
                          fmt::format("not valid XML ({}); {}", parsed.description(), advice_on_results));
        }
        suite.start_run();
        read_xml_node(tree, {}, document, source, suite);
    }
}

void read_catch2_console(const SourceText& source, SuiteResults& suite) {
    static const Regex table(R"(benchmark name\s+samples\s+iterations)");
    // The time beside the name is that of the whole measuring. The mean is the next.
    static const std::string time = R"(\s+()" + number_pattern + R"() (ns|us|ms|s|m)\b)";
    static const std::string other_time = R"(\s+\S+ (?:ns|us|ms|s|m)\b)";
    // A long name may go on at the start of the two lines below.
    static const std::string more_name = R"((?:[ \t]*\n(\S[^\n]*?))??)";
    static const Regex result(R"(\s\d[\d,]*[ \t]+\d[\d,]*)" + time + "(?:" + more_name + time + time + time +
                              more_name + "(?:" + other_time + R"(){3})?|Benchmark failed \(([^\n]*)\))");
    // Its groups. A time has two: its number, and its unit.
    enum : std::uint8_t {
        first_time = 1,
        second_line = 3,
        mean = 4,
        low = 6,
        high = 8,
        third_line = 10,
        failure = 11
    };
    const std::string_view text = source.text();
    if (!table.is_in(text)) return;
    TestPlace place;
    bool is_analysed = true;
    std::size_t from = 0;
    for (Regex::Groups found = result.find(text); !found.empty(); found = result.find(text, from)) {
        const std::string_view name =
            after_headings(text.substr(from, start_of(found[0], text) - from), place, is_analysed, suite);
        // Without an analysis the mean stands beside the name, and the next line is another benchmark's.
        from = end_of(found[is_analysed || found[first_time].empty() ? 0 : first_time + 1], text);
        const std::string lines = is_analysed
                                      ? fmt::format("{}\n{}\n{}", name, found[second_line], found[third_line])
                                      : std::string(name);
        Reported& benchmark = suite.another({unwrapped(lines), place.scope});
        benchmark.selector = place.test_case;
        if (found[first_time].empty()) {
            benchmark.error = fmt::format("it failed: {}", found[failure]);
            continue;
        }
        if (is_analysed && found[mean].empty()) source.reject_line(found[first_time]);
        const auto seconds = [&](std::size_t group) {
            return source.number(found[group]) * seconds_in(found[group + 1]).value_or(1);
        };
        benchmark.add("wall", seconds(is_analysed ? mean : first_time), "s");
        if (is_analysed)
            benchmark.state_interval("wall", seconds(low) / seconds(mean), seconds(high) / seconds(mean));
    }
    const std::string_view rest = trim(text.substr(from));
    if (!rest.empty() && !text.ends_with('\n') && rest.find("====") == std::string_view::npos)
        source.reject_line(rest);
}

}  // namespace regress::formats
