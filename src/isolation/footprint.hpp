// What builds and runs have left outside their checkouts, where another side could come upon it.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "store/cache.hpp"
#include "trace/file_trace.hpp"

namespace regress::isolation {

struct Footprint {
    std::string owner;  // the same for a build and the runs of its tree
    store::TimeSpan span;
    bool is_of_a_run = false;
    bool is_complete = true;
    std::map<fs::path, std::string> opened;  // its own files, from their top, with digests
    std::map<fs::path, std::string> made;    // outside; with a digest if its side may use them
    std::set<fs::path> programs;

    // Beside the build's tree. Absent if none is there, or one of another version.
    static std::optional<Footprint> read(const fs::path& home);
    void write(const fs::path& home) const;
    static void remove(const fs::path& home);
};

// A side's own files.
struct Checkout {
    fs::path top;
    fs::path folder;  // where commands start
    fs::path prefix;
    std::shared_ptr<const Footprint> build;  // if it was built, and that was traced

    [[nodiscard]] bool holds(const fs::path& file) const;
    [[nodiscard]] std::string owner() const { return build ? build->owner : top.string(); }
};

// Of a command that ran in that span. A source of its own is told from another by `digest_of_source`.
Footprint footprint_of(const trace::FileTrace& files, const Checkout& tree, store::TimeSpan span,
                       bool is_of_a_run);
std::string digest_of_source(const fs::path& file);
std::string digest_of(const fs::path& file);

// The footprints that a job knows of.
class Ledger {
public:
    void add(Footprint footprint) { known_.push_back(std::move(footprint)); }
    // That of a cached build, which is read only once a file dates from its time.
    void add_kept(store::TimeSpan span, const fs::path& home) { unread_.emplace(home, span); }

    [[nodiscard]] const std::deque<Footprint>& known() const { return known_; }

    // The build or run of another owner that last wrote the file. Null if there is none.
    const Footprint* other_writer_of(const fs::path& file, const std::string& owner);

private:
    std::deque<Footprint> known_;
    std::map<fs::path, store::TimeSpan> unread_;
};

}  // namespace regress::isolation
