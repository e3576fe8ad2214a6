// The list of name, unit and value that github-action-benchmark takes.
#include "formats/readers.hpp"
#include "results/units.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

// Such as "± 3", "+/- 2%" or "stddev: 0.1". It does not say of what, so it is taken as a standard error.
double share_in_range(const std::string& range, double value) {
    static const Regex amount(R"(\A(?:±|\+/-|stddev:)? *([\d.,]+(?:[eE][+-]?\d+)?) *(%?)\z)");
    const Regex::Groups found = amount.find(range);
    return found.empty() ? 0 : parse_written_number(found[1]).value_or(0) / (found[2].empty() ? value : 100);
}

}  // namespace

void read_custom_json(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& record : records_with(json, "", "name")) {
        if (suite.benchmarks().empty() && !record.has("value") && !record.has("unit")) return;
        const auto value = record.find("value");
        Reported& benchmark = suite.again({record.at("name").text()});
        if (value) benchmark.add("value", value->measurement(), record.text_at("unit"));
        if (value)
            benchmark.state_error("value", share_in_range(record.text_at("range"), value->measurement()));
        if (!value) benchmark.error = "it has no value";
    }
}

}  // namespace regress::formats
