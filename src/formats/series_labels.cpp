#include "formats/series_labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "results/units.hpp"
#include "stats/summary.hpp"

namespace regress::formats {
namespace {

std::size_t count_labels(DataRows rows, std::size_t column) {
    std::unordered_set<std::string_view> labels;
    for (const CsvRow* row : rows) labels.insert(text_in(*row, column));
    return labels.size();
}

bool holds_commit_ids(DataRows rows, std::size_t column) {
    const auto is_id = [&](const CsvRow* row) {
        constexpr std::size_t least_digits = 7;
        const std::string& text = text_in(*row, column);
        return text.size() >= least_digits && text.find_first_not_of("0123456789abcdef") == std::string::npos;
    };
    const auto is_no_number = [&](const CsvRow* row) { return !parse_number(text_in(*row, column)); };
    return std::ranges::all_of(rows, is_id) && std::ranges::any_of(rows, is_no_number) &&
           count_labels(rows, column) > 1;
}

// The higher, the likelier it holds the commits. 0 if it does not.
int rank_as_commits(const std::string& title, DataRows rows, std::size_t column) {
    static const Regex stand_in("(?i)version|build");
    const bool is_titled = may_title_commits(title);
    if (is_titled && !stand_in.is_in(title)) return 3;
    if (holds_commit_ids(rows, column)) return 2;
    return is_titled ? 1 : 0;
}

double share_between(double a, double b) {
    return a == b ? 0 : std::abs(a - b) / std::max(std::abs(a), std::abs(b));
}

}  // namespace

bool may_title_commits(const std::string& title) {
    static const Regex words(
        R"((?i)\A(?:git[ _]?)?(?:commit|sha|hash|rev|revision|changeset|version|build)(?:[ _]?(?:id|sha|hash))?\z)");
    return words.is_in(title);
}

std::size_t commit_column(const CsvRow& titles, DataRows rows) {
    std::size_t best = no_column;
    int best_rank = 0;
    for (std::size_t at = 0; at < titles.size(); ++at) {
        const int rank = rank_as_commits(titles[at].text, rows, at);
        if (rank == 0 || rank < best_rank) continue;
        // Of versions and builds the finer wins. Otherwise the first does, unless it never changes.
        if (rank == best_rank) {
            const std::size_t rival = count_labels(rows, best);
            if (count_labels(rows, at) <= rival || (rank > 1 && rival > 1)) continue;
        }
        best = at;
        best_rank = rank;
    }
    return best;
}

bool names_runners(const CsvRow& titles, DataRows rows, std::size_t column) {
    static const Regex whole(R"((?i)\A(?:platform|machine|runner)(?:[ _]?(?:name|id))?\z)");
    static const Regex part(
        R"((?i)(?:\A|[ _-])(?:platform|machine|runner|host|node|agent|instance|hardware|os|arch|architecture|cpu|gpu))"
        R"((?:[ _-]?(?:name|id|type|model|label))?\z)");
    const std::string& title = titles[column].text;
    if (whole.is_in(title)) return true;
    // Under "cpu" or "host" there may as well be times.
    const auto is_text = [&](const CsvRow* row) {
        return !text_in(*row, column).empty() && !is_amount((*row)[column]);
    };
    return part.is_in(title) &&
           2 * static_cast<std::size_t>(std::ranges::count_if(rows, is_text)) > rows.size();
}

bool has_passing_values(DataRows rows, std::size_t column, std::size_t commit) {
    constexpr std::size_t few = 4;
    std::set<std::pair<std::string_view, std::string_view>> uses;
    for (const CsvRow* row : rows) uses.emplace(text_in(*row, column), text_in(*row, commit));
    const std::size_t labels = count_labels(rows, column);
    return labels > few && uses.size() < 2 * labels;
}

bool is_swept_in_each_commit(DataRows rows, std::size_t column, std::size_t commit,
                             const std::vector<std::size_t>& key) {
    using Cells = std::set<std::string_view>;
    std::unordered_map<std::string, std::unordered_map<std::string_view, Cells>> series;
    for (const CsvRow* row : rows)
        series[cells_under(key, *row)][text_in(*row, commit)].insert(text_in(*row, column));
    return std::ranges::any_of(series, [](const auto& each) {
        constexpr std::size_t least_commits = 3;
        std::map<Cells, std::size_t> sweeps;
        std::size_t again = 0;
        for (const auto& [name, cells] : each.second)
            again += cells.size() > 1 && ++sweeps[cells] > 1 ? 1 : 0;
        return again + 1 >= least_commits && 4 * (again + 1) >= 3 * each.second.size();
    });
}

bool counts_up(DataRows rows, std::size_t column, std::size_t commit) {
    std::vector<double> numbers;
    std::unordered_set<std::string_view> commits;
    for (const CsvRow* row : rows) {
        if (text_in(*row, column).empty() || !commits.insert(text_in(*row, commit)).second) continue;
        numbers.push_back(parse_written_number(text_in(*row, column)).value_or(NAN));
        if (numbers.back() != std::floor(numbers.back())) return false;
    }
    std::size_t rises = 0;
    std::size_t falls = 0;
    for (std::size_t at = 1; at < numbers.size(); ++at) {
        rises += numbers[at] > numbers[at - 1] ? 1 : 0;
        falls += numbers[at] < numbers[at - 1] ? 1 : 0;
    }
    // The newest row may come first. Pull requests are not merged quite in their order.
    constexpr std::size_t least_moves = 5;
    const auto [fewer, more] = std::minmax(rises, falls);
    return more >= least_moves && 2 * more >= numbers.size() && 5 * fewer <= more;
}

bool parts_levels(DataRows rows, std::size_t column, std::size_t value, const std::vector<std::size_t>& key) {
    struct Past {
        std::string_view label;
        std::unordered_map<std::string_view, double> values;  // the last of each label
    };
    std::unordered_map<std::string, Past> pasts;
    // Where a label comes back: how far its value is from the row before, and from its own last row.
    std::vector<double> from_other;
    std::vector<double> from_own;
    for (const CsvRow* row : rows) {
        const std::string_view label = text_in(*row, column);
        if (label.empty() || text_in(*row, value).empty()) continue;
        CsvCell cell = (*row)[value];
        const std::string unit = take_unit(cell);
        const double number = parse_written_number(cell.text).value_or(NAN) * seconds_in(unit).value_or(1);
        if (!std::isfinite(number)) continue;
        Past& past = pasts[cells_under(key, *row)];
        if (label != past.label && past.values.contains(label)) {
            from_other.push_back(share_between(number, past.values[past.label]));
            from_own.push_back(share_between(number, past.values[label]));
        }
        past.label = label;
        past.values[label] = number;
    }
    constexpr std::size_t least_returns = 3;
    constexpr double least_gap = 0.02;
    return from_own.size() >= least_returns &&
           stats::median(from_other) > std::max(least_gap, 3 * stats::median(from_own));
}

}  // namespace regress::formats
