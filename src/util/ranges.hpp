// Stand-ins for what C++23 adds to ranges.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace regress::inline util {

// What the function gives for each item.
template <typename Range, typename Function>
auto transformed(Range&& items, Function function) {
    std::vector<std::remove_cvref_t<std::invoke_result_t<Function&, std::ranges::range_reference_t<Range>>>>
        results;
    results.reserve(std::ranges::size(items));
    for (auto&& item : items) results.push_back(std::invoke(function, item));
    return results;
}

template <typename Range, typename Value, typename Projection = std::identity>
bool contains(const Range& items, const Value& value, Projection projection = {}) {
    return std::ranges::find(items, value, projection) != std::ranges::end(items);
}

template <typename Item, typename Range>
void append(std::vector<Item>& items, const Range& more) {
    items.insert(items.end(), std::ranges::begin(more), std::ranges::end(more));
}

}  // namespace regress::inline util
