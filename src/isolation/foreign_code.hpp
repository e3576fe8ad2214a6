#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>
#include "build/build_tree.hpp"
#include "trace/file_trace.hpp"

namespace regress::isolation {

// Whether a run of a private checkout used code that is not that checkout's.

struct TracedRun {
    trace::FileTrace files;
    build::BuildTree tree;
    fs::path project;               // the top of the user's working tree
    std::set<fs::path> shared;      // the files there that its commands name on purpose
    bool is_of_a_revision = false;  // or is compared with one; if not, the working tree's code is its own too
    std::vector<store::TimeSpan> builds;  // of the project, its own among them
};

struct ForeignFile {
    enum class Origin : std::uint8_t { working_tree, installed_copy, other_build };

    fs::path path;
    Origin origin;
    fs::path own;  // what the checkout has in its place, if anything
};

// The first such file.
std::optional<ForeignFile> find_foreign_file(const TracedRun& run);

// Whether it opened any file of its checkout or its {prefix}.
bool reads_own_files(const TracedRun& run);

}  // namespace regress::isolation
