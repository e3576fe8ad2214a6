// One benchmark, one metric: what was measured and what it means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/explanation.hpp"
#include "results/interval.hpp"

namespace regress::inline results {

// In order of precedence: a report's verdict is the first that any of its rows has.
enum class Verdict : std::uint8_t { regressed, failed, inconclusive, improved, unchanged, added, removed };

enum class Evidence : std::uint8_t { paired, unpaired, single };

enum class Better : std::uint8_t { lower, higher };

// Where B's values lie against A's, before anyone asks which way is better.
enum class Change : std::uint8_t { unknown, none, up, down };

std::string_view name_of(Verdict verdict);
std::string_view name_of(Evidence evidence);
std::string_view name_of(Better better);

std::optional<Verdict> verdict_named(std::string_view name);
std::optional<Better> better_named(std::string_view name);

Verdict verdict_for(Change change, Better better);

struct Metric {
    std::string name;
    std::string unit;
    Better better = Better::lower;

    bool operator==(const Metric&) const = default;
};

using Params = std::map<std::string, std::string>;

// The values of options as text, by the options' names.
using OptionValues = std::map<std::string, std::vector<std::string>>;

// Numbers by metric name.
using Values = std::map<std::string, double>;

inline constexpr std::string_view host_device = "cpu";

struct DeviceName {
    std::string back_end;
    int index = 0;

    // From "cuda" or "cuda:1". Absent if what follows the colon is no index.
    static std::optional<DeviceName> parse(std::string_view text);

    // For text that has been checked already. Any other names a back end that does not exist.
    static DeviceName from(const std::string& text) { return parse(text).value_or(DeviceName{text}); }

    // "cpu", or with its index: "cuda:0".
    [[nodiscard]] std::string text() const;
};

struct BenchmarkId {
    std::string subject;    // a command, or family/variant
    std::string case_name;  // empty for a command
    std::string device = "cpu";
    Params params;

    bool operator==(const BenchmarkId&) const = default;
};

// subject/case, as JSON gives it.
std::string name_of(const BenchmarkId& id);

// The name with its parameters, and its device unless that is the CPU, for people.
std::string title_of(const BenchmarkId& id);

// What a test concludes about B over A.
struct TestResult {
    Change change = Change::unknown;
    Evidence evidence = Evidence::paired;
    std::optional<double> ratio;       // absent without data, or where A is zero
    std::optional<Interval> interval;  // absent while the data cannot bound the ratio
    bool some_runs_only = false;       // the change was shown in the slow runs, not in the typical one
    std::size_t more_runs = 0;         // roughly what would settle an unknown change
    bool looks_regressed =
        false;         // the change is unknown, but a test that assumes more finds it for the worse
    double alpha = 0;  // the chance of a false alarm that its test took
};

struct Series {
    std::vector<double> samples;  // one a process, in the order measured
    Values counters;              // facts that the benchmark reported beside its timing

    // From a saved report that left its samples out.
    struct Stated {
        double median = 0;
        std::size_t count = 0;
    };
    std::optional<Stated> stated;

    double stated_error = 0;  // of a lone sample: its standard error by its harness, as a share of it

    [[nodiscard]] std::size_t size() const { return stated ? stated->count : samples.size(); }
};

// For a row whose sides were linked again many times, with padding.
struct LayoutSample {
    std::size_t count = 0;           // of each side
    double spread = 0;               // the standard deviation of a layout's effect, as a fraction
    std::optional<double> as_built;  // the ratio without padding, if that was measured
};

struct Row {
    BenchmarkId id;
    Metric metric;
    std::optional<Series> a;
    std::optional<Series> b;
    std::optional<Verdict> verdict;  // absent where one side was measured alone, and did not fail
    TestResult result;
    std::string error;
    bool timed_out = false;  // some runs did, and count as their limit, so the change is at least this large
    std::string benchmark;   // the name of the config's entry that it comes from
    std::optional<double> threshold;
    double allowance = 0;          // for drift, where stored samples were judged
    std::optional<double> drift;   // the old code's median now, over its recorded one
    std::string waiver;            // the reason why its verdict does not count
    bool is_beyond_limit = false;  // as well as regressed
    std::optional<LayoutSample> layouts;
    bool is_layout_unchecked = false;  // layout could explain its change, and no check said
    std::optional<double> could_miss;  // the largest slowdown that the samples do not rule out, as a share
    std::optional<double> rule_out;    // in a gate: what an inconclusive row must rule out
    bool has_other_workloads = false;  // on its two sides, so that its bound says nothing of the code
    std::optional<BenchmarkId> stands_for;  // in a gate: the row that it repeats with the base's workload
    std::optional<Explanation> explanation;
    std::size_t side = 1;  // which of the report's sides `b` is, where there are more than two
};

// "A" for 0, "B" for 1, and so on.
inline std::string letter_of(std::size_t side) {
    return {static_cast<char>('A' + side)};
}
inline constexpr std::size_t most_sides = 26;

inline bool is_of(const Row& row, const BenchmarkId& id, const Metric& metric) {
    return row.id == id && row.metric == metric;
}

// Whether the budget ended while the row looked regressed, or before it had ruled out what it must, and that
// is not waived.
bool needs_more_runs(const Row& row);

// Regressions come before improvements, and larger changes before smaller ones.
std::pair<bool, double> urgency_of(const Row& row);

// For a row that only B has, and that was measured alone. One that failed or did not run stays as it is.
void mark_as_added(Row& row);

Row failed_row(const BenchmarkId& id, const Metric& metric, const std::string& error);

// Of the ratios of the rows that have one, and that share a metric and its direction.
struct GeometricMean {
    std::string metric;
    Better better = Better::lower;
    double ratio = 1;
    std::size_t count = 0;
};

std::vector<GeometricMean> geometric_means(const std::vector<Row>& rows);

// Absent if no row has a verdict. One that is waived counts as unchanged.
std::optional<Verdict> overall_verdict(const std::vector<Row>& rows);

}  // namespace regress::inline results
