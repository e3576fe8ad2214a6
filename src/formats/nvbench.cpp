// Since layout 1.0, states and summaries are lists. Before, they were objects, keyed by their names.
#include <algorithm>
#include <array>
#include <cmath>

#include "formats/readers.hpp"

namespace regress::formats {
namespace {

struct KnownSummary {
    std::string_view tag;
    std::string_view old_name;
    const char* metric;
    const char* unit;
};

// The first that a state has is its main metric.
constexpr std::array<KnownSummary, 7> known_summaries{{
    {"nv/cold/time/gpu/mean", "Average GPU Time (Cold)", "device", "s"},
    {"nv/batch/time/gpu/mean", "Average GPU Time (Batch)", "batch", "s"},
    {"nv/cpu_only/time/cpu/mean", "", "cpu", "s"},
    {"nv/cold/time/cpu/mean", "Average CPU Time (Cold)", "cpu", "s"},
    {"nv/cold/bw/item_rate", "Element Throughput", "items_per_second", "items/s"},
    {"nv/cold/bw/global/bytes_per_second", "Average Global Memory Throughput", "bytes_per_second", "B/s"},
    {"nv/cold/bw/global/utilization", "Percent Peak Global Memory Throughput", "utilization", "utilization"},
}};

std::vector<JsonValue> parts_of_either_layout(const JsonValue& parent, std::string_view key) {
    const auto found = parent.find(key);
    if (!found) return {};
    return found->is_list() ? found->items() : found->members();
}

std::optional<double> value_of_summary(const JsonValue& summary) {
    for (const JsonValue& datum : summary.has("data") ? summary.at("data").items() : summary.members()) {
        const bool is_value = datum.key() == "value" || datum.text_at("name") == "value";
        if (is_value && datum.text_at("type") != "string") return datum.at("value").measurement();
    }
    return std::nullopt;
}

std::string_view unit_for_hint(const JsonValue& summary) {
    const std::string hint = summary.has("hint") && summary.at("hint").is_object()
                                 ? summary.at("hint").text_at("value")
                                 : summary.text_at("hint");
    if (hint == "duration") return "s";
    if (hint == "bytes") return "B";
    if (hint == "byte_rate") return "B/s";
    return hint == "item_rate" ? "items/s" : "";
}

void add_summaries(const std::vector<JsonValue>& summaries, Reported& benchmark) {
    const auto name_of_summary = [](const JsonValue& summary) {
        return summary.has("tag") ? summary.text_at("tag") : std::string(summary.key());
    };
    for (const KnownSummary& known : known_summaries) {
        const auto found = std::ranges::find_if(summaries, [&](const JsonValue& summary) {
            return name_of_summary(summary) == known.tag || name_of_summary(summary) == known.old_name;
        });
        if (const auto value = found != summaries.end() ? value_of_summary(*found) : std::nullopt)
            benchmark.add(known.metric, *value, known.unit);
    }
    if (benchmark.columns.empty()) return;
    for (const JsonValue& summary : summaries) {
        if (const auto value = value_of_summary(summary))
            benchmark.add(name_of_summary(summary), *value, unit_for_hint(summary));
    }
    const Column* noise = benchmark.find("nv/cold/time/gpu/stdev/relative");
    const Column* count = benchmark.find("nv/cold/sample_size");
    if (noise != nullptr && count != nullptr && !noise->samples.empty() && !count->samples.empty())
        benchmark.state_error("device", noise->samples.back() / std::sqrt(count->samples.back()));
}

}  // namespace

void read_nvbench(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& record : records_with(json, "benchmarks", "states")) {
        for (const JsonValue& state : parts_of_either_layout(record, "states")) {
            const std::string axes = state.has("name") ? state.at("name").text() : std::string(state.key());
            Identity identity{record.at("name").text() + " " + axes};
            if (state.has("device")) identity.device = "cuda:" + state.text_at("device");
            Reported& benchmark = suite.another(identity);
            if (state.text_at("is_skipped") != "true")
                add_summaries(parts_of_either_layout(state, "summaries"), benchmark);
            // It calls a state that threw skipped too.
            if (const std::string reason = state.text_at("skip_reason");
                reason.starts_with("Unexpected error"))
                benchmark.error = "it failed: " + reason;
        }
    }
    for (const JsonValue& device : records_with(json, "devices", "name"))
        suite.machine["cuda:" + device.text_at("id")] = device.text_at("name");
}

}  // namespace regress::formats
