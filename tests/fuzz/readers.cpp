// For libFuzzer: any bytes must give results or a UsageError. scripts/fuzz builds and runs it.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "formats/read_results.hpp"
#include "formats/readers.hpp"
#include "formats/series.hpp"
#include "results/matching.hpp"
#include "stats/unpaired_test.hpp"
#include "util/errors.hpp"

namespace {

using namespace regress;

void require_equal_to_itself(const SuiteResults& suite) {
    for (const Pairing& pairing : pair_up(suite, suite, {})) {
        const Row& row = pairing.row;
        if (row.verdict == Verdict::added || row.verdict == Verdict::removed) std::abort();
        if (!row.a || !row.b) continue;
        const Change change = stats::unpaired_test(row.a->samples, row.b->samples, 0.05, 0.01).change;
        if (change == Change::up || change == Change::down) std::abort();
    }
}

void as_result_file(const std::string& bytes) {
    require_equal_to_itself(formats::read_results(bytes, "input"));
}

// The two files have no keys in common, so one object serves as both.
void as_criterion_run(const std::string& bytes) {
    const formats::SourceText source(bytes, "input");
    SuiteResults suite;
    formats::read_criterion_run(source, source, suite);
    require_equal_to_itself(suite);
}

void as_history(const std::string& bytes) {
    const formats::SourceText source(bytes, "input");
    const auto text = formats::json_of_history(source.text());
    if (!text) {
        formats::read_series_csv(source, "input");
        return;
    }
    const formats::JsonValue json = formats::JsonValue::parse(*text, "input", "");
    formats::read_series_json(json, "input");
    formats::read_asv_points(json, {});
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    for (const auto read : {as_result_file, as_criterion_run, as_history}) {
        try {
            read({bytes, bytes + size});
        } catch (const UsageError&) {
            continue;
        }
    }
    return 0;
}
