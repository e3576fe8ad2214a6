// The table that JMH prints at its end, and writes with -rf text.
#include "formats/readers.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// It writes no thousands marks, and the decimal mark of its locale.
double jmh_number(std::string_view text, const SourceText& source) {
    const std::optional<double> number =
        parse_written_number(text, text.find(',') != std::string_view::npos ? ',' : '.');
    return number ? *number : source.number(text);
}

// The name, and then the parameters. One of those may hold a space, but two part it from the next.
Identity jmh_identity(std::string_view cells, const std::vector<std::string>& params,
                      const SourceText& source) {
    static const Regex word(R"(\S+)");
    static const Regex phrase(R"(\S+(?: \S+)*)");
    std::vector<Regex::Groups> found = word.find_all(cells);
    if (found.size() != params.size() + 1) found = phrase.find_all(cells);
    if (found.size() != params.size() + 1) source.reject_line(cells);
    Identity identity{std::string(found.front()[0])};
    for (std::size_t at = 0; at < params.size(); ++at) {
        if (found[at + 1][0] != "N/A") identity.params[params[at]] = found[at + 1][0];
    }
    return identity;
}

// A log may have turned its ± and its ≈ into anything.
void add_jmh_row(const Regex::Groups& row, const std::vector<std::string>& params, const SourceText& source,
                 SuiteResults& suite) {
    static const Regex measured(
        R"(\A(?:\d+\s+)?(-?\d+[.,]\d+|NaN)\s+(?:[^\d\s]*\s*(\d+[.,]\d+|NaN)\s+)?([^\d\s]\S*)\z)");
    static const Regex rounded_away(R"(\A(?:\d+\s+)?[^\d\s]+ (?:0|10\S+)\s+(\S+)\z)");
    Identity identity = jmh_identity(row[1], params, source);
    identity.scope = row[2];
    const std::size_t colon = identity.name.find(':');
    const bool is_primary = colon == std::string::npos;
    std::string metric = identity.scope == "thrpt" ? "throughput" : "wall";
    if (!is_primary) {
        metric = jmh_metric(std::string_view(identity.name).substr(colon + 1));
        identity.name.resize(colon);
    }
    Reported& benchmark = suite.again(identity);
    const Regex::Groups values = measured.find(trim(row[3]));
    const Regex::Groups tiny = rounded_away.find(trim(row[3]));
    const bool has_whole_unit = !values.empty() && (values[3].ends_with("/op") || values[3].ends_with('s') ||
                                                    values[3].ends_with("/min"));
    if (!values.empty() && (has_whole_unit || !is_primary)) {
        const double score = jmh_number(values[1], source);
        benchmark.add(metric, score, values[3]);
        if (!values[2].empty())
            benchmark.state_error(metric,
                                  jmh_number(values[2], source) / standard_errors_in_jmh_error / score);
    } else if (!is_primary) {
        if (!tiny.empty()) benchmark.add(metric, 0, tiny[1]);
    } else if (!tiny.empty()) {
        benchmark.error =
            "its score is too small for JMH to print; choose another unit with -tu, or give the JSON";
    } else {
        source.reject_line(row[0]);
    }
}

// One that threw is simply absent from the table.
void note_jmh_failures(std::string_view text, SuiteResults& suite) {
    static const Regex event(R"(# Benchmark: (\S+)|<failure[>:]|<forked VM failed)");
    std::string_view begun;
    for (const Regex::Groups& found : event.find_all(text)) {
        if (!found[1].empty()) {
            begun = found[1];
        } else if (!begun.empty()) {
            suite.again({std::string(begun), "failed"}).error = "JMH says that it failed";
        }
    }
}

}  // namespace

void read_jmh_console(const SourceText& source, SuiteResults& suite) {
    static const Regex head(
        R"(^([^\n]*?)Benchmark((?:[ \t]+\([^)\s]+\))*)[ \t]+Mode[ \t]+(?:Cnt|Samples)[ \t]+(?:Score|Mean)[^\n]*Units)");
    static const Regex param(R"(\(([^)]+)\))");
    static const Regex row(R"(\A\s*(\S.*?)\s+(thrpt|avgt|sample|ss)\s+(\S.*))");
    const std::string_view text = source.text();
    if (text.find("Benchmark") == std::string_view::npos) return;
    for (const Regex::Groups& found : head.find_all(text)) {
        const std::vector<std::string> params = transformed(
            param.find_all(found[2]), [](const Regex::Groups& each) { return std::string(each[1]); });
        // Such as sbt's "[info]".
        const std::string_view margin = trim(found[1]);
        for (std::size_t end = text.find('\n', end_of(found[0], text)); end != std::string_view::npos;) {
            const std::size_t start = end + 1;
            end = text.find('\n', start);
            std::string_view line = trim(text.substr(start, end - start));
            if (line.starts_with(margin)) line.remove_prefix(margin.size());
            if (head.is_in(line)) break;
            if (const Regex::Groups cells = row.find(line); !cells.empty())
                add_jmh_row(cells, params, source, suite);
        }
    }
    note_jmh_failures(text, suite);
}

}  // namespace regress::formats
