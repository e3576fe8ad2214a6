#include "results/shared_key.hpp"

#include <algorithm>
#include <map>

#include "results/row_keys.hpp"

namespace regress::inline results {
namespace {

std::string cell_under(const std::string& title, const Reported& benchmark) {
    for (const Params* cells : {&benchmark.identity.params, &benchmark.traits}) {
        if (const auto found = cells->find(title); found != cells->end()) return found->second;
    }
    return "";
}

// The share of its values that both sides have, under the same name.
double agreement_on(const std::string& title, const SuiteResults& a, const SuiteResults& b) {
    std::map<std::pair<std::string, std::string>, std::set<const SuiteResults*>> sides;
    for (const SuiteResults* side : {&a, &b}) {
        for (const Reported& each : side->benchmarks())
            sides[{each.identity.name, cell_under(title, each)}].insert(side);
    }
    const auto shared = std::ranges::count_if(sides, [](const auto& each) { return each.second.size() > 1; });
    return static_cast<double>(shared) / static_cast<double>(std::max<std::size_t>(sides.size(), 1));
}

// A parameter that is no trait was not guessed.
void add_certain_parameters(const SuiteResults& suite, std::set<std::string>& key) {
    for (const Reported& benchmark : suite.benchmarks()) {
        for (const auto& [title, cell] : benchmark.identity.params) {
            if (!benchmark.traits.contains(title)) key.insert(title);
        }
    }
}

}  // namespace

std::set<std::string> shared_key(const SuiteResults& a, const SuiteResults& b) {
    std::set<std::string> key;
    std::vector<std::string> titles;
    std::map<std::string, double> agreement;
    for (const SuiteResults* side : {&a, &b}) {
        add_certain_parameters(*side, key);
        for (const std::string& title : side->trait_titles.value_or(std::vector<std::string>())) {
            if (agreement.try_emplace(title, agreement_on(title, a, b)).second) titles.push_back(title);
        }
    }
    std::ranges::stable_sort(titles, std::greater(),
                             [&](const std::string& title) { return agreement.at(title); });

    std::set<KeyCells> rows;
    for (const SuiteResults* side : {&a, &b}) {
        for (const Reported& each : side->benchmarks()) {
            const Identity certain{each.identity.name, each.identity.scope, params_under(key, each)};
            KeyCells cells{(side == &a ? "A" : "B") + certain.key()};
            for (const std::string& title : titles) cells.push_back(cell_under(title, each));
            rows.insert(std::move(cells));
        }
    }
    for (const std::size_t at : needed_columns(rows)) key.insert(titles[at - 1]);
    return key;
}

Params params_under(const std::set<std::string>& titles, const Reported& benchmark) {
    Params params;
    for (const std::string& title : titles) {
        if (std::string cell = cell_under(title, benchmark); !cell.empty()) params[title] = std::move(cell);
    }
    return params;
}

}  // namespace regress::inline results
