#include "store/baselines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "formats/own_json.hpp"
#include "formats/source_text.hpp"
#include "process/lock.hpp"
#include "shell/secrets.hpp"
#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"

namespace regress::store {
namespace {

class NewerBaseline : public FileError {
public:
    using FileError::FileError;
};

fs::path kept_folder_of(const fs::path& file) {
    return file.parent_path() / "kept" / file.stem();
}

// Earlier releases told of them only in a note.
std::vector<std::string> secrets_noted(const Report& report) {
    std::vector<std::string> names;
    for (const std::string& note : report.notes.texts()) {
        if (const std::size_t end = note.find(" looks like a secret and was not stored");
            end != std::string::npos)
            names.push_back(note.substr(0, end));
    }
    return names;
}

RecordedBenchmark read_benchmark(const formats::JsonValue& json, const Snapshot& snapshot) {
    RecordedBenchmark benchmark{.name = json.text_at("name"),
                                .folder = json.at("folder").text(),
                                .code = json.text_at("code"),
                                .kept = json.texts_at("kept"),
                                .revision = snapshot.revision,
                                .started = snapshot.started,
                                .is_whole = json.has("whole_recipe"),
                                .answers = json.texts_at("answers")};
    if (json.has("started")) {
        benchmark.revision = json.text_at("revision");
        benchmark.started = static_cast<std::int64_t>(json.at("started").count());
    }
    if (!json.has("secrets")) benchmark.secrets = secrets_noted(snapshot.report);
    for (const formats::JsonValue& name : json.items_at("secrets")) benchmark.secrets.push_back(name.text());
    for (const formats::JsonValue& option : json.at("recipe").members()) {
        for (const formats::JsonValue& value : option.items())
            shell::note_secrets_in(benchmark.options[std::string(option.key())].emplace_back(value.text()));
    }
    return benchmark;
}

Snapshot read_snapshot(const formats::JsonValue& json) {
    Snapshot snapshot{.report = formats::read_recording(json)};
    snapshot.platform = json.at("platform").text();
    snapshot.revision = json.text_at("revision");
    snapshot.started = static_cast<std::int64_t>(json.at("started").count());
    for (const formats::JsonValue& each : json.at("benchmarks").items())
        snapshot.benchmarks.push_back(read_benchmark(each, snapshot));
    if (snapshot.benchmarks.empty()) json.at("benchmarks").reject("a list of one benchmark or more");
    for (const formats::JsonValue& row : json.at("results").items()) {
        std::vector<double>& drifts = snapshot.drifts.emplace_back();
        for (const formats::JsonValue& drift : row.items_at("drifts")) drifts.push_back(drift.number());
    }
    return snapshot;
}

formats::Json snapshot_json(const Snapshot& snapshot) {
    formats::Json json{
        {"platform", snapshot.platform},
        {"revision", snapshot.revision.empty() ? formats::Json() : formats::Json(snapshot.revision)},
        {"started", snapshot.started},
        {"benchmarks", formats::Json::array()}};
    for (const RecordedBenchmark& each : snapshot.benchmarks) {
        json["benchmarks"].push_back({{"name", each.name},
                                      {"recipe", each.options},
                                      {"folder", each.folder},
                                      {"code", each.code},
                                      {"kept", each.kept},
                                      {"secrets", each.secrets}});
        if (!each.answers.empty()) json["benchmarks"].back()["answers"] = each.answers;
        if (each.is_whole) json["benchmarks"].back()["whole_recipe"] = true;
        if (each.started > snapshot.started)
            json["benchmarks"].back().update({{"revision", each.revision}, {"started", each.started}});
    }
    json.update(formats::to_json(snapshot.report));
    for (std::size_t row = 0; row < snapshot.drifts.size(); ++row)
        json["results"][row]["drifts"] = snapshot.drifts[row];
    return json;
}

// Where the code has changed, the step from the earlier recording says nothing of the machine.
void learn_drift(Snapshot& snapshot, const Snapshot& earlier) {
    constexpr std::size_t most_drifts = 20;
    const auto benchmark_of = [](const Snapshot& in, const Row& row) {
        const auto found = std::ranges::find(in.benchmarks, row.benchmark, &RecordedBenchmark::name);
        return found != in.benchmarks.end() ? *found : RecordedBenchmark();
    };
    const std::vector<Row>& before = earlier.report.rows;
    for (std::size_t place = 0; place < snapshot.report.rows.size(); ++place) {
        const Row& row = snapshot.report.rows[place];
        const auto old =
            std::ranges::find_if(before, [&](const Row& each) { return is_of(each, row.id, row.metric); });
        if (old == before.end()) continue;
        const std::optional<Series>& then = old->a;
        if (!then || !row.a) continue;
        std::vector<double>& drifts = snapshot.drifts[place] = earlier.drifts.at(old - before.begin());
        const std::string code = benchmark_of(snapshot, row).code;
        const double step = stats::log_ratio(stats::median(then->samples), stats::median(row.a->samples));
        if (!code.empty() && code == benchmark_of(earlier, *old).code &&
            std::abs(step) < stats::log_ratio_limit)
            drifts.push_back(step);
        if (drifts.size() > most_drifts) drifts.erase(drifts.begin());
    }
}

// The snapshot's own revision stays that of its oldest benchmark.
void keep_other_benchmarks(Snapshot& snapshot, const Snapshot& earlier) {
    for (const RecordedBenchmark& benchmark : earlier.benchmarks) {
        if (benchmark.name.empty() || contains(snapshot.benchmarks, benchmark.name, &RecordedBenchmark::name))
            continue;
        snapshot.benchmarks.push_back(benchmark);
        for (std::size_t row = 0; row < earlier.report.rows.size(); ++row) {
            if (earlier.report.rows[row].benchmark != benchmark.name) continue;
            snapshot.report.rows.push_back(earlier.report.rows[row]);
            snapshot.drifts.push_back(earlier.drifts.at(row));
        }
        snapshot.report.device_models.insert(earlier.report.device_models.begin(),
                                             earlier.report.device_models.end());
        if (benchmark.started >= snapshot.started) continue;
        snapshot.revision = benchmark.revision;
        snapshot.started = benchmark.started;
    }
}

void remove_unused_copies(const Baseline& baseline) {
    const fs::path folder = kept_folder_of(baseline.file);
    std::set<fs::path> used;
    for (const Snapshot& snapshot : baseline.snapshots) {
        for (const RecordedBenchmark& benchmark : snapshot.benchmarks) {
            for (const auto& [word, copy] : benchmark.kept)
                used.insert(folder / fs::path(copy).parent_path());
        }
    }
    std::error_code none;
    for (const fs::path& each : fs::directory_iterator(folder, none)) {
        used.contains(each) ? remove_drafts(each) : remove_tree(each);
    }
    if (used.empty()) fs::remove(folder, none);
}

Descriptor lock_to_write(const fs::path& folder) {
    process::Backoff backoff;
    return process::wait_for_lock(folder, process::Hold::alone, backoff);
}

}  // namespace

fs::path Baseline::path_of_kept(const std::string& copy) const {
    const fs::path folder = fs::absolute(kept_folder_of(file)).lexically_normal();
    const fs::path path = (folder / copy).lexically_normal();
    std::error_code none;
    return lies_in(path, folder) && fs::is_regular_file(path, none) ? path : fs::path();
}

Baselines::Baselines(const fs::path& project) : folder_(project / own_folder / "baselines") {}

fs::path Baselines::path_of(const std::string& name) const {
    constexpr std::size_t longest_name = 200;
    if (name.empty() || name.size() > longest_name || name.starts_with('.') ||
        name.find('/') != std::string::npos || printable(name) != name) {
        throw UsageError(
            "'{}' cannot name a baseline; use a short name like v1.4, with no slash and no leading dot",
            name);
    }
    return folder_ / (name + ".json");
}

std::vector<std::string> Baselines::names() const {
    std::vector<std::string> names;
    std::error_code no_folder;
    for (const fs::path& file : fs::directory_iterator(folder_, no_folder)) {
        if (file.extension() == ".json") names.push_back(file.stem());
    }
    std::ranges::sort(names);
    return names;
}

Baseline Baselines::load(const std::string& name) const {
    const bool is_path = name.find('/') != std::string::npos;
    Baseline baseline{name, is_path ? fs::path(name) : path_of(name)};
    if (!is_path && !fs::exists(baseline.file)) {
        throw UsageError("unknown baseline '{}' in {}; {}", name, folder_.string(),
                         suggest(name, names(), "there are none yet, so make one with regress record NAME"));
    }
    const formats::JsonValue json = formats::JsonValue::parse(
        read_file(baseline.file, formats::most_input_bytes), fs::proximate(baseline.file),
        "restore the file, or delete it and record the baseline again");
    const formats::JsonValue version = json.at("baseline_version");
    if (version.count() > format_version) {
        throw NewerBaseline(fmt::format(
            "{}: this baseline has format version {}, and this regress knows only {}; upgrade regress",
            version.place(), version.count(), format_version));
    }
    if (version.count() < 2) version.reject("a format version from 2 on");
    baseline.snapshots = {read_snapshot(json)};
    for (const formats::JsonValue& other : json.items_at("other_platforms"))
        baseline.snapshots.push_back(read_snapshot(other));
    return baseline;
}

void Baselines::require_savable(const std::string& name) const {
    require_writable(path_of(name));
    if (fs::exists(path_of(name))) std::ignore = load(name);
}

bool Baselines::save(const std::string& name, Snapshot snapshot, const Params& programs,
                     Replace replace) const {
    require_writable(path_of(name));
    const Descriptor lock = lock_to_write(folder_);
    Baseline baseline = fs::exists(path_of(name)) ? load(name) : Baseline{name, path_of(name)};
    formats::Json masked = snapshot_json(snapshot);
    if (formats::change_texts(masked, shell::with_secrets_masked))
        snapshot = read_snapshot(formats::JsonValue::parse(formats::to_text(masked), name, ""));
    snapshot.drifts.resize(snapshot.report.rows.size());
    const auto earlier = std::ranges::find(baseline.snapshots, snapshot.platform, &Snapshot::platform);
    const bool replaces = earlier != baseline.snapshots.end();
    if (replaces) {
        learn_drift(snapshot, *earlier);
        if (replace == Replace::only_its_benchmarks) keep_other_benchmarks(snapshot, *earlier);
        baseline.snapshots.erase(earlier);
    }
    baseline.snapshots.insert(baseline.snapshots.begin(), std::move(snapshot));

    // Before the file that names them.
    const fs::path kept = kept_folder_of(baseline.file);
    if (!programs.empty()) write_file(kept.parent_path() / ".gitignore", "*\n");
    for (const auto& [copy, bytes] : programs) {
        write_file(kept / copy, bytes);
        fs::permissions(kept / copy, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                        fs::perm_options::add);
    }
    write(baseline);
    return replaces;
}

void Baselines::remove(const std::string& name, const std::string& platform) const {
    Baseline baseline{name, path_of(name)};
    if (!fs::exists(baseline.file)) std::ignore = load(name);
    require_writable(baseline.file);
    const Descriptor lock = lock_to_write(folder_);
    try {
        baseline = load(name);
    } catch (const NewerBaseline&) {
        throw;
    } catch (const FileError&) {
        if (!platform.empty()) throw;
    }
    const std::string chosen = platform.empty() ? "" : snapshot_on(baseline, platform).platform;
    std::erase_if(baseline.snapshots,
                  [&](const Snapshot& each) { return platform.empty() || each.platform == chosen; });
    write(baseline);
}

void Baselines::write(const Baseline& baseline) const {
    if (baseline.snapshots.empty()) {
        fs::remove(path_of(baseline.name));
    } else {
        formats::Json json{{"baseline_version", format_version}};
        json.update(snapshot_json(baseline.snapshots.front()));
        json["other_platforms"] = formats::Json::array();
        for (const Snapshot& other : std::span(baseline.snapshots).subspan(1))
            json["other_platforms"].push_back(snapshot_json(other));
        write_file(path_of(baseline.name), formats::to_text(json));
    }
    remove_unused_copies(baseline);
    remove_drafts(folder_);
    remove_drafts(kept_folder_of(baseline.file).parent_path());
}

const Snapshot& snapshot_on(const Baseline& baseline, const std::string& platform) {
    std::vector<std::string> known;
    for (const Snapshot& snapshot : baseline.snapshots) {
        if (snapshot.platform == platform) return snapshot;
        known.push_back(snapshot.platform);
    }
    throw OptionError(Place::of_option("platform"), "baseline {} has no recording for '{}'; {}",
                      baseline.name, platform, suggest(platform, known));
}

}  // namespace regress::store
