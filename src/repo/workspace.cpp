#include "repo/workspace.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <cstdlib>
#include <cstring>
#include <string>

#include "results/errors.hpp"

namespace regress {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view job_prefix = "job-";

// Closed if the lock could not be had. The kernel releases it however we end.
Descriptor lock(const fs::path& folder, int how) {
    Descriptor descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (flock(descriptor.number(), how) != 0) descriptor.close();
    return descriptor;
}

void remove_tree(const fs::path& folder) noexcept {
    std::error_code error;
    fs::remove_all(folder, error);
    if (!error) return;
    // Some builds leave folders that may not be written to.
    for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        if (fs::is_directory(entry->symlink_status(error)))
            fs::permissions(*entry, fs::perms::owner_all, fs::perm_options::add, error);
    }
    fs::remove_all(folder, error);
}

void remove_abandoned_jobs(const fs::path& jobs) {
    for (const fs::path& job : fs::directory_iterator(jobs)) {
        if (job.filename().native().starts_with(job_prefix) && lock(job, LOCK_EX | LOCK_NB).is_open())
            remove_tree(job);
    }
}

[[noreturn]] void reject_cache(const fs::path& folder, std::string_view reason) {
    throw UsageError(
        fmt::format("{}: cannot make a folder for checkouts: {}; set XDG_CACHE_HOME to a writable folder",
                    folder.string(), reason));
}

}  // namespace

fs::path cache_folder() {
    const char* cache = std::getenv("XDG_CACHE_HOME");
    if (cache != nullptr && *cache != '\0') return fs::absolute(cache) / "regress";
    const char* home = std::getenv("HOME");
    if (home != nullptr && *home != '\0') return fs::absolute(home) / ".cache/regress";
    throw UsageError("neither XDG_CACHE_HOME nor HOME is set; set one to a writable folder");
}

Workspace::Workspace(const fs::path& cache) {
    std::error_code error;
    fs::create_directories(cache / "work", error);
    if (error) reject_cache(cache, error.message());
    const fs::path jobs = fs::canonical(cache / "work");

    // Held so that nobody takes our new folder for abandoned before we have locked it.
    const Descriptor turn = lock(jobs, LOCK_EX);
    remove_abandoned_jobs(jobs);
    std::string name = jobs / fmt::format("{}XXXXXX", job_prefix);
    if (mkdtemp(name.data()) == nullptr) reject_cache(jobs, std::strerror(errno));
    folder_ = name;
    lock_ = lock(folder_, LOCK_EX);
}

Workspace::~Workspace() {
    remove_tree(folder_);
}

fs::path Workspace::new_folder() {
    fs::path folder = folder_ / fmt::format("{:05}", folders_++);
    fs::create_directory(folder);
    return folder;
}

}  // namespace regress
