// k6's summary: as it is printed, as --summary-export writes it, and as handleSummary gets it.
#include <fmt/core.h>

#include "formats/csv_table.hpp"
#include "formats/readers.hpp"
#include "formats/requests.hpp"
#include "results/direction.hpp"
#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

// Without the tags of a submetric, which say nothing of what is counted.
std::string untagged(const std::string& name) {
    return name.substr(0, name.find('{'));
}

bool counts_faults(const std::string& name) {
    static const Regex fault(
        R"((?:err(?:or)?s?|fail(?:s|ed|ures?)?|timeouts?|dropped|unsuccessful)(?:\z|_|rate|count))");
    return fault.is_in(snake_title(untagged(name)));
}

bool counts_successes(const std::string& name) {
    static const Regex success(R"(\Achecks\z|(?:\A|_)(?:succe\w+|ok|pass(?:es|ed)?)(?:\z|_))");
    return success.is_in(snake_title(untagged(name)));
}

// Each of its metrics is a benchmark. Those of one that is a trend are its statistics.
class K6Summary {
public:
    explicit K6Summary(SuiteResults& suite) : suite_(&suite) {}

    // The parts of a request are mostly microseconds, which vary by more than any threshold.
    void add_statistic(const std::string& name, std::string_view statistic, double value,
                       std::string_view unit) {
        static const Regex part(
            R"(\Ahttp_req_(?:blocked|connecting|tls_handshaking|sending|waiting|receiving)|expected_response:true)");
        static const Regex typical(R"(\A(?:avg|med|p\([\d.]+\))\z)");
        const Direction direction = direction_of({unit, name});
        if (direction.is_assumed) suite_->unjudged.add(note::not_judged("'" + name + "'"));
        const bool counts = !direction.is_assumed && !part.is_in(name) && typical.is_in(statistic);
        Reported& benchmark = suite_->again({name});
        benchmark.add(statistic, value, unit, {}, counts ? Judged::always : Judged::on_request);
        for (Column& column : benchmark.columns) {
            column.metric.better = direction.better;
            column.is_direction_assumed = direction.is_assumed;
        }
    }

    // A count of the user's own may be one of errors.
    void add_rate(const std::string& name, double for_each_second) {
        static const Regex work(R"(\A(?:http_reqs|iterations)(?:\{|\z))");
        static const Regex own(
            R"(\A(?:checks_total|dropped_iterations|(?:browser_)?data_(?:sent|received)|ws_|grpc_))");
        if (name == "iterations") iterations_ += for_each_second;
        if (name == "dropped_iterations") dropped_ += for_each_second;
        if (!work.is_in(name) && !own.is_in(name) && name == untagged(name)) {
            if (counts_faults(name)) {
                faults_ += for_each_second;
            } else {
                suite_->unjudged.add(note::not_judged("'" + name + "'"));
            }
        }
        suite_->again({name}).add("throughput", for_each_second,
                                  name.starts_with("http_reqs") ? "req/s" : "ops/s", {},
                                  work.is_in(name) ? Judged::always : Judged::on_request);
    }

    // k6 calls it a pass when http_req_failed is true.
    void add_share(const std::string& name, double matches, double all) {
        if (all == 0 || untagged(name) == "checks_failed") return;
        Reported& benchmark = suite_->again({name == "checks_succeeded" ? "checks" : name});
        if (counts_faults(name)) {
            add_share_of_errors(matches, all, benchmark);
            if (matches == all && !name.starts_with("http_req_failed"))
                benchmark.error = "it is 100%; if the script adds only failures to it, add the successes too";
        } else if (counts_successes(name)) {
            add_share_of_errors(all - matches, all, benchmark);
        } else {
            suite_->unjudged.add(note::not_judged("'" + name + "'"));
            benchmark.add("share", 100 * matches / all, "%", {}, Judged::on_request);
        }
    }

    // An iteration that throws is only logged, and counts as complete.
    void add_exceptions(double share_of_iterations) { faults_ += share_of_iterations * iterations_; }

    // k6 leaves a counter out while it is zero. As a benchmark of its own it would only be "added".
    void finish() {
        const double all = iterations_ + dropped_;
        if (all <= 0) return;
        Reported& benchmark = suite_->again({"iterations"});
        for (const auto& [metric, count] : {std::pair("dropped", dropped_), {"errors", faults_}}) {
            benchmark.add(metric, 100 * count / all, "%", {}, Judged::always);
            direct(metric, Better::lower, benchmark);
        }
    }

    // Apart from the metric's numbers, which can still be judged.
    void cross_threshold(const std::string& name) {
        suite_->again({name + " thresholds"}).error = "k6 says that one of them was crossed";
    }

private:
    SuiteResults* suite_;
    double iterations_ = 0;  // for each second, as are the next
    double dropped_ = 0;
    double faults_ = 0;  // in the script's own counters
};

// An export does not say what is a time, so there only k6's own metrics are known to be.
void add_k6_metric(const std::string& name, const JsonValue& metric, K6Summary& summary) {
    static const Regex own_time(
        R"(\A(?:(?:http|grpc)_req_\w+|(?:iteration|group|ws_session)_duration|ws_(?:connecting|ping))(?:\{|\z))");
    static const Regex statistic(R"(\A(?:avg|med|min|max|p\([\d.]+\))\z)");
    const JsonValue values = metric.has("values") ? metric.at("values") : metric;
    const auto number = [&](std::string_view key) { return values.at(key).measurement(); };
    if (values.has("passes")) {
        summary.add_share(name, number("passes"), number("passes") + number("fails"));
    } else if (values.has("matches")) {
        summary.add_share(name, number("matches"), number("total"));
    } else if (values.has("count") && values.has("rate")) {
        summary.add_rate(name, number("rate"));
    } else if (!values.has("value")) {
        const bool is_time = metric.text_at("contains") == "time" || own_time.is_in(name);
        for (const JsonValue& each : values.members()) {
            if (statistic.is_in(each.key()))
                summary.add_statistic(name, each.key(), each.measurement(), is_time ? "ms" : "");
        }
    }
    // In an export, true means that it was crossed.
    for (const JsonValue& threshold : metric.members_at("thresholds")) {
        if (threshold.text_at("ok") == "false" || metric.at("thresholds").text_at(threshold.key()) == "true")
            summary.cross_threshold(name);
    }
}

