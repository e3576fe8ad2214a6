#include "build/workspace.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <string>

#include "process/lock.hpp"
#include "store/cache.hpp"
#include "util/folders.hpp"

namespace regress::build {
namespace {

constexpr std::string_view job_prefix = "job-";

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
    remove_tree(folder_);
}

fs::path Workspace::new_folder() {
    fs::path folder = folder_ / fmt::format("{:05}", folders_++);
    fs::create_directory(folder);
    return folder;
}

}  // namespace regress::build
