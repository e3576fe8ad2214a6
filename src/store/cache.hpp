// What outlasts a job: builds, incremental checkouts and journals. Each entry is a folder that its users
// lock. Its record is written last, so an entry without one is unfinished, whatever it holds.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "process/lock.hpp"

namespace regress::store {

// $XDG_CACHE_HOME/regress, or ~/.cache/regress.
fs::path cache_folder();

// For a cache that cannot be written to: throws DiskFull or a UsageError.
[[noreturn]] void reject_cache(const fs::path& folder, std::string_view reason);

enum class CacheKind : std::uint8_t { builds, checkouts, journals };

std::string_view name_of(CacheKind kind);

// From a build's start to its end, in nanoseconds by the clock that dates files.
struct TimeSpan {
    std::int64_t start = 0;
    std::int64_t end = 0;

    [[nodiscard]] bool holds(std::int64_t moment) const { return start <= moment && moment <= end; }
    bool operator==(const TimeSpan&) const = default;
};

struct CacheRecord {
    std::string project;
    std::string title;
    std::string commit;         // empty unless it is a plain commit's build
    std::string inputs_digest;  // of all that went into a build, its source apart
    std::string digest;         // equal for builds that are the same
    std::string error;          // how the build failed, as the end of a sentence
    double seconds = 0;
    std::uint64_t bytes = 0;
    bool unfinished = false;  // a journal that is still needed, or a build whose inputs changed under it
    TimeSpan built;
};

class CacheEntry {
public:
    CacheEntry(fs::path folder, Descriptor lock);

    [[nodiscard]] const fs::path& folder() const { return folder_; }
    [[nodiscard]] const std::optional<CacheRecord>& record() const { return record_; }

    // These need the entry to be held alone.
    void drop_record();
    void empty();
    void keep(CacheRecord record);

    void share() const { process::share(lock_); }

private:
    fs::path folder_;
    Descriptor lock_;
    std::optional<CacheRecord> record_;
};

struct CacheListing {
    CacheKind kind;
    fs::path folder;
    std::optional<CacheRecord> record;
    fs::file_time_type used;
};

struct Removal {
    std::size_t entries = 0;
    std::uint64_t bytes = 0;
    std::size_t in_use = 0;  // and therefore left
};

class Cache {
public:
    explicit Cache(fs::path folder) : folder_(std::move(folder)) {}

    // An entry for this build that no other job has for itself: one that `will_do`, or else an empty one,
    // held alone, to build it in. Only with `Hold::shared` does it wait for another job's build, so whoever
    // asks that way must share the entry or let it go once that is built.
    [[nodiscard]] CacheEntry claim_build(const std::string& key, process::Hold hold,
                                         const std::function<bool(const CacheEntry&)>& will_do,
                                         process::Backoff backoff) const;

    // The first entry for this key that nobody holds, from number `first` on. It is held alone.
    [[nodiscard]] CacheEntry claim_free(CacheKind kind, const std::string& key, std::size_t first = 0) const;

    // The most recently used first.
    [[nodiscard]] std::vector<CacheListing> list() const;

    // Removes the entries that `is_unwanted` names, except those in use.
    Removal remove(const std::function<bool(const CacheListing&)>& is_unwanted)
        const;  // NOLINT(modernize-use-nodiscard)

    // Removes unfinished builds, and the least recently used entries beyond `limit` bytes.
    void trim(std::uint64_t limit) const;

private:
    fs::path folder_;
};

}  // namespace regress::store
