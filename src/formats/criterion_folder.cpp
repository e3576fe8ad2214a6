// target/criterion has a folder for each benchmark. In it, "new" is the last run, beside earlier ones.
#include <map>

#include "formats/read_results.hpp"
#include "formats/readers.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"

namespace regress::formats {
namespace {

JsonValue json_in(const fs::path& file) {
    const SourceText source(read_file(file, most_input_bytes), file);
    return JsonValue::parse(std::string(source.text()), file, advice_on_results);
}

void add_criterion_run(const fs::path& run, SuiteResults& suite) {
    const JsonValue estimates = json_in(run / "estimates.json");
    // The one that criterion prints. Slow benchmarks have no slope.
    const JsonValue estimate = estimates.at(estimates.has("slope") ? "slope" : "mean");
    const double time = estimate.at("point_estimate").measurement();
    Reported& benchmark = suite.another({json_in(run / "benchmark.json").at("full_id").text()});
    benchmark.add("wall", time, "ns");
    if (estimate.has("standard_error"))
        benchmark.state_error("wall", estimate.at("standard_error").measurement() / time);
}

}  // namespace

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
        add_criterion_run(its_runs.size() > 1 ? benchmark / "new" : *its_runs.begin(), suite);
    }
    return suite;
}

}  // namespace regress::formats
