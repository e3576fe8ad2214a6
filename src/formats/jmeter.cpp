// JMeter's log of requests, as CSV or XML. Each label is a benchmark, and each request that succeeded a
// sample.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <span>

#include "formats/dates.hpp"
#include "formats/readers.hpp"
#include "formats/requests.hpp"
#include "formats/result_table.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"
#include "util/printable.hpp"

namespace regress::formats {
namespace {

// Its times are in milliseconds.
struct LoggedRequest {
    std::string label;
    bool succeeded = false;
    std::string stamp;  // empty if the log has none
    double elapsed = 0;
    std::optional<double> latency;
};

// JMeter writes milliseconds since 1970, unless it was given a format for dates.
std::optional<double> milliseconds_at(const std::string& stamp) {
    static const Regex fraction(R"(:\d\d(\.\d+))");
    if (const std::optional<double> number = parse_number(stamp))
        return *number >= 1e9 && *number < 1e10 ? 1000 * *number : *number;  // converted to seconds
    std::optional<std::int64_t> seconds = moment_in(stamp, DateOrder::month_first);
    if (!seconds) seconds = moment_in(stamp, DateOrder::day_first);
    if (!seconds) return std::nullopt;
    const Regex::Groups found = fraction.find(stamp);
    return 1000 * (static_cast<double>(*seconds) + (found.empty() ? 0 : parse_number(found[1]).value_or(0)));
}

// The median of the samples does not see the slowest requests. Each of these is one number, with its error.
void add_mean_and_percentiles(const std::vector<double>& seconds, Reported& benchmark) {
    const auto count = static_cast<double>(seconds.size());
    const double mean = stats::mean(seconds);
    double squares = 0;
    for (const double each : seconds) squares += (each - mean) * (each - mean);
    benchmark.add("mean", mean, "s", {}, Judged::always);
    benchmark.state_error("mean", std::sqrt(squares / (count - 1) / count) / mean);
    // Too few requests lie above a high percentile to show its error, which is no less than a lower one's.
    double width = 0;
    for (const int percent : {90, 95, 99}) {
        const std::string metric = fmt::format("p{}", percent);
        const double share = percent / 100.0;
        const double margin = standard_errors_in_a_margin * std::sqrt(share * (1 - share) / count);
        const double value = stats::quantile(seconds, share);
        benchmark.add(metric, value, "s", {}, Judged::always);
        const double own = (stats::quantile(seconds, std::min(share + margin, 1.0)) -
                            stats::quantile(seconds, std::max(share - margin, 0.0))) /
                           value;
        width = share + margin > 1 ? std::max(width, own) : own;
        benchmark.state_interval(metric, 0, width);
    }
}

class RequestLog {
public:
    explicit RequestLog(SuiteResults& suite) : suite_(&suite) {}

    void add(const LoggedRequest& request) {
        Reported& benchmark = suite_->again({request.label});
        Counts& counts = counts_[request.label];
        ++counts.all;
        counts.failed += request.succeeded ? 0 : 1;
        if (const std::optional<double> start =
                request.stamp.empty() ? std::nullopt : milliseconds_at(request.stamp)) {
            counts.start = std::min(counts.start, *start);
            counts.end = std::max(counts.end, *start + request.elapsed);
        } else if (!request.stamp.empty()) {
            benchmark.withheld.try_emplace("throughput",
                                           fmt::format("its time stamp '{}' cannot be read; set "
                                                       "jmeter.save.saveservice.timestamp_format=ms",
                                                       shorten(printable(request.stamp), 40)));
        }
        if (!request.succeeded) return;
        benchmark.add("elapsed", request.elapsed, "ms", {}, Judged::always);
        if (request.latency) benchmark.add("latency", *request.latency, "ms", {}, Judged::on_request);
    }

