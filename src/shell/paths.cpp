#include "shell/paths.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <span>

#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::shell {
namespace {

constexpr std::string_view word_ends = " \t\n;&|()<>,:=`\"'";

void match_parts(const fs::path& at, std::span<const std::string> parts, std::set<fs::path>& found) {
    std::error_code none;
    if (parts.empty()) {
        if (fs::exists(at, none)) found.insert(at.lexically_normal());
        return;
    }
    const std::string& part = parts.front();
    if (part.empty() || part == "." || part == "**") match_parts(at, parts.subspan(1), found);
    if (part.empty() || part == ".") return;
    if (fs::exists(at / part, none) || part.find_first_of("*?[") == std::string::npos) {
        match_parts(at / part, parts.subspan(1), found);
        return;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(at, none)) {
        if (fnmatch(part.c_str(), entry.path().filename().c_str(), FNM_PERIOD) != 0) continue;
        if (part != "**") {
            match_parts(entry, parts.subspan(1), found);
        } else if (fs::is_directory(entry.symlink_status())) {
            match_parts(entry, parts, found);
        }
    }
}

// Where a path ends depends on quotes, which may be nested, so the longest text that names something wins.
std::set<fs::path> longest_match(std::string_view text, const fs::path& root) {
    std::string rest(text.substr(0, text.find('\n')));
    std::erase_if(rest, [](char letter) { return letter == '"' || letter == '\'' || letter == '\\'; });
    if (rest.empty() || word_ends.find(rest.front()) != std::string_view::npos) return {root};
    if (!rest.starts_with('/')) return {};
    for (std::size_t end = rest.size(); end != std::string::npos;
         end = rest.find_last_of(word_ends, end - 1)) {
        if (auto found = paths_matching(root, rest.substr(0, end)); !found.empty()) return found;
    }
    return {};
}

}  // namespace

std::set<fs::path> paths_matching(const fs::path& folder, const std::string& pattern) {
    std::set<fs::path> found;
    match_parts(folder, split(pattern, '/'), found);
    return found;
}

std::set<fs::path> paths_named(std::string_view line, const fs::path& root) {
    std::set<fs::path> paths;
    for (const std::string& name :
         {fmt::format("${}", root_variable), fmt::format("${{{}}}", root_variable), root.string()}) {
        for (std::size_t at = line.find(name); at != std::string_view::npos; at = line.find(name, at + 1)) {
            const std::size_t before = line.substr(0, at).find_last_not_of(" \t\"'");
            if (before == std::string_view::npos || line[before] != '>')
                paths.merge(longest_match(line.substr(at + name.size()), root));
        }
    }
    return paths;
}

std::set<std::string> words_named(std::string_view line) {
    static const Regex word(fmt::format("[^{}]+", word_ends));
    std::set<std::string> words;
    for (const Regex::Groups& found : word.find_all(line)) words.emplace(found[0]);
    return words;
}

}  // namespace regress::shell
