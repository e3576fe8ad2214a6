#include "workflows/history/definitions.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "git/digest.hpp"
#include "results/note_kinds.hpp"
#include "settings/options.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::history {
namespace {

// One way of measuring a series.
struct Way {
    std::string key;
    std::vector<std::string> words;  // of its options
    std::size_t first = 0;           // the places of its oldest and newest commits
    std::size_t last = 0;
    bool overlaps = false;
};

// A point's definition covers only the workload. These tell benchmarks and machines apart too.
std::string key_of_way(const HistoryPoint& point, const std::vector<std::string>& words) {
    static const std::set<std::string> telling{Place(option::only_benchmark).name, Place(option::build).name,
                                               Place(option::via).name};
    git::Digest digest;
    digest.add(point.definition);
    for (std::size_t at = 0; at + 1 < words.size(); ++at) {
        if (telling.contains(words[at])) digest.add(words[at]).add(words[at + 1]);
    }
    return digest.text();
}

// Fills in the way of each point. The ways are in the order of their first points.
std::vector<Way> ways_of(const std::vector<HistoryPoint>& points, std::vector<std::size_t>& way_of_point) {
    std::vector<Way> ways;
    std::map<std::string, std::size_t> by_key;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> known;
    std::unordered_map<std::string_view, std::size_t> places;
    for (const HistoryPoint& point : points) {
        const std::size_t place = places.try_emplace(point.commit, places.size()).first->second;
        const auto [way, is_unseen] = known.try_emplace({point.definition, point.options});
        if (is_unseen) {
            const auto words = shell::plain_words(point.options).value_or(std::vector<std::string>());
            const auto [same, is_new] = by_key.try_emplace(key_of_way(point, words), ways.size());
            if (is_new) ways.push_back({same->first, words, place, place});
            way->second = same->second;
        }
        ways[way->second].last = std::max(ways[way->second].last, place);
        way_of_point.push_back(way->second);
    }
    return ways;
}

// The commit at which one takes over from another may have both.
void mark_overlaps(std::vector<Way>& ways) {
    const auto span_of = [](const Way* way) { return std::pair(way->first, way->last); };
    std::vector<Way*> sorted = transformed(ways, [](Way& way) { return &way; });
    std::ranges::sort(sorted, {}, span_of);
    Way* furthest = nullptr;
    for (Way* way : sorted) {
        if (furthest != nullptr && (way->first < furthest->last || span_of(way) == span_of(furthest)))
            way->overlaps = furthest->overlaps = true;
        if (furthest == nullptr || way->last >= furthest->last) furthest = way;
    }
}

// For each, the words of its options that no other has, or else a digest.
std::vector<std::string> labels_of(const std::vector<Way>& ways) {
    constexpr std::size_t digits = 8;
    std::map<std::string, std::size_t> uses;
    for (const Way& way : ways) {
        for (const std::string& word : std::set(way.words.begin(), way.words.end()))
            uses[word] += way.overlaps ? 1 : 0;
    }
    return transformed(ways, [&](const Way& way) {
        std::vector<std::string> own = way.words;
        std::erase_if(own, [&](const std::string& word) { return uses[word] > 1; });
        return own.empty() ? way.key.substr(0, digits) : join(own, " ");
    });
}

}  // namespace

std::vector<HistorySeries> part_by_definition(HistorySeries series) {
    std::vector<HistorySeries> parts;
    const auto is_like_the_first = [&](const HistoryPoint& point) {
        return point.definition == series.points.front().definition &&
               point.options == series.points.front().options;
    };
    if (std::ranges::all_of(series.points, is_like_the_first)) {
        parts.push_back(std::move(series));
        return parts;
    }
    std::vector<std::size_t> way_of_point;
    std::vector<Way> ways = ways_of(series.points, way_of_point);
    mark_overlaps(ways);
    const std::vector<std::string> labels = labels_of(ways);
    std::vector<HistoryPoint> points = std::exchange(series.points, {});
    std::map<std::string, std::size_t> places;
    for (std::size_t at = 0; at < points.size(); ++at) {
        const Way& way = ways[way_of_point[at]];
        const auto [place, is_new] = places.try_emplace(way.overlaps ? way.key : "", parts.size());
        if (is_new) parts.push_back(series);
        if (is_new && way.overlaps) {
            parts.back().id.params["definition"] = labels[way_of_point[at]];
            parts.back().notes.push_back(note::several_definitions(title_of(series.id)));
        }
        parts[place->second].points.push_back(std::move(points[at]));
    }
    return parts;
}

}  // namespace regress::history