    void finish() {
        for (const auto& [label, counts] : counts_) {
            Reported& benchmark = suite_->again({label});
            add_share_of_errors(counts.failed, counts.all, benchmark);
            const Column* elapsed = benchmark.find("elapsed");
            if (elapsed == nullptr || elapsed->samples.empty()) continue;
            const std::size_t of_the_log = benchmark.columns.size();
            // A copy, since adding a column moves the others.
            add_mean_and_percentiles(std::vector(elapsed->samples), benchmark);
            // As in JMeter's own reports: all requests, from the first one's start to the last one's end.
            if (counts.end >= counts.start || benchmark.withheld.contains("throughput"))
                benchmark.add("throughput", 1000 * counts.all / std::max(counts.end - counts.start, 1.0),
                              "req/s", {}, Judged::always);
            for (Column& column : std::span(benchmark.columns).subspan(of_the_log)) column.is_derived = true;
        }
    }

private:
    struct Counts {
        double all = 0;
        double failed = 0;
        double start = HUGE_VAL;
        double end = -HUGE_VAL;
    };

    SuiteResults* suite_;
    std::map<std::string, Counts> counts_;
};

void read_jmeter_csv(const SourceText& source, RequestLog& log) {
    const std::optional<TableStart> start = find_table(source.text());
    if (!start) return;
    const Table table = csv_table_at(source, *start);
    const CsvTitles titles(table.titles);
    static const Regex own_title(R"((?i)\A(?:time.?stamp|thread.?name)\z)");
    if (!titles.has({"elapsed", "label", "success"}) || column_like(table.titles, own_title) == no_column)
        return;
    const std::optional<StatusColumn> success = StatusColumn::at(titles["success"], table.titles, {});
    if (!success) return;
    const std::size_t label = titles["label"];
    const std::size_t elapsed = titles["elapsed"];
    const std::size_t latency = titles["latency"];
    static const Regex stamp_title(R"((?i)\Atime.?stamp\z)");
    const std::size_t stamp = column_like(table.titles, stamp_title);
    CsvNumbers numbers(source, table.separator);
    table.for_each_row([&](const CsvRow& row) { numbers.learn_from(text_in(row, elapsed)); });
    table.for_each_row([&, column = *success](const CsvRow& row) {
        if (is_total(row)) return;
        if (row.size() < table.titles.size() || row[column.place()].text.empty())
            source.reject_line(row.front().written);
        const double time = numbers.value_of(row[elapsed]);
        if (!std::isfinite(time)) source.reject_line(row[elapsed].written);
        log.add({row[label].text, column.of(row) == Status::succeeded, text_in(row, stamp), time,
                 latency != no_column ? numbers.find_value(row[latency]) : std::nullopt});
    });
}

// A sample within another is a part of it, such as a redirect.
void read_jmeter_xml(std::string_view text, const SourceText& source, RequestLog& log) {
    constexpr std::string_view closing = "</testResults>";
    if (const std::size_t end = text.find(closing); end != std::string_view::npos)
        text = text.substr(0, end + closing.size());
    pugi::xml_document tree;
    const pugi::xml_parse_result parsed =
        tree.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    const auto place = [&](std::ptrdiff_t offset) {
        return text.substr(std::min<std::size_t>(offset, text.size()));
    };
    if (parsed.status != pugi::status_ok)
        source.reject(place(parsed.offset),
                      fmt::format("not valid XML ({}); {}", parsed.description(), advice_on_results));
    for (const pugi::xml_node& sample : tree.document_element().children()) {
        if (sample.attribute("lb").empty()) continue;
        const std::optional<double> elapsed = parse_number(sample.attribute("t").value());
        if (!elapsed || sample.attribute("s").empty()) source.reject_line(place(sample.offset_debug()));
        log.add({sample.attribute("lb").value(), sample.attribute("s").as_bool(),
                 sample.attribute("ts").value(), *elapsed, parse_number(sample.attribute("lt").value())});
    }
}

}  // namespace

void read_jmeter(const SourceText& source, SuiteResults& suite) {
    RequestLog log(suite);
    if (const std::size_t xml = source.text().find("<testResults version="); xml != std::string_view::npos) {
        read_jmeter_xml(source.text().substr(xml), source, log);
    } else {
        read_jmeter_csv(source, log);
    }
    log.finish();
}

}  // namespace regress::formats
