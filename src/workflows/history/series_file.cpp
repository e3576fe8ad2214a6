#include "workflows/history/history.hpp"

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

std::vector<HistorySeries> read_series_file(const std::string& file) {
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
