#include "store/cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "formats/json_document.hpp"
#include "process/command.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"

namespace regress::store {
namespace {

constexpr int record_version = 1;
constexpr const char* record_name = "record.json";

// A job that was killed a moment ago, or that only looks at an entry, has let go of it by then.
constexpr std::chrono::milliseconds time_to_let_go(300);

// A record that is damaged, or of another version, is as good as none: the build can be repeated.
std::optional<CacheRecord> read_record(const fs::path& folder) {
    try {
        const formats::JsonValue json =
            formats::JsonValue::parse(read_file(folder / record_name), record_name, "");
        if (json.at("record_version").count() != record_version) return std::nullopt;
        const auto moment = [&](const char* key) {
            return json.has(key) ? static_cast<std::int64_t>(json.at(key).count()) : 0;
        };
        return CacheRecord{json.at("project").text(),
                           json.at("title").text(),
                           json.at("commit").text(),
                           json.at("recipe").text(),
                           json.at("digest").text(),
                           json.at("error").text(),
                           json.at("seconds").number(),
                           json.at("bytes").count(),
                           json.at("state").text() == "unfinished",
                           {moment("started"), moment("ended")}};
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

// Only the user may discard measurements that a job could still go on from.
bool is_still_needed(const CacheListing& entry) {
    return entry.kind == CacheKind::journals && (!entry.record || entry.record->unfinished);
}

}  // namespace

fs::path cache_folder() {
    if (const std::string cache = own_variable("XDG_CACHE_HOME"); !cache.empty())
        return fs::weakly_canonical(fs::absolute(cache) / "regress");
    if (const std::string home = own_variable("HOME"); !home.empty())
        return fs::weakly_canonical(fs::absolute(home) / ".cache/regress");
    throw UsageError("neither XDG_CACHE_HOME nor HOME is set; set one to a writable folder");
}

void reject_cache(const fs::path& folder, std::string_view reason) {
    if (is_disk_full(folder)) throw DiskFull(folder);
    throw UsageError("{}: cannot write to the cache ({}); set XDG_CACHE_HOME to a writable folder",
                     folder.string(), reason);
}

std::string_view name_of(CacheKind kind) {
    constexpr std::array names{"builds", "checkouts", "journals"};
    return names.at(static_cast<std::size_t>(kind));
}

CacheEntry::CacheEntry(fs::path folder, Descriptor lock)
    : folder_(std::move(folder)), lock_(std::move(lock)), record_(read_record(folder_)) {
    std::error_code no_record;
    fs::last_write_time(folder_ / record_name, fs::file_time_type::clock::now(), no_record);
}

void CacheEntry::drop_record() {
    fs::remove(folder_ / record_name);
    record_.reset();
}

void CacheEntry::empty() {
    drop_record();
    for (const fs::path& inside : fs::directory_iterator(folder_)) remove_tree(inside);
}

void CacheEntry::keep(CacheRecord record) {
    constexpr std::uint64_t bytes_of_the_record = 4096;
    record.bytes = bytes_of_the_record + bytes_in(folder_, LinkedFiles::by_share);
    const formats::Json json{
        {"record_version", record_version}, {"state", record.unfinished ? "unfinished" : "finished"},
        {"project", record.project},        {"title", record.title},
        {"commit", record.commit},          {"recipe", record.inputs_digest},
        {"digest", record.digest},          {"error", record.error},
        {"seconds", record.seconds},        {"bytes", record.bytes},
        {"started", record.built.start},    {"ended", record.built.end}};
    write_cached_file(folder_ / record_name, formats::to_text(json));
    record_ = std::move(record);
}

CacheEntry Cache::claim_build(const std::string& key, process::Hold hold,
                              const std::function<bool(const CacheEntry&)>& will_do,
                              process::Backoff backoff) const {
    for (std::size_t copy = 0;; ++copy) {
        // All have names of one length, since that length can move a program's stack and data.
        const std::string number = copy == 0 ? "" : fmt::format("-{:03}", copy);
        const fs::path folder =
            folder_ / name_of(CacheKind::builds) / (key.substr(0, key.size() - number.size()) + number);
        for (process::Backoff grace; grace.waited() < time_to_let_go; grace.pause()) {
            if (hold == process::Hold::shared) {
                CacheEntry entry(folder, process::wait_for_lock(folder, hold, backoff));
                if (will_do(entry)) return entry;
            }
            fs::create_directories(folder);
            Descriptor lock = process::try_lock(folder, process::Hold::alone);
            if (!lock.is_open()) continue;
            CacheEntry entry(folder, std::move(lock));
            if (!will_do(entry)) entry.empty();
            return entry;
        }
    }
}

CacheEntry Cache::claim_free(CacheKind kind, const std::string& key, std::size_t first) const {
    process::Backoff grace;
    for (std::size_t number = first;;) {
        const fs::path folder = folder_ / name_of(kind) / fmt::format("{}-{:03}", key, number);
        fs::create_directories(folder);
        if (Descriptor lock = process::try_lock(folder, process::Hold::alone); lock.is_open())
            return {folder, std::move(lock)};
        if (grace.waited() < time_to_let_go) {
            grace.pause();
        } else {
            ++number;
        }
    }
}

std::vector<CacheListing> Cache::list() const {
    std::vector<CacheListing> entries;
    for (const CacheKind kind : {CacheKind::builds, CacheKind::checkouts, CacheKind::journals}) {
        std::error_code gone;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / name_of(kind), gone)) {
            if (!fs::is_directory(entry.symlink_status(gone))) continue;
            entries.push_back(
                {kind, entry, read_record(entry), fs::last_write_time(entry.path() / record_name, gone)});
        }
    }
    std::ranges::sort(entries, std::greater(), &CacheListing::used);
    return entries;
}

Removal Cache::remove(const std::function<bool(const CacheListing&)>& is_unwanted) const {
    Removal removal;
    for (const CacheListing& entry : list()) {
        if (!is_unwanted(entry)) continue;
        const Descriptor lock = process::try_lock(entry.folder, process::Hold::alone);
        // It may have been finished or used since it was listed.
        std::error_code gone;
        if (!lock.is_open() || fs::last_write_time(entry.folder / record_name, gone) != entry.used) {
            ++removal.in_use;
            continue;
        }
        std::error_code refused;
        fs::remove(entry.folder / record_name, refused);
        if (refused) reject_cache(folder_, refused.message());
        ++removal.entries;
        removal.bytes += entry.record ? entry.record->bytes : 0;
        remove_tree(entry.folder);
    }
    return removal;
}

void Cache::trim(std::uint64_t limit) const {
    std::uint64_t bytes = 0;
    remove([&](const CacheListing& entry) {
        if (is_still_needed(entry)) return false;
        if (!entry.record) return true;
        bytes += entry.record->bytes;
        return bytes > limit;
    });
}

}  // namespace regress::store
