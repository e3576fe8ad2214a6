#include "git/git.hpp"

#include <fmt/core.h>

#include <fstream>

#include "process/launch.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::git {

std::string run_git(const GitPlace& place, const std::vector<std::string>& arguments, std::string_view what) {
    // The repository is named outright, so that git cannot wander up into another one.
    process::Command command{{"git", "--git-dir", place.git_folder, "--work-tree", place.tree,
                              "--no-optional-locks", "--no-replace-objects"},
                             place.folder.empty() ? place.tree : place.folder,
                             without_git_location(inherited_environment())};
    for (const char* setting :
         {"core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false"})
        command.words.insert(command.words.end(), {"-c", setting});
    for (const auto& [name, value] : place.variables) command.environment[name] = value;
    if (!place.index.empty()) {
        command.environment["GIT_INDEX_FILE"] = place.index;
        for (const char* setting :
             {"core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false"})
            command.words.insert(command.words.end(), {"-c", setting});
    }
    append(command.words, arguments);
    std::string output;
    try {
        process::launch_or_fail(command,
                                {.own_watchdog = true,
                                 .errors_apart = true,
                                 .on_output = process::collect_into(output),
                                 .input = place.input,
                                 .accepted_exits = place.accepted_exits},
                                fmt::format("git, asked to {},", what));
    } catch (const Failure& failure) {
        if (tells_of_full_disk(failure.what())) throw DiskFull(place.tree);
        throw TransientFailure(failure.what());
    }
    return output;
}

void write_plainly(const fs::path& path, std::string_view text) {
    fs::create_directories(path.parent_path());
    std::ofstream file(path);
    if (!(file << text).flush())
        throw fs::filesystem_error("cannot write", path, {errno, std::generic_category()});
}

std::vector<std::string> git_list(const GitPlace& place, const std::vector<std::string>& arguments, char end,
                                  std::string_view what) {
    std::vector<std::string> items = split(run_git(place, arguments, what), end);
    items.pop_back();
    return items;
}

Environment without_git_location(Environment environment) {
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                             "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}) {
        environment.erase(name);
    }
    return environment;
}

bool tells_of_full_disk(std::string_view output) {
    return output.find("o space left on device") != std::string_view::npos ||
           output.find("isk quota exceeded") != std::string_view::npos;
}

}  // namespace regress::git
