// JMeter's log of requests, as CSV or XML. Each label is a benchmark, and each request that succeeded a
// sample.
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <pugixml.hpp>

#include "formats/readers.hpp"
#include "formats/requests.hpp"
#include "formats/result_table.hpp"
#include "results/units.hpp"

namespace regress::formats {
namespace {

class RequestLog {
public:
    explicit RequestLog(SuiteResults& suite) : suite_(&suite) {}

    // Its times are in milliseconds.
    void add(const std::string& label, bool succeeded, double elapsed, std::optional<double> latency) {
        Reported& benchmark = suite_->again({label});
        Counts& counts = counts_[label];
        ++counts.all;
        counts.failed += succeeded ? 0 : 1;
        if (!succeeded) return;
        benchmark.add("elapsed", elapsed, "ms", {}, Judged::always);
        if (latency) benchmark.add("latency", *latency, "ms", {}, Judged::on_request);
    }

    void finish() {
        for (const auto& [label, counts] : counts_)
            add_share_of_errors(counts.failed, counts.all, suite_->again({label}));
    }

private:
    struct Counts {
        double all = 0;
        double failed = 0;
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
    CsvNumbers numbers(source, table.separator);
    table.for_each_row([&](const CsvRow& row) { numbers.learn_from(text_in(row, elapsed)); });
    table.for_each_row([&, column = *success](const CsvRow& row) {
        if (is_total(row)) return;
        if (row.size() < table.titles.size() || row[column.place()].text.empty())
            source.reject_line(row.front().written);
        const double time = numbers.value_of(row[elapsed]);
        if (!std::isfinite(time)) source.reject_line(row[elapsed].written);
        log.add(row[label].text, column.of(row) == Status::succeeded, time,
                latency != no_column ? numbers.find_value(row[latency]) : std::nullopt);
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
        log.add(sample.attribute("lb").value(), sample.attribute("s").as_bool(), *elapsed,
                parse_number(sample.attribute("lt").value()));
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
