#include "workflows/history/history.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "formats/read_results.hpp"
#include "formats/series.hpp"
#include "formats/series_set.hpp"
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

formats::JsonValue json_in_file(const fs::path& file) {
    const formats::SourceText source(read_file(file, formats::most_input_bytes), file);
    return formats::JsonValue::parse(std::string(source.text()), file, formats::advice_on_results);
}

// asv keeps a folder for each machine, which machine.json marks. Whatever lies around those is not a result.
void keep_asv_results(std::set<fs::path>& files) {
    std::set<fs::path> machines;
    for (const fs::path& file : files) {
        if (file.filename() == "machine.json") machines.insert(file.parent_path());
    }
    if (machines.empty()) return;
    std::erase_if(files, [&](const fs::path& file) {
        return file.filename() == "machine.json" || !machines.contains(file.parent_path());
    });
}

// Files of exports, as the history branch holds them, and of asv's results.
class SeriesFiles {
public:
    // False if it is neither.
    bool add(const formats::JsonValue& json, const fs::path& file) {
        std::vector<HistorySeries> series;
        if (json.has("history_version")) {
            series = formats::read_series_json(json, "");
        } else if (json.has("commit_hash") && json.has("results")) {
            series = formats::read_asv_points(json, units_for(file));
            has_asv_results_ = true;
        } else {
            return false;
        }
        for (HistorySeries& each : series) all_.add(std::move(each));
        return true;
    }

    // A result that several of them have counts once.
    std::vector<HistorySeries> take(const std::string& place) && {
        std::vector<HistorySeries> all = std::move(all_).take();
        if (has_asv_results_ && std::ranges::none_of(all, &HistorySeries::has_values))
            throw UsageError(
                "{}: all of asv's results there failed or were skipped; give a folder with some values",
                place);
        for (HistorySeries& each : all) {
            std::set<std::pair<std::string, std::string>> seen;
            std::erase_if(each.points, [&](const HistoryPoint& point) {
                return !point.job.empty() && !seen.emplace(point.commit, point.job).second;
            });
        }
        return all;
    }

private:
    const Params& units_for(const fs::path& file) {
        const fs::path catalog =
            fs::absolute(file).lexically_normal().parent_path().parent_path() / "benchmarks.json";
        const auto [units, is_new] = units_.try_emplace(catalog);
        if (is_new && fs::is_regular_file(catalog))
            units->second = formats::read_asv_units(json_in_file(catalog));
        return units->second;
    }

    formats::SeriesSet all_;
    std::map<fs::path, Params> units_;
    bool has_asv_results_ = false;
};

std::vector<HistorySeries> read_series_folder(const fs::path& folder) {
    std::set<fs::path> files = json_files_in(folder);
    keep_asv_results(files);
    if (files.empty())
        throw UsageError(
            "{}: this folder holds no .json file of results; give a folder of exports, asv's results, or a "
            "file such as data.js",
            folder.string());
    SeriesFiles all;
    for (const fs::path& file : files) {
        if (!all.add(json_in_file(file), file))
            throw FileError(
                "{}:1: this is no export of a history, nor a result of asv; move it out of {}, or give it "
                "alone",
                file.string(), folder.string());
    }
    return std::move(all).take(folder.string());
}

}  // namespace

std::vector<HistorySeries> read_series_file(const std::string& file) {
    if (file != "-" && fs::is_directory(file)) return read_series_folder(file);
    std::string bytes = read_input(file, formats::most_input_bytes);
    if (store::HistoryFile::is_database(bytes) && file != "-")
        return store::HistoryFile(file, store::Database::Access::existing).read();
    const formats::SourceText source(std::move(bytes), name_of_input(file));
    const std::string name = fs::path(name_of_input(file)).stem();
    std::vector<HistorySeries> series;
    if (std::optional<std::string> text = formats::json_of_history(source.text())) {
        const formats::JsonValue json =
            formats::JsonValue::parse(std::move(*text), name_of_input(file), formats::advice_on_results);
        if (SeriesFiles alone; alone.add(json, file)) return std::move(alone).take(name_of_input(file));
        series = formats::read_series_json(json, name);
    } else {
        series = formats::read_series_csv(source, name);
    }
    if (std::ranges::all_of(series, [](const HistorySeries& each) { return each.points.empty(); })) {
        throw FileError(
            "{}:1: it holds no values by commit; give a CSV with rows like 1a2b3c4,12.5 or an exported "
            "history, or add one commit's results with --import FILE --commit REV",
            name_of_input(file));
    }
    return series;
}

std::vector<HistorySeries> read_results_as_points(const std::string& file, const HistoryPoint& at,
                                                  const std::string& platform, const Machine& machine) {
    const std::string bytes = read_input(file, formats::most_input_bytes);
    const SuiteResults suite = formats::read_results(bytes, name_of_input(file));
    require_metrics({}, {&suite});
    const std::string cpu(trim(suite.machine.contains("cpu") ? suite.machine.at("cpu") : ""));
    const std::string runner = cpu.empty() || cpu == trim(machine.cpu) ? platform_of(machine) : cpu;
    HistoryPoint point = at;
    point.job = git::Digest().add(bytes).text();
    std::vector<HistorySeries> all;
    for (const Pairing& pairing : pair_up(suite, suite, {})) {
        const Row& row = pairing.row;
        if (!row.error.empty()) {
            point.value = std::nan("");
        } else if (row.a && !row.a->samples.empty()) {
            point.value = stats::median(row.a->samples);
        } else {
            continue;
        }
        all.push_back({row.id, row.metric, platform.empty() ? runner : platform, {point}});
    }
    if (all.empty())
        throw FileError("{}:1: it holds no benchmark results; give a harness's output, or leave out --commit",
                        name_of_input(file));
    return all;
}

}  // namespace regress::history
