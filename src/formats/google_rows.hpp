// What Google Benchmark's three formats have in common.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/suite.hpp"

namespace regress::formats {

struct GoogleRow {
    struct Cell {
        std::string metric;
        double value;
        std::string unit;
    };

    std::string name;       // without an aggregate's suffix, once that is known
    std::string aggregate;  // such as "mean"; empty for a repetition
    std::string label;
    std::string instance;  // tells apart benchmarks that were registered under one name, where known
    bool repeats_previous = false;
    std::vector<Cell> cells;  // none if it was skipped or failed
    std::string error;

    void add_counter(std::string_view counter, double value);
};

// For formats that tell aggregates only by their names.
void add_named_rows(std::vector<GoogleRow> rows, SuiteResults& suite);

// What it prints of the machine above a table.
void read_google_context(std::string_view text, SuiteResults& suite);

// An aggregate stands in only for a benchmark that has no repetitions in the file.
class GoogleRows {
public:
    explicit GoogleRows(SuiteResults& suite);

    void add(const GoogleRow& row);

private:
    void state_deviations(const GoogleRow& row);

    SuiteResults* suite_;
    Identity current_;
    std::string instance_;
    bool has_repetitions_ = false;
    std::string aggregate_taken_;
};

}  // namespace regress::formats
