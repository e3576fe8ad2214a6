#include "workflows/history/edits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "formats/series_set.hpp"
#include "git/repository.hpp"
#include "settings/option_set.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "workflows/history/range.hpp"

namespace regress::history {
namespace {

// So that a printed bisect asks for the benchmark by the name that it has now.
void rename_in_options(HistorySeries& series, const BenchmarkId& renamed) {
    const std::map<std::pair<std::string, std::string>, std::string> changes{
        {{Place(option::only_benchmark).name, name_of(series.id)}, name_of(renamed)},
        {{Place(option::name).name, name_of(series.id)}, name_of(renamed)},
        {{Place(option::filter).name, settings::printed_filter(series.id)},
         settings::printed_filter(renamed)}};
    for (HistoryPoint& point : series.points) {
        const auto before = shell::plain_words(point.options).value_or(std::vector<std::string>());
        std::vector<std::string> words = before;
        for (std::size_t at = 1; at < words.size(); ++at) {
            if (const auto change = changes.find({before[at - 1], before[at]}); change != changes.end())
                words[at] = change->second;
        }
        if (words != before) point.options = shell::command_line(words);
    }
}

// A job may measure both names at the commit that renames the benchmark. If it did at more, they are two.
void prepare_to_join(HistorySeries& renamed, const HistorySeries& other, const std::string& old_name) {
    // After its first two words, a job's id names the config's entry.
    const auto key_of = [](const HistoryPoint& point) {
        return std::pair(point.commit, point.job.substr(0, point.job.find(' ', point.job.find(' ') + 1)));
    };
    std::set<std::pair<std::string, std::string>> theirs;
    for (const HistoryPoint& point : other.points) theirs.insert(key_of(point));
    std::set<std::string> both;
    for (HistoryPoint& point : renamed.points) {
        if (!theirs.contains(key_of(point))) continue;
        both.insert(point.commit);
        if (!point.job.empty()) point.job += " as " + old_name;
    }
    if (both.size() > 1)
        throw OptionError(
            option::new_name,
            "'{}' and '{}' were measured side by side at {} commits, so they are two benchmarks; choose "
            "another name, or --forget those results of one",
            old_name, name_of(other.id), both.size());
}

std::set<std::string> ids_named_by(const std::string& revision) {
    if (is_range(revision)) {
        const std::vector<std::string> ids =
            commits_in_range(fs::current_path(), revision, option::forget, Parents::all);
        return {ids.begin(), ids.end()};
    }
    const auto repository = git::Repository::around(fs::current_path());
    const auto commit = repository ? repository->find(revision) : std::nullopt;
    return commit ? std::set{commit->id} : std::set<std::string>();
}

// Of the `known` commits, which a table may have cut short, and which the repository need not have.
std::set<std::string> commits_named_by(const std::string& revision, const std::set<std::string>& known) {
    if (known.contains(revision)) return {revision};
    constexpr std::size_t least_digits = 7;
    const std::set<std::string> ids = ids_named_by(revision);
    std::set<std::string> found;
    for (const std::string& commit : known) {
        const auto id = ids.lower_bound(commit);
        const bool is_an_id = id != ids.end() && commit.size() >= least_digits && id->starts_with(commit);
        if (is_an_id || (ids.empty() && revision.size() >= least_digits && commit.starts_with(revision)))
            found.insert(commit);
    }
    if (found.empty())
        throw OptionError(option::forget,
                          "no chosen series has a result for '{}'; regress history --format csv lists them",
                          revision);
    if (ids.empty() && found.size() > 1)
        throw OptionError(option::forget, "'{}' could be {} or {}; give more of it", revision, *found.begin(),
                          *found.rbegin());
    return found;
}

}  // namespace

std::size_t rename_benchmark(std::vector<HistorySeries>& series, const SeriesChoice& is_chosen,
                             const std::string& old_name, const std::string& new_name) {
    if (old_name == new_name)
        throw OptionError(option::new_name, "'{}' is the old name too; give the new one", new_name);
    std::set<std::string> names;
    std::vector<HistorySeries*> renamed;
    std::multimap<std::string, const HistorySeries*> others;
    for (HistorySeries& each : series) {
        if (name_of(each.id) == new_name) others.emplace(title_of(each.id), &each);
        if (!is_chosen(each)) continue;
        names.insert(name_of(each.id));
        if (name_of(each.id) == old_name) renamed.push_back(&each);
    }
    if (renamed.empty())
        throw OptionError(option::old_name, "unknown benchmark '{}'; {}", old_name,
                          suggest(old_name, {names.begin(), names.end()}, "regress history lists them"));
    std::size_t count = 0;
    for (HistorySeries* each : renamed) {
        const BenchmarkId id{new_name, "", each->id.device, each->id.params};
        for (auto [other, end] = others.equal_range(title_of(id)); other != end; ++other) {
            if (other->second->metric == each->metric && other->second->platform == each->platform)
                prepare_to_join(*each, *other->second, old_name);
        }
        rename_in_options(*each, id);
        each->id = id;
        count += each->points.size();
    }
    formats::SeriesSet joined;
    for (HistorySeries& each : series) joined.add(std::move(each));
    series = std::move(joined).take();
    return count;
}

std::vector<HistorySeries> forget_commits(std::vector<HistorySeries>& series, const SeriesChoice& is_chosen,
                                          const std::vector<std::string>& revisions) {
    std::vector<HistorySeries*> chosen;
    std::set<std::string> known;
    for (HistorySeries& each : series) {
        if (!is_chosen(each)) continue;
        chosen.push_back(&each);
        for (const HistoryPoint& point : each.points) known.insert(point.commit);
    }
    std::set<std::string> commits;
    for (const std::string& revision : revisions) commits.merge(commits_named_by(revision, known));
    const auto is_forgotten = [&](const HistoryPoint& point) { return commits.contains(point.commit); };
    std::vector<HistorySeries> forgotten;
    for (HistorySeries* each : chosen) {
        HistorySeries taken{each->id, each->metric, each->platform};
        std::ranges::copy_if(each->points, std::back_inserter(taken.points), is_forgotten);
        if (std::erase_if(each->points, is_forgotten) > 0) forgotten.push_back(std::move(taken));
    }
    std::erase_if(series, [](const HistorySeries& each) { return each.points.empty(); });
    return forgotten;
}

}  // namespace regress::history
