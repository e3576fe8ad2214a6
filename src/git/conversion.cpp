#include "git/conversion.hpp"

#include <map>

#include "git/git.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"

namespace regress::git {
namespace {

// Empty if the setting is absent.
std::string answer_to(const std::vector<std::string>& arguments, const fs::path& tree) {
    return std::string(trim(run_git({.git_folder = tree / ".git", .tree = tree, .accepted_exits = {1}},
                                    arguments, "read its settings")));
}

}  // namespace

fs::path own_attributes_file(const fs::path& tree) {
    const std::string named = answer_to({"config", "--path", "core.attributesFile"}, tree);
    if (!named.empty()) return tree / named;
    const std::string folder = own_variable("XDG_CONFIG_HOME");
    return (folder.empty() ? fs::path(own_variable("HOME")) / ".config" : fs::path(folder)) /
           "git/attributes";
}

const std::string& conversions_in(const fs::path& tree) {
    static std::map<fs::path, std::string> known;
    if (!known.contains(tree) && fs::exists(tree / ".git")) {
        std::string text =
            answer_to({"config", "--get-regexp", R"(^(filter\.|core\.(autocrlf|eol)$))"}, tree);
        for (const fs::path& file : {own_attributes_file(tree),
                                     tree / answer_to({"rev-parse", "--git-path", "info/attributes"}, tree)})
            text += fs::is_regular_file(file) ? read_file(file) : "";
        known[tree] = std::move(text);
    }
    return known[tree];
}

}  // namespace regress::git
