#include "workflows/history/history.hpp"

#include <map>
#include <set>

#include "formats/read_results.hpp"
#include "formats/series.hpp"
#include "git/digest.hpp"
#include "results/matching.hpp"
#include "stats/summary.hpp"
#include "store/history.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"

namespace regress::history {
namespace {

std::set<fs::path> json_files_in(const fs::path& folder) {
    std::set<fs::path> files;
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
        if (entry->path().filename().native().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (entry->path().extension() == ".json" && entry->is_regular_file()) {
            files.insert(*entry);
        }
    }
    return files;
}

// As the history branch holds them. A result that several of them have counts once.
std::vector<HistorySeries> read_exports_in(const fs::path& folder) {
    const std::set<fs::path> files = json_files_in(folder);
    if (files.empty())
        throw UsageError("{}: this folder holds no .json file; give a history's export, or a folder of them",
                         folder.string());
    std::vector<HistorySeries> all;
    std::map<std::pair<std::vector<std::string>, Params>, std::size_t> places;
    for (const fs::path& file : files) {
        const formats::SourceText source(read_file(file, formats::most_input_bytes), file);
        const formats::JsonValue json =
            formats::JsonValue::parse(std::string(source.text()), file, formats::advice_on_results);
        if (!json.has("history_version"))
            throw FileError("{}:1: this is no export of a history; move it out of {}, or give it alone",
                            file.string(), folder.string());
        for (HistorySeries& each : formats::read_series_json(json, "")) {
            const std::vector<std::string> names{name_of(each.id),
                                                 each.id.device,
                                                 each.metric.name,
                                                 each.metric.unit,
                                                 std::string(name_of(each.metric.better)),
                                                 each.platform};
            const auto [place, is_new] = places.try_emplace({names, each.id.params}, all.size());
            if (is_new) all.push_back({each.id, each.metric, each.platform});
            std::ranges::move(each.points, std::back_inserter(all[place->second].points));
        }
    }
    for (HistorySeries& each : all) {
        std::set<std::pair<std::string, std::string>> seen;
        std::erase_if(each.points, [&](const HistoryPoint& point) {
            return !point.job.empty() && !seen.emplace(point.commit, point.job).second;
        });
    }
    return all;
}

}  // namespace

std::vector<HistorySeries> read_series_file(const std::string& file) {
    if (file != "-" && fs::is_directory(file)) return read_exports_in(file);
    std::string bytes = read_input(file, formats::most_input_bytes);
    if (store::HistoryFile::is_database(bytes) && file != "-")
        return store::HistoryFile(file, store::Database::Access::existing).read();
    const formats::SourceText source(std::move(bytes), name_of_input(file));
    const std::string name = fs::path(name_of_input(file)).stem();
    std::vector<HistorySeries> series;
    if (trim(source.text()).starts_with('{')) {
        const formats::JsonValue json = formats::JsonValue::parse(
            std::string(source.text()), name_of_input(file), formats::advice_on_results);
        series = formats::read_series_json(json, name);
        if (json.has("history_version")) return series;
    } else {
        series = formats::read_series_csv(source, name);
    }
    if (series.empty() || series.front().points.empty()) {
        throw FileError(
            "{}:1: it holds no values by commit; give a CSV with rows like 1a2b3c4,12.5 or an exported "
            "history, or add one commit's results with --import FILE --commit REV",
            name_of_input(file));
    }
    return series;
}

std::vector<HistorySeries> read_results_as_points(const std::string& file, const HistoryPoint& at,
                                                  const std::string& platform) {
    const std::string bytes = read_input(file, formats::most_input_bytes);
    const SuiteResults suite = formats::read_results(bytes, name_of_input(file));
    require_metrics({}, {&suite});
    HistoryPoint point = at;

    point.job = git::Digest().add(bytes).text();
    std::vector<HistorySeries> all;
    for (const Pairing& pairing : pair_up(suite, suite, {})) {
        const Row& row = pairing.row;
        if (!row.a || row.a->samples.empty()) continue;
        point.value = stats::median(row.a->samples);
        all.push_back({row.id, row.metric, platform, {point}});
    }
    if (all.empty())
        throw FileError("{}:1: it holds no benchmark results; give a harness's output, or leave out --commit",
                        name_of_input(file));
    return all;
}

}  // namespace regress::history
