#include "build/workspace.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <string>

#include "process/lock.hpp"
#include "process/signals.hpp"
#include "store/cache.hpp"
#include "util/clock.hpp"
#include "util/folders.hpp"

namespace regress::build {
namespace {

constexpr std::string_view job_prefix = "job-";

// Removes the files in the folder. Many large checkouts take minutes, so a job that is asked to stop soon
// leaves the rest to the next. False if it did.
bool remove_unless_stopped(const fs::path& folder) {
    constexpr double patience = 0.5;
    const double start = steady_seconds();
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        if (process::stop_signal() != 0 && steady_seconds() - start > patience) return false;
        if (!entry->is_symlink(error) && entry->is_regular_file(error)) fs::remove(*entry, error);
    }
    return true;
}

}  // namespace

void remove_abandoned_jobs(const fs::path& cache) {
    if (!fs::exists(cache / "work")) return;
    process::Backoff backoff;
    const Descriptor lock = process::wait_for_lock(cache / "work", process::Hold::alone, backoff);
    for (const fs::path& job : fs::directory_iterator(cache / "work")) {
        if (job.filename().native().starts_with(job_prefix) &&
            process::try_lock(job, process::Hold::alone).is_open())
            remove_tree(job);
    }
}

Workspace::Workspace(const fs::path& cache) {
    std::error_code error;
    fs::create_directories(cache / "work", error);
    if (error) store::reject_cache(cache, error.message());
    const fs::path jobs = fs::canonical(cache / "work");
    remove_abandoned_jobs(cache);

    // Held so that nobody takes our new folder for abandoned before we have locked it.
    process::Backoff backoff;
    const Descriptor lock = process::wait_for_lock(jobs, process::Hold::alone, backoff);
    std::string name = jobs / fmt::format("{}XXXXXX", job_prefix);
    if (mkdtemp(name.data()) == nullptr) store::reject_cache(jobs, std::strerror(errno));
    folder_ = name;
    lock_ = process::try_lock(folder_, process::Hold::alone);
}

Workspace::~Workspace() {
    if (remove_unless_stopped(folder_)) remove_tree(folder_);
}

fs::path Workspace::new_folder() {
    fs::path folder = folder_ / fmt::format("{:05}", folders_++);
    fs::create_directory(folder);
    return folder;
}

}  // namespace regress::build
