#include "build/manifest.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <string>
#include "store/cache.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::build {

namespace {

constexpr const char* manifest_name = "manifest";
constexpr const char* manifest_version = "1";

using Stamps = std::map<std::string, std::string>;  // by path

// A run such as `cargo bench` or `make run` starts a build tool, which rewrites its own notes.
bool is_bookkeeping(const fs::path& file) {
    static const Regex name(
        R"(\A(?:\.git|\.rustc_info\.json|\.cargo-lock|\.ninja_\w+|\.lock|Testing|CMakeFiles|.*\.(?:d|pyc))\z)");
    return name.is_in(file.filename().native());
}

// Only folders are listed, since the files beside them are the cache's own.
Stamps stamps_in(const fs::path& folder) {
    Stamps stamps;
    std::error_code gone;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, gone);
    for (; entry != fs::recursive_directory_iterator(); entry.increment(gone)) {
        if (entry.depth() == 0) continue;
        std::string& stamp = stamps[entry->path().lexically_relative(folder)];
        if (is_bookkeeping(*entry)) {
            entry.disable_recursion_pending();
        } else if (fs::is_regular_file(entry->symlink_status(gone))) {
            stamp = fmt::format("{} {}", entry->file_size(gone),
                                entry->last_write_time(gone).time_since_epoch().count());
        }
    }
    return stamps;
}

Stamps read_manifest(const fs::path& folder) {
    const std::vector<std::string> fields = split(read_file(folder / manifest_name), '\0');
    Stamps stamps;
    for (std::size_t path = 1; path + 1 < fields.size(); path += 2) stamps[fields[path]] = fields[path + 1];
    return stamps;
}

}  // namespace

void write_manifest(const fs::path& folder) {
    std::vector<std::string> fields{manifest_version};
    for (const auto& [path, stamp] : stamps_in(folder)) fields.insert(fields.end(), {path, stamp});
    try {
        write_file(folder / manifest_name, join(fields, std::string(1, '\0')));
    } catch (const UsageError& error) {
        store::reject_cache(folder, error.what());
    }
}

void remove_manifest(const fs::path& folder) {
    fs::remove(folder / manifest_name);
}

std::string first_altered(const fs::path& folder) {
    if (!fs::exists(folder / manifest_name)) return "";
    if (split(read_file(folder / manifest_name), '\0').front() != manifest_version) return manifest_name;
    const Stamps now = stamps_in(folder);
    for (const auto& [path, stamp] : read_manifest(folder)) {
        const auto found = now.find(path);
        if (found == now.end() || found->second != stamp) return path;
    }
    return "";
}

void remove_unlisted(const fs::path& folder) {
    if (!fs::exists(folder / manifest_name)) return;
    const Stamps listed = read_manifest(folder);
    for (const auto& [path, stamp] : stamps_in(folder)) {
        if (!listed.contains(path)) remove_tree(folder / path);
    }
}

}  // namespace regress::build
