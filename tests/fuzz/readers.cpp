// For libFuzzer: any bytes must give results or a UsageError. scripts/fuzz builds and runs it.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "formats/read_results.hpp"
#include "results/matching.hpp"
#include "stats/unpaired_test.hpp"
#include "util/errors.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    using namespace regress;
    using namespace regress::formats;
    using namespace regress::stats;
    try {
        const SuiteResults suite = read_results({bytes, bytes + size}, "input");
        for (const Pairing& pairing : pair_up(suite, suite, {})) {
            const Row& row = pairing.row;
            if (row.verdict == Verdict::added || row.verdict == Verdict::removed) std::abort();
            if (!row.a || !row.b) continue;
            const Change change = unpaired_test(row.a->samples, row.b->samples, 0.05, 0.01).change;
            if (change == Change::up || change == Change::down) std::abort();
        }
    } catch (const UsageError&) {
        return 0;
    }
    return 0;
}
