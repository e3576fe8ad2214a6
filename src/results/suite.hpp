// What a benchmark harness reported, in the same words whatever its format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "results/note.hpp"
#include "results/row.hpp"

namespace regress::inline results {

// When a column is judged, unless the user chooses. A harness has a main one, and a table has none.
enum class Judged : std::uint8_t { if_first, always, on_request };

struct Column {
    Metric metric;
    std::vector<double> samples;  // finite; one that is not makes the metric withheld
    std::string title;            // in the table that it came from
    bool is_direction_assumed = false;
    double stated_error = 0;  // of a lone sample: the standard error that the harness gave, as a share of it
    Values counters;          // facts beside its value
    Judged judged = Judged::if_first;
    bool is_derived = false;  // from the samples of the main column, by us
};

struct Identity {
    std::string name;
    std::string scope;  // a package, label or test case; it counts only where the name repeats
    Params params;
    std::string device = "cpu";

    [[nodiscard]] std::string key_without_scope() const;
    [[nodiscard]] std::string key() const { return key_without_scope() + '\t' + scope; }
};

struct Reported {
    Identity identity;
    std::string selector;         // what the harness's own filter knows it by
    std::vector<Column> columns;  // the main one first; none if it was skipped or failed
    std::string error;
    Params withheld;  // metrics that the harness gave but that cannot be trusted, each with the reason
    Params traits;    // a table's cells that describe it. They tell rows apart only where nothing else does
    std::string status;   // a table's word for how it ended, if that means neither success nor failure
    std::string version;  // of the benchmark's own code, where its harness keeps one

    // Times become seconds, and a later unit is converted to the first.
    void add(std::string_view metric, double value, std::string_view unit, std::string_view title = {},
             Judged judged = Judged::if_first);

    // How uncertain the value just added is, as shares of it: its standard error, or its 95% interval.
    void state_error(std::string_view metric, double standard_error);
    void state_interval(std::string_view metric, double low, double high);

    [[nodiscard]] const Column* find(std::string_view metric) const;
};

class SuiteResults {
public:
    // The same benchmark as before, if this run of the harness has named it already.
    Reported& again(const Identity& identity);

    // Another benchmark, even if it has the same name: it is then numbered.
    Reported& another(const Identity& identity);

    // The harness starts over, so names that come again are further samples.
    void start_run();

    // Memory addresses in the names are hidden. Adding one ends earlier references.
    [[nodiscard]] const std::vector<Reported>& benchmarks() const { return benchmarks_; }
    [[nodiscard]] std::vector<Reported>& benchmarks() { return benchmarks_; }

    // Takes in another file's benchmarks, as new ones or as further samples.
    void merge(SuiteResults other);

    // The traits of these titles become parameters.
    void identify_by(const std::set<std::string>& titles);

    // It is left out where its value is empty.
    void add_parameter(const std::string& title, const std::function<std::string(const Reported&)>& value_of);

    std::string harness;
    std::string file;  // if it was stored in one
    Params machine;
    Notes notes;
    Notes unjudged;                 // for a job that chooses no metric
    std::set<std::string> commits;  // that were measured, where the files say
    std::string ambiguity;          // why it has no main metric, as an error for a job that chooses none
    // Present if a table's parameters were inferred: the titles of its traits, the likeliest parameter first.
    std::optional<std::vector<std::string>> trait_titles;

    bool scopes_may_vary = false;    // as labels do, which can hold a measured value
    bool is_exact = false;           // its values are no measurements, and never vary
    bool all_columns_count = false;  // not just the main one, unless the user chooses

private:
    std::size_t place_of(const Identity& identity);

    std::vector<Reported> benchmarks_;
    std::unordered_map<std::string, std::size_t> places_;
    std::unordered_map<std::string, std::size_t> named_in_run_;  // by the key as written
    std::unordered_map<std::string, std::size_t> counts_in_run_;
};

}  // namespace regress::inline results
