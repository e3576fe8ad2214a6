#include "workflows/baseline/programs.hpp"

#include <sys/stat.h>

#include "process/launch.hpp"
#include "shell/paths.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::baseline {

std::set<fs::path> libraries_of(const process::Command& command) {
    std::string listing;
    process::launch({{"ldd", process::find_program(command)}, command.folder, command.environment},
                    {.errors_apart = true, .on_output = process::collect_into(listing)});
    static const Regex library(R"(=> (.+) \(0x)");
    std::set<fs::path> libraries;
    for (const std::string& line : split(listing, '\n')) {
        if (const Regex::Groups found = library.find(line); !found.empty())
            libraries.insert(command.folder / found[1]);
    }
    return libraries;
}

std::set<fs::path> files_named(const process::Command& command) {
    std::set<fs::path> files;
    for (const std::string& word : command.words) {
        std::set<std::string> names = shell::words_named(word);
        names.insert(word);
        for (const std::string& name : names) {
            const fs::path file = (command.folder / name).lexically_normal();
            const bool is_made_up = file.native().starts_with("/proc/") || file.native().starts_with("/sys/");
            if (std::error_code none; !is_made_up && fs::is_regular_file(file, none)) files.insert(file);
        }
    }
    return files;
}

bool changed_since(const fs::path& file, std::int64_t moment) {
    const auto is_newer = [&](auto look) {
        struct stat status{};
        return look(file.c_str(), &status) == 0 &&
               status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec > moment;
    };
    return is_newer(stat) || is_newer(lstat);
}

}  // namespace regress::baseline
