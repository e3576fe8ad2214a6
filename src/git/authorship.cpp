#include "git/authorship.hpp"

#include <fmt/core.h>

#include "git/changes.hpp"
#include "util/failure.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::git {
namespace {

// No path starts with it.
constexpr char commit_mark = '/';

}  // namespace

Authorship::Authorship(Repository repository, std::string from, std::string to)
    : repository_(std::move(repository)), from_(std::move(from)), to_(std::move(to)) {}

std::map<std::string, std::vector<std::string>> Authorship::files() const {
    std::map<std::string, std::vector<std::string>> files;
    std::vector<std::string>* own = nullptr;
    for (const std::string& field : git_list(
             repository_.place(),
             {"log", "-z", "--no-merges", "--no-renames", "--no-show-signature", "--ignore-submodules=none",
              "--name-only", fmt::format("--format={}%H", commit_mark), from_ + ".." + to_, "--"},
             '\0', "list the commits' files")) {
        const std::string name(field.starts_with('\n') ? field.substr(1) : field);
        if (name.starts_with(commit_mark)) {
            own = &files[name.substr(1)];
        } else if (own != nullptr && !name.empty()) {
            own->push_back(name);
        }
    }
    return files;
}

// The one line that names it after a type or a keyword, or at its very start, and is no declaration.
std::pair<std::string, std::size_t> Authorship::definition_of(const std::string& name,
                                                              const std::string& file) const {
    static const Regex last_name(R"((\w+)(?:<.*>)?(?:\(.*)?\z)");
    const Regex::Groups found = last_name.find(name);
    if (found.empty()) return {file, 0};
    const std::string pattern = fmt::format(
        R"(^([[:alpha:]_][^=;(]*[ *&:]|[[:space:]]*(pub |async )*(def|fn|func|function) )?{}[[:space:]]*[(<][^;]*$)",
        found[1]);
    std::vector<std::string> words{"grep",        "-z",          "-n", "-I",    "-E", "--no-color",
                                   "--no-column", "--full-name", "-e", pattern, to_,  "--"};
    if (!file.empty()) words.push_back(":(literal)" + file);
    try {
        const std::vector<std::string> lines = git_list(repository_.place(), words, '\n', "find " + name);
        if (lines.size() != 1) return {file, 0};
        const std::vector<std::string> fields = split(lines.front(), '\0');
        return {fields.at(0).substr(to_.size() + 1), std::stoul(fields.at(1))};
    } catch (const TransientFailure&) {
        return {file, 0};  // git grep fails where nothing matches
    }
}

Authorship::Edits Authorship::edits_of(const std::string& name, std::string file, std::size_t line) const {
    if (fs::path(file).is_absolute() || file.starts_with("..")) file.clear();
    if (line == 0 || file.empty()) std::tie(file, line) = definition_of(name, file);
    Edits edits{file};
    const std::optional<std::string> text = line > 0 ? repository_.file_at(to_, file) : std::nullopt;
    const std::size_t last = text ? last_line_of_function(*text, line) : 0;
    if (last < line || line == 0) return edits;
    const std::string lines = fmt::format("{},{}", line, last);
    const std::string range = from_ + ".." + to_;
    for (const std::string& each :
         git_list(repository_.place(),
                  {"log", "-s", "--no-show-signature", fmt::format("--format={}%H", commit_mark),
                   fmt::format("-L{}:{}", lines, file), range},
                  '\n', "list the commits that edit " + name)) {
        if (each.starts_with(commit_mark)) edits.commits.insert(each.substr(1));
    }
    for (const std::string& each :
         git_list(repository_.place(),
                  {"blame", "--incremental", "-w", "--ignore-revs-file=", "-L" + lines, range, "--", file},
                  '\n', "blame " + name)) {
        if (std::string commit = each.substr(0, each.find(' ')); edits.commits.contains(commit))
            edits.lasting.insert(std::move(commit));
    }
    return edits;
}

}  // namespace regress::git
