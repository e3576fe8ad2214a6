#include "workflows/job/same_output.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "util/ranges.hpp"

namespace regress::job {

namespace {

bool are_all_equal(const std::vector<std::size_t>& outputs) {
    return std::ranges::adjacent_find(outputs, std::not_equal_to()) == outputs.end();
}

}  // namespace

void check_outputs(const measure::Benchmark& benchmark, bool must_agree, std::span<Row> rows,
                   std::vector<std::string>& notes) {
    const std::vector<std::size_t>& a = benchmark.a.outputs;
    const std::vector<std::size_t>& b = benchmark.b.outputs;
    if (a.empty() || b.empty() || rows.empty()) return;
    const bool differ = !are_all_equal(b) || a.front() != b.front();
    const std::string title = title_of(rows.front().id);
    if (!must_agree) {
        if (differ && a.size() > 1 && b.size() > 1 && are_all_equal(a) && are_all_equal(b))
            notes.push_back(
                fmt::format("The output of '{}' differs between the sides, so they may not do the same work. "
                            "With --same-output that fails.",
                            title));
        return;
    }
    if (are_all_equal(a) && !differ) return;
    for (Row& row : rows) {
        if (row.verdict == Verdict::failed) continue;
        row.verdict = Verdict::failed;
        row.error = are_all_equal(a)
                        ? "side B printed another output than side A, which --same-output forbids"
                        : "side A's output varies from run to run, so --same-output cannot check it; print "
                          "only the answer, and what --extract takes";
    }
}

}  // namespace regress::job
