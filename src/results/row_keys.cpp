#include "results/row_keys.hpp"

#include <numeric>
#include <unordered_set>

namespace regress::inline results {
namespace {

bool tell_all_apart(const std::vector<std::size_t>& columns, const std::set<KeyCells>& rows) {
    std::unordered_set<std::string> keys;
    for (const KeyCells& row : rows) {
        std::string key = row.front();
        for (const std::size_t at : columns) key.append(1, '\0').append(row[at]);
        if (!keys.insert(std::move(key)).second) return false;
    }
    return true;
}

}  // namespace

std::vector<std::size_t> needed_columns(const std::set<KeyCells>& rows) {
    std::vector<std::size_t> needed(rows.empty() ? 0 : rows.begin()->size() - 1);
    std::iota(needed.begin(), needed.end(), 1);
    for (std::size_t at = needed.size(); at > 0; --at) {
        std::vector<std::size_t> others = needed;
        std::erase(others, at);
        if (tell_all_apart(others, rows)) needed = std::move(others);
    }
    return needed;
}

}  // namespace regress::inline results
