#include "formats/readers.hpp"

namespace regress::formats {
namespace {

void add_pyperf_run(const JsonValue& run, const std::string& unit, Reported& benchmark) {
    const bool is_time = unit.empty() || unit == "second";
    for (const JsonValue& value : run.at("values").items())
        benchmark.add(is_time ? "wall" : "value", value.measurement(), is_time ? "s" : unit);
    if (benchmark.columns.empty() || !run.has("metadata")) return;
    if (const auto memory = run.at("metadata").find("mem_max_rss"))
        benchmark.add("rss", memory->measurement(), "B");
}

}  // namespace

void read_pyperf(const JsonValue& json, SuiteResults& suite) {
    for (const JsonValue& record : records_with(json, "benchmarks", "runs")) {
        // What all benchmarks share is moved up to the file's own metadata.
        Params metadata = record.texts_at("metadata");
        metadata.merge(json.texts_at("metadata"));
        if (metadata["name"].empty()) record.reject("a benchmark with a name in its metadata");
        Reported& benchmark = suite.again({metadata["name"]});
        // Calibration runs have warm-ups only.
        for (const JsonValue& run : record.at("runs").items()) {
            if (run.has("values")) add_pyperf_run(run, metadata["unit"], benchmark);
        }
        suite.machine = {{"cpu", metadata["cpu_model_name"]},
                         {"cores", metadata["cpu_count"]},
                         {"host", metadata["hostname"]},
                         {"system", metadata["platform"]},
                         {"python", metadata["python_version"]}};
    }
}

}  // namespace regress::formats
