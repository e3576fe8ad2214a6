#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "formats/read_results.hpp"
#include "results/matching.hpp"
#include "stats/summary.hpp"
#include "util/strings.hpp"

namespace regress {

// "title metric a>b unit; …" of the rows that two files make. An arrow up follows where higher is better.
inline std::string rows_between(const std::string& a, const std::string& b, const ColumnChoice& choice = {}) {
    const SuiteResults before = formats::read_results(a, "a");
    const SuiteResults after = formats::read_results(b, "b");
    require_metrics(choice, {&before, &after});
    std::vector<std::string> rows;
    for (const Pairing& pairing : pair_up(before, after, choice)) {
        const Row& row = pairing.row;
        std::string text = title_of(row.id) + " " + row.metric.name + " ";
        if (row.verdict) {
            text += name_of(*row.verdict);
        } else if (row.a && row.b) {
            text += fmt::format("{:.6g}", stats::median(row.a->samples));
            if (a != b) text += fmt::format(">{:.6g}", stats::median(row.b->samples));
            text += row.metric.unit + (row.metric.better == Better::higher ? "↑" : "");
        }
        rows.push_back(text);
    }
    return join(rows, "; ");
}

inline std::string rows_of(const std::string& text) {
    return rows_between(text, text);
}

}  // namespace regress
