#include "settings/starter_files.hpp"

#include <algorithm>
#include <array>

#include "util/files.hpp"
#include "util/ranges.hpp"

namespace regress::settings {

ProjectFiles::ProjectFiles(fs::path folder) : folder_(std::move(folder)) {
    static const Regex foreign(
        R"(\A(?:\..*|_deps|node_modules|subprojects|target|vendor|third.?party|3rdparty|extern(?:al)?|site-packages)\z)");
    constexpr std::array marks{"CMakeCache.txt", "meson-private", "pyvenv.cfg", "conda-meta", ".git"};
    constexpr std::size_t most_files = 100'000;
    std::error_code error;
    fs::recursive_directory_iterator entry(folder_, fs::directory_options::skip_permission_denied, error);
    for (; entry != fs::recursive_directory_iterator() && files_.size() < most_files;
         entry.increment(error)) {
        const auto holds = [&](const char* name) { return fs::exists(entry->path() / name, error); };
        if (!entry->is_directory(error)) {
            files_.insert(entry->path().lexically_relative(folder_));
        } else if (foreign.is_in(entry->path().filename().native()) || std::ranges::any_of(marks, holds)) {
            entry.disable_recursion_pending();
        }
    }
}

std::string ProjectFiles::text_of(const fs::path& file) const {
    constexpr std::uintmax_t most_bytes = 4'000'000;
    std::error_code error;
    if (fs::file_size(folder_ / file, error) >= most_bytes) return "";
    std::string text = decode_text(read_file(folder_ / file), file);
    std::erase(text, '\r');
    return text;
}

std::vector<fs::path> ProjectFiles::named(const Regex& name) const {
    std::vector<fs::path> found;
    std::ranges::copy_if(files_, std::back_inserter(found),
                         [&](const fs::path& file) { return name.is_in(file.filename().native()); });
    return found;
}

std::vector<fs::path> ProjectFiles::matching(const Regex& name, const Regex& text) const {
    std::vector<fs::path> found = named(name);
    std::erase_if(found, [&](const fs::path& file) { return !text.is_in(text_of(file)); });
    return found;
}

fs::path ProjectFiles::folder_with(const fs::path& name, const fs::path& file) const {
    fs::path folder = file.parent_path();
    while (!folder.empty() && !has(folder / name)) folder = folder.parent_path();
    return folder;
}

std::vector<std::string> all_captured(const Regex& pattern, std::string_view text) {
    return transformed(pattern.find_all(text),
                       [](const Regex::Groups& found) { return std::string(found[1]); });
}

std::string first_captured(const Regex& pattern, std::string_view text) {
    const Regex::Groups found = pattern.find(text);
    return found.empty() ? "" : std::string(found[1]);
}

bool is_named_like_a_benchmark(std::string_view name) {
    static const Regex like("(?i)bench|(?:\\A|[^a-z])perf(?:ormance|tests?)?(?:[^a-z]|\\z)");
    return like.is_in(name);
}

}  // namespace regress::settings
