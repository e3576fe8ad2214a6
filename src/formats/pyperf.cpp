#include "formats/readers.hpp"

namespace regress {

void read_pyperf(const JsonValue& json, Suite& suite) {
    for (const JsonValue& record : records_with(json, "benchmarks", "runs")) {
        // What all runs or all benchmarks share is moved up to their parent.
        const auto metadata = [&](std::string_view key) {
            const bool is_own = record.has("metadata") && record.at("metadata").has(key);
            const JsonValue& holder = is_own ? record : json;
            return holder.has("metadata") ? holder.at("metadata").text_at(key) : "";
        };
        if (metadata("name").empty()) record.reject("a benchmark with a name in its metadata");
        const std::string unit = metadata("unit");
        const bool is_time = unit.empty() || unit == "second";
        Reported& benchmark = suite.again({metadata("name")});
        // Calibration runs have warm-ups only.
        for (const JsonValue& run : record.at("runs").items()) {
            if (!run.has("values")) continue;
            for (const JsonValue& value : run.at("values").items())
                benchmark.add(is_time ? "wall" : "value", value.measurement(), is_time ? "s" : unit);
            if (run.has("metadata") && run.at("metadata").has("mem_max_rss"))
                benchmark.add("rss", run.at("metadata").at("mem_max_rss").measurement(), "B");
        }
        suite.machine = {{"cpu", metadata("cpu_model_name")},
                         {"cores", metadata("cpu_count")},
                         {"host", metadata("hostname")},
                         {"system", metadata("platform")},
                         {"python", metadata("python_version")}};
    }
}

}  // namespace regress
