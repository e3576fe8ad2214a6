#include "workflows/job/java_sources.hpp"

#include <algorithm>
#include <array>

#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::job {
namespace {

// The nearest line above in which a type or a modifier stands before the name, or else the line itself.
std::size_t first_line_of(const std::string& method, std::size_t line, const std::string& source) {
    static const Regex declared(R"(([\w>\]]+)\s+([\w$]+)\s*\()");
    constexpr std::array before_a_call{"return", "new", "else", "throw", "assert", ">"};
    const std::vector<std::string> lines = split(source, '\n');
    for (std::size_t at = std::min(line, lines.size()); at > 0; --at) {
        for (const Regex::Groups& found : declared.find_all(lines[at - 1])) {
            if (found[2] == method && !contains(before_a_call, found[1])) return at;
        }
    }
    return line;
}

}  // namespace

JavaSources::JavaSources(fs::path top) : top_(std::move(top)) {
    constexpr std::array endings{".java", ".kt", ".scala", ".groovy"};
    std::error_code ignored;
    for (fs::recursive_directory_iterator entry(top_, fs::directory_options::skip_permission_denied, ignored),
         end;
         entry != end; entry.increment(ignored)) {
        const fs::path& file = entry->path();
        if (file.filename().native().starts_with('.') || file.filename() == "node_modules")
            entry.disable_recursion_pending();
        if (!contains(endings, file.extension())) continue;
        const fs::path& own = files_.emplace(file.stem(), file.lexically_relative(top_))->second;
        folders_.emplace();
        const std::string folder = "/" + own.parent_path().string();
        for (std::size_t at = 0; at != std::string::npos; at = folder.find('/', at + 1))
            folders_.insert(folder.substr(at + 1));
    }
}

void JavaSources::place(Frame& frame) {
    const auto [entry, is_new] = known_.try_emplace(frame);
    if (is_new) entry->second = placed(frame);
    frame = entry->second;
}

// Kotlin names the class of a file's own functions after the file.
Frame JavaSources::placed(Frame frame) const {
    const fs::path named = std::exchange(frame.file, {});
    const std::size_t line = std::exchange(frame.line, 0);
    frame.is_own = frame.is_own && (files_.empty() || folders_.contains(named.parent_path()));
    std::string stem = named.stem();
    if (stem.ends_with("Kt") && !files_.contains(stem)) stem.resize(stem.size() - 2);
    for (auto [each, end] = files_.equal_range(stem); frame.is_own && each != end; ++each) {
        const fs::path& file = each->second;
        if (!("/" + file.parent_path().string()).ends_with(named.parent_path().native())) continue;
        const std::string method = frame.name.substr(frame.name.rfind('.') + 1);
        frame.file = file;
        frame.line = first_line_of(method == "<init>" ? stem : method, line, read_file(top_ / file));
    }
    return frame;
}

}  // namespace regress::job
