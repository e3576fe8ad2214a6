#include "util/folders.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>

namespace regress::inline util {

void remove_tree(const fs::path& folder) noexcept {
    std::error_code error;
    fs::remove_all(folder, error);
    if (!error) return;
    for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        if (fs::is_directory(entry->symlink_status(error)))
            fs::permissions(*entry, fs::perms::owner_all, fs::perm_options::add, error);
    }
    fs::remove_all(folder, error);
}

std::uint64_t bytes_in(const fs::path& folder, LinkedFiles linked) {
    constexpr std::uint64_t block = 512;
    std::uint64_t bytes = 0;
    std::set<ino_t> linked_files;  // count once
    std::error_code error;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
    for (; entry != fs::recursive_directory_iterator(); entry.increment(error)) {
        struct stat status{};
        if (lstat(entry->path().c_str(), &status) != 0) continue;
        if (linked == LinkedFiles::by_share && S_ISREG(status.st_mode)) {
            bytes += block * status.st_blocks / std::max<nlink_t>(status.st_nlink, 1);
        } else if (status.st_nlink == 1 || linked_files.insert(status.st_ino).second) {
            bytes += block * status.st_blocks;
        }
    }
    return bytes;
}

bool is_disk_full(const fs::path& folder) {
    constexpr std::uintmax_t useful_bytes = 256U << 10U;
    std::error_code unknown;
    const fs::space_info space = fs::space(folder, unknown);
    return !unknown && space.capacity > 0 && space.available < useful_bytes;
}

bool lies_in(const fs::path& path, const fs::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace regress::inline util
