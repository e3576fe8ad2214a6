#include "workflows/bisect/resumable_journal.hpp"

#include <fmt/core.h>

#include <utility>

#include "git/digest.hpp"
#include "util/strings.hpp"

namespace regress::bisect {
namespace {

// Empty for a file that is gone or may not be read.
std::string stamp_of(const fs::path& file) {
    constexpr std::uintmax_t most_bytes_to_read = 64U << 20U;
    if (access(file.c_str(), R_OK) != 0 || !fs::is_regular_file(file)) return "";
    if (fs::file_size(file) <= most_bytes_to_read)
        return git::Digest().add_content(fs::canonical(file)).text();
    return fmt::format("{} {}", fs::file_size(file), fs::last_write_time(file).time_since_epoch().count());
}

std::optional<std::string> changed_input(const store::Journal& journal) {
    for (const auto& [file, stamp] : journal.inputs()) {
        if (const std::string now = stamp_of(file); !now.empty() && now != stamp) return file;
    }
    return std::nullopt;
}

store::CacheEntry claim_journal(const store::Cache& cache, const ResumableJournal::Job& job,
                                Progress& progress) {
    std::string key = job.key;
    bool has_own = false;
    bool has_other = false;
    for (const store::CacheListing& each : cache.list()) {
        if (each.kind != store::CacheKind::journals || !each.record || !each.record->unfinished) continue;
        if (each.folder.filename().native().starts_with(job.earlier_key)) key = job.earlier_key;
        has_own = has_own || each.folder.filename().native().starts_with(key);
        has_other = has_other ||
                    (each.record->project == job.record.project && each.record->title == job.record.title);
    }
    if (has_other && !has_own && !job.fresh)
        progress.step(
            "Starting anew, since the unfinished search of this range had other options or variables.");
    // One that starts over gets today's key.
    if (job.fresh && key != job.key)
        cache.claim_free(store::CacheKind::journals, std::exchange(key, job.key)).empty();
    return cache.claim_free(store::CacheKind::journals, key);
}

}  // namespace

store::Journal ResumableJournal::open(store::CacheEntry& entry, const Job& job, Progress& progress) {
    const fs::path file = entry.folder() / "journal.sqlite";
    const auto& record = entry.record();
    if (!job.fresh && (!record || record->unfinished)) {
        store::Journal journal(file);
        const auto changed = changed_input(journal);
        if (!changed) return journal;
        progress.step(fmt::format("Starting over, since {} has changed.", *changed));
    }
    entry.empty();
    return store::Journal(file);
}

ResumableJournal::ResumableJournal(const store::Cache& cache, Job job, Progress& progress)
    : job_(std::move(job)),
      entry_(claim_journal(cache, job_, progress)),
      journal_(open(entry_, job_, progress)) {
    job_.record.unfinished = true;
    entry_.keep(job_.record);
    if (journal_.earlier_runs() > 0) {
        progress.step(fmt::format("Going on after {} from the journal; --fresh starts over.",
                                  count_of(journal_.earlier_runs(), "run")));
        return;
    }
    Params& stamps = inputs_before_.emplace();
    for (const fs::path& file : job_.inputs) stamps[file] = stamp_of(file);
}

void ResumableJournal::add_pair(const store::Journal::PairKey& key, const store::LoggedPair& pair) {
    if (std::optional<Params> inputs = std::exchange(inputs_before_, std::nullopt)) {
        // What the runs change themselves, such as a log, is no input.
        std::erase_if(*inputs, [](const auto& input) {
            return input.second.empty() || stamp_of(input.first) != input.second;
        });
        journal_.note_inputs(*inputs);
    }
    journal_.add_pair(key, pair);
}

void ResumableJournal::finish() {
    job_.record.unfinished = false;
    entry_.keep(job_.record);
}

}  // namespace regress::bisect