void add_printed_k6_metric(const std::string& name, std::string_view values, const SourceText& source,
                           K6Summary& summary) {
    static const Regex statistic(R"((avg|med|min|max|p\([\d.]+\))=(\S+))");
    static const Regex rate(R"(\A\d+\s+([\d.]+)/s)");
    static const Regex share(R"(\A[\d.]+%\s+(?:[^\d\s]+ (\d+)\s+[^\d\s]+ (\d+)|(\d+) out of (\d+)))");
    if (const Regex::Groups speed = rate.find(values); !speed.empty()) {
        summary.add_rate(name, source.number(speed[1]));
    } else if (const Regex::Groups counts = share.find(values); !counts.empty()) {
        const double matches = source.number(counts[counts[1].empty() ? 3 : 1]);
        summary.add_share(name, matches,
                          counts[1].empty() ? source.number(counts[4]) : matches + source.number(counts[2]));
    } else if (!statistic.match_start(values).empty()) {
        for (const Regex::Groups& found : statistic.find_all(values)) {
            const std::optional<double> time = parse_time(found[2]);
            summary.add_statistic(name, found[1], time ? *time : source.number(found[2]), time ? "s" : "");
        }
    }
}

// A scenario that broke off ends with a cross on its progress bar. The reason goes to standard error.
void add_k6_mishaps(const SourceText& source, K6Summary& summary, SuiteResults& suite) {
    static const Regex aborted(R"(test (?:run was )?aborted[^\n"]*|\S+ +✗ \[[^\]\n]*\])");
    static const Regex exception(R"((?:level=error|ERRO\[)[^\n]*source=stacktrace)");
    static const Regex iterations(R"(^[ \t]*(?:✓ |✗ )?iterations\.{2,}: +([1-9]\d*))");
    const std::string_view text = source.text();
    if (const Regex::Groups found = aborted.find(text); !found.empty())
        suite.again({"k6"}).error = fmt::format("it broke off, with '{}'", shorten(printable(found[0]), 80));
    if (const Regex::Groups found = iterations.find(text); !found.empty())
        summary.add_exceptions(static_cast<double>(exception.find_all(text).size()) /
                               source.number(found[1]));
}

}  // namespace

void read_k6_json(const JsonValue& json, SuiteResults& suite) {
    K6Summary summary(suite);
    if (json.has("root_group") || (json.has("metrics") && json.at("metrics").has("http_req_duration"))) {
        for (const JsonValue& metric : json.members_at("metrics"))
            add_k6_metric(std::string(metric.key()), metric, summary);
    } else if (json.has("metadata") && json.at("metadata").has("k6Version")) {
        // This layout has no rates, only counts.
        const JsonValue results = json.at("results");
        std::vector<JsonValue> metrics = results.items_at("metrics");
        if (results.has("checks")) append(metrics, results.at("checks").items_at("metrics"));
        for (const JsonValue& metric : metrics) {
            add_k6_metric(metric.at("name").text(), metric, summary);
            if (metric.text_at("type") == "counter")
                summary.add_rate(metric.at("name").text(),
                                 metric.at("values").at("count").measurement() /
                                     json.at("config").at("duration").measurement());
        }
    }
    summary.finish();
}

// Before version 1 a cross stands before a metric that crossed a threshold. Since then they are listed first.
void read_k6_text(const SourceText& source, SuiteResults& suite) {
    static const Regex any(R"((?:http_req_duration|iteration_duration)\.*: +(?:avg|med|min|max|p\())");
    static const Regex line(R"(^[ \t]*(?:(✗) |✓ )?(?:(\w+)|\{ ([^\n]*?) \})\.{2,}: +([^\n]*))");
    static const Regex crossed(R"(^[ \t]*(\w\S*)\n(?:[ \t]*✓ '[^\n]*\n)*[ \t]*✗ ')");
    // With --summary-mode full, the same metrics follow for each scenario and group.
    static const Regex section(R"(█ (?:(?:SCENARIO|GROUP): ([^\n]+)|TOTAL RESULTS))");
    const std::string_view text = source.text();
    if (!any.is_in(text)) return;
    K6Summary summary(suite);
    std::string parent;
    bool is_of_all = true;
    std::size_t from = 0;
    for (const Regex::Groups& found : line.find_all(text)) {
        for (const Regex::Groups& head : section.find_all(text.substr(from, start_of(found[0], text) - from)))
            is_of_all = head[1].empty();
        from = end_of(found[0], text);
        if (!is_of_all) continue;
        if (!found[2].empty()) parent = found[2];
        const std::string name = found[2].empty() ? fmt::format("{}{{{}}}", parent, found[3]) : parent;
        add_printed_k6_metric(name, found[4], source, summary);
        if (!found[1].empty()) summary.cross_threshold(name);
    }
    for (const Regex::Groups& found : crossed.find_all(text)) summary.cross_threshold(std::string(found[1]));
    add_k6_mishaps(source, summary, suite);
    summary.finish();
}

}  // namespace regress::formats
