#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "results/report.hpp"
#include "util/fs.hpp"

namespace regress::store {

// One of a config's benchmarks, or the command line's, as it was recorded.
struct RecordedBenchmark {
    std::string name;  // which its rows hold too
    OptionValues options;
    std::string folder = ".";  // where its commands started, from the project's top
    std::string code;          // equal for recordings of the same code
    Params kept;               // the copy of each program, by the word that started it
    std::string revision;  // these two are the snapshot's, unless the benchmark was recorded again by itself
    std::int64_t started = 0;
    bool is_whole = true;  // its recipe, which before version 4 lacked some options and all secret variables
    std::vector<std::string> secrets;  // those variables
    Params answers;                    // the fingerprint of each variant's result, by its title
};

// A baseline's recording on one platform.
struct Snapshot {
    std::string platform;
    std::string revision;      // the commit that was measured; empty if there were uncommitted changes
    std::int64_t started = 0;  // nanoseconds since 1970; a file that is newer is not the old code
    std::vector<RecordedBenchmark> benchmarks;
    Report report;
    // For each row, the log ratios between successive recordings of the same code.
    std::vector<std::vector<double>> drifts;
};

struct Baseline {
    std::string name;
    fs::path file;
    std::vector<Snapshot> snapshots;  // the newest first; never empty

    // Where a kept program lies, if this copy of the project has it.
    [[nodiscard]] fs::path path_of_kept(const std::string& copy) const;
};

// The baselines of one project: a JSON file each, under .regress/baselines.
class Baselines {
public:
    static constexpr int format_version = 4;

    enum class Replace : std::uint8_t { all, only_its_benchmarks };

    explicit Baselines(const fs::path& project);

    // Refuses a name that is not a plain file name.
    [[nodiscard]] fs::path path_of(const std::string& name) const;

    [[nodiscard]] std::vector<std::string> names() const;

    // With a slash, the name is a file's path. An unknown name, a damaged file and a newer format are each a
    // UsageError.
    [[nodiscard]] Baseline load(const std::string& name) const;

    // Throws unless `save` could succeed, and would replace nothing but a baseline that we can read.
    void require_savable(const std::string& name) const;

    // Replaces the platform's recording, and learns the drift from it. `programs` holds the bytes of each
    // kept copy. True if there was one to replace.
    // NOLINTNEXTLINE(modernize-use-nodiscard)
    bool save(const std::string& name, Snapshot snapshot, const Params& programs = {},
              Replace replace = Replace::all) const;

    // One platform's recording, or without one, the whole baseline, even if it is damaged.
    void remove(const std::string& name, const std::string& platform = "") const;

private:
    void write(const Baseline& baseline) const;

    fs::path folder_;
};

// Refuses a platform that the baseline lacks.
const Snapshot& snapshot_on(const Baseline& baseline, const std::string& platform);

}  // namespace regress::store
