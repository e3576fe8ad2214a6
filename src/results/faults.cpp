#include "results/faults.hpp"

#include "util/regex.hpp"

namespace regress::inline results {
namespace {

// A config's entry puts its name in front.
bool is_of_a_whole_test(const BenchmarkId& id) {
    static const Regex name(R"((?:\A|/)(?:http_req_failed|checks|k6)\z)");
    return name.is_in(id.subject);
}

}  // namespace

bool is_share_of_faults(const Metric& metric) {
    if (metric.unit != "%") return false;
    static const Regex name(R"((?i)\A(?:error|fail(?:ure|ed)?)s?(?:[-_ ]?rate)?[ (\[%)\]]*\z)");
    return name.is_in(metric.name);
}

bool is_count_of_successes(std::string_view benchmark, const Metric& metric) {
    return metric.name == "completed" && benchmark.ends_with("serving");
}

bool tells_of_all_faults(const BenchmarkId& id, const Metric& metric) {
    return is_share_of_faults(metric) && is_of_a_whole_test(id);
}

bool tells_of_all_faults(const Row& row) {
    return (row.verdict == Verdict::failed || is_share_of_faults(row.metric)) && is_of_a_whole_test(row.id);
}

std::string missing_faults_error(std::string_view next_step) {
    return "it is missing, so the script may have broken off before it; if it was taken out, " +
           std::string(next_step);
}

}  // namespace regress::inline results
