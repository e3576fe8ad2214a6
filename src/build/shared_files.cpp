#include "build/shared_files.hpp"

#include "isolation/file_kinds.hpp"
#include "process/signals.hpp"
#include "util/folders.hpp"

namespace regress::build {

void share_files(const fs::path& folder, const store::Cache& cache) {
    constexpr std::size_t most_donors = 8;
    std::vector<fs::path> donors;
    for (const store::CacheListing& entry : cache.list()) {
        if (entry.record && donors.size() < most_donors && fs::exists(entry.folder / folder.filename()))
            donors.push_back(entry.folder / folder.filename());
    }
    if (donors.empty()) return;
    const fs::path link = folder.parent_path() / "link";
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder)) {
        process::throw_if_interrupted();
        if (!fs::is_regular_file(file.symlink_status()) || file.hard_link_count() > 1) continue;
        for (const fs::path& donor : donors) {
            std::error_code gone;
            fs::create_hard_link(donor / file.path().lexically_relative(folder), link, gone);
            if (gone) continue;
            if (fs::symlink_status(link).permissions() == file.status().permissions() &&
                !fs::is_symlink(link) && isolation::have_same_bytes(link, file)) {
                fs::rename(link, file);
                break;
            }
            fs::remove(link);
        }
    }
}

void lay_files_over(const fs::path& from, const fs::path& to, bool may_link) {
    fs::create_directories(to);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
        process::throw_if_interrupted();
        const fs::path name = entry.path().lexically_relative(from);
        const fs::path place = to / name;
        const fs::file_status status = entry.symlink_status();
        // What is there may be a link, which must not be written through.
        if (!fs::is_directory(status) || !fs::is_directory(fs::symlink_status(place))) remove_tree(place);
        if (fs::is_directory(status)) fs::create_directory(place);
        if (fs::is_symlink(status)) fs::copy_symlink(entry, place);
        if (!fs::is_regular_file(status)) continue;
        // The installers rewrite their own hidden files where they are.
        const bool is_linked = may_link && isolation::is_of_a_package("/" / from.filename() / name) &&
                               name.filename().native().front() != '.' && name.extension() != ".pth" &&
                               name.extension() != ".cfg";
        std::error_code too_many;
        if (is_linked) fs::create_hard_link(entry, place, too_many);
        if (is_linked && !too_many) continue;
        fs::copy_file(entry, place);
        fs::last_write_time(place, entry.last_write_time());
    }
}

}  // namespace regress::build
