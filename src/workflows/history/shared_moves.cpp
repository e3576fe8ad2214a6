#include "workflows/history/shared_moves.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "util/ranges.hpp"

namespace regress::history {
namespace {

// The metrics and parameters of one benchmark move together for any cause, so they count as one.
constexpr std::size_t least_benchmarks = 3;

struct Move {
    const Trend* trend;
    TrendChange* change;

    [[nodiscard]] double size() const {
        const double ratio = change->ratio().value_or(0);
        return ratio > 0 ? std::abs(std::log(ratio)) : HUGE_VAL;
    }
};

// A commit, and the changes that could be at it.
struct Meeting {
    std::string_view commit;
    std::vector<Move> moves;
    std::size_t exact = 0;  // those that are likeliest there
    std::size_t measured = 0;
};

void add_meetings(const Move& move, std::map<std::string_view, Meeting>& meetings) {
    const TrendChange& change = *move.change;
    const auto first = move.trend->commits.begin();
    std::set<std::string_view> commits(first + static_cast<std::ptrdiff_t>(change.earliest),
                                       first + static_cast<std::ptrdiff_t>(change.latest + 1));
    commits.insert(change.commit);
    for (const std::string_view commit : commits) {
        Meeting& meeting = meetings[commit];
        meeting.commit = commit;
        if (meeting.moves.empty() || meeting.moves.back().trend != move.trend) meeting.moves.push_back(move);
        meeting.exact += commit == change.commit ? 1 : 0;
    }
}

// The best attended first.
std::vector<Meeting> meetings_of(const std::vector<Trend*>& series) {
    std::map<std::string_view, Meeting> by_commit;
    for (Trend* trend : series) {
        for (TrendChange& change : trend->changes) {
            if (change.kind != TrendKind::creep && !change.is_redefined)
                add_meetings({trend, &change}, by_commit);
        }
    }
    std::erase_if(by_commit, [](const auto& each) { return each.second.moves.size() < least_benchmarks; });
    for (const Trend* trend : series) {
        std::set<Meeting*> attended;
        for (std::size_t at = 1; at < trend->commits.size() && !by_commit.empty(); ++at) {
            if (const auto found = by_commit.find(trend->commits[at]); found != by_commit.end())
                attended.insert(&found->second);
        }
        for (Meeting* meeting : attended) ++meeting->measured;
    }
    std::vector<Meeting> meetings = transformed(by_commit, [](auto& each) { return std::move(each.second); });
    std::ranges::stable_sort(meetings, std::greater(),
                             [](const Meeting& each) { return std::pair(each.moves.size(), each.exact); });
    return meetings;
}

// Drops those that belong to another move, and those so much larger than the rest that they need a cause of
// their own.
void keep_alike(std::vector<Move>& moves) {
    std::erase_if(moves, [](const Move& move) { return move.change->is_shared; });
    if (moves.empty()) return;
    std::vector<double> sizes = transformed(moves, &Move::size);
    std::ranges::sort(sizes);
    const double usual = sizes[sizes.size() / 2];
    std::erase_if(moves, [&](const Move& move) { return move.size() > 3 * usual; });
}

bool is_of_most(const Meeting& meeting) {
    std::set<std::string> names;
    for (const Move& move : meeting.moves) names.insert(name_of(move.trend->id));
    return names.size() >= least_benchmarks && 2 * meeting.moves.size() > meeting.measured;
}

SharedMove shared_move_of(const Meeting& meeting) {
    const std::vector<Move>& moves = meeting.moves;
    SharedMove shared{.platform = moves.front().trend->platform,
                      .commit = std::string(meeting.commit),
                      .moved = moves.size(),
                      .measured = std::max(meeting.measured, moves.size())};
    std::map<TrendKind, std::size_t> kinds;
    std::vector<double> ratios;
    for (const Move& move : moves) {
        ++kinds[move.change->kind];
        if (const auto ratio = move.change->ratio()) ratios.push_back(*ratio);
    }
    shared.kind = std::ranges::max_element(kinds, {}, [](const auto& each) { return each.second; })->first;
    if (!ratios.empty()) shared.ratios = Interval{std::ranges::min(ratios), std::ranges::max(ratios)};
    const Move worst = std::ranges::max(moves, {}, [](const Move& move) {
        return std::tuple(!move.change->bisect.empty(), move.trend->is_for_the_worse(*move.change),
                          move.size());
    });
    if (shared.kind != TrendKind::within_commit) shared.bisect = worst.change->bisect;
    return shared;
}

}  // namespace

std::vector<SharedMove> find_shared_moves(std::vector<Trend>& series) {
    std::map<std::string_view, std::vector<Trend*>> by_platform;
    for (Trend& trend : series) by_platform[trend.platform].push_back(&trend);
    std::vector<SharedMove> found;
    for (const auto& [platform, trends] : by_platform) {
        std::multimap<std::size_t, SharedMove> in_order;
        for (Meeting& meeting : meetings_of(trends)) {
            keep_alike(meeting.moves);
            if (!is_of_most(meeting)) continue;
            const Move longest =
                std::ranges::max(meeting.moves, {}, [](const Move& move) { return move.change->index; });
            in_order.emplace(longest.change->index, shared_move_of(meeting));
            for (const Move& move : meeting.moves) move.change->is_shared = true;
        }
        for (auto& [index, move] : in_order) found.push_back(std::move(move));
    }
    return found;
}

}  // namespace regress::history
