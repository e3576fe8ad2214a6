// Every build and every pair of one bisect, as it happens. A search is a function of its seed and of what it
// was told, so telling it the same again takes it to where it stood. Each pair is told once at most, so one
// that takes another way, as a later release may, is merely slower.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "results/row.hpp"
#include "stats/pair.hpp"
#include "store/database.hpp"

namespace regress::store {

// Only a build that succeeded: failures are for the cache to remember, and for the user to clear.
struct LoggedBuild {
    std::string digest;
    double seconds = 0;
};

struct LoggedRun {
    Values values;
    Values counters;
    bool timed_out = false;
    Params gaps;
    std::string error;
};

// A single run is stored as a pair with one side, which `order` gives as the first.
struct LoggedPair {
    LoggedRun a;
    LoggedRun b;
    std::size_t runs = 0;  // warm-ups included
    double seconds = 0;
    stats::Order order = stats::Order::unknown;
};

class Journal {
public:
    static constexpr int format_version = 2;

    // A benchmark's title, then the names of A and B.
    using PairKey = std::tuple<std::string, std::string, std::string>;

    struct Start {
        std::uint64_t seed = 0;
        std::vector<std::string> cached;  // the points whose builds were at hand
    };

    // Reads the file, or makes it. One of another format is refused untouched.
    explicit Journal(const fs::path& file);

    // Absent until the job has begun.
    [[nodiscard]] const std::optional<Start>& start() const { return start_; }
    void begin(const Start& start);

    // The files that the runs read, each with its digest.
    [[nodiscard]] const Params& inputs() const { return inputs_; }
    void note_inputs(const Params& inputs);

    [[nodiscard]] std::optional<LoggedBuild> find_build(const std::string& benchmark,
                                                        const std::string& point) const;
    void add_build(const std::string& benchmark, const std::string& point, const LoggedBuild& build);

    // Stores the pair, and puts it behind those that are yet to be taken.
    void add_pair(const PairKey& key, const LoggedPair& pair);
    [[nodiscard]] bool holds_pair(const PairKey& key) const;
    LoggedPair take_pair(const PairKey& key);

    // How many keys of this title have had a pair.
    [[nodiscard]] std::size_t keys_under(const std::string& title) const;

    // The runs that the file held when it was opened.
    [[nodiscard]] std::size_t earlier_runs() const { return earlier_runs_; }

private:
    void load();
    void load_pairs();

    Database database_;
    std::optional<Start> start_;
    Params inputs_;
    std::map<std::pair<std::string, std::string>, LoggedBuild> builds_;
    std::map<PairKey, std::deque<LoggedPair>> pairs_;
    std::int64_t last_pair_ = 0;
    std::size_t earlier_runs_ = 0;
};

}  // namespace regress::store
