#include "settings/project_files.hpp"

#include "util/files.hpp"

namespace regress::settings {

ProjectFiles::ProjectFiles(fs::path folder) : folder_(std::move(folder)) {
    static const Regex foreign(
        R"(\A(?:\..*|_deps|node_modules|target|vendor|third.?party|3rdparty|extern(?:al)?|site-packages)\z)");
    constexpr std::size_t most_files = 100'000;
    std::error_code error;
    fs::recursive_directory_iterator entry(folder_, fs::directory_options::skip_permission_denied, error);
    for (; entry != fs::recursive_directory_iterator() && files_.size() < most_files;
         entry.increment(error)) {
        const auto holds = [&](const char* name) { return fs::exists(entry->path() / name, error); };
        if (!entry->is_directory(error)) {
            files_.insert(entry->path().lexically_relative(folder_));
        } else if (foreign.is_in(entry->path().filename().native()) || holds("CMakeCache.txt") ||
                   holds("pyvenv.cfg") || holds(".git")) {
            entry.disable_recursion_pending();
        }
    }
}

std::string ProjectFiles::text_of(const fs::path& file) const {
    constexpr std::uintmax_t most_bytes = 4'000'000;
    std::error_code error;
    return fs::file_size(folder_ / file, error) < most_bytes ? read_file(folder_ / file) : "";
}

std::vector<fs::path> ProjectFiles::matching(const Regex& name, const Regex& text) const {
    std::vector<fs::path> found;
    for (const fs::path& file : files_) {
        if (name.is_in(file.filename().native()) && text.is_in(text_of(file))) found.push_back(file);
    }
    return found;
}

}  // namespace regress::settings
