#include "process/command.hpp"

#include <unistd.h>

#include <system_error>

#include "util/strings.hpp"

namespace regress::process {

fs::path own_libraries() {
    return fs::read_symlink(own_program).parent_path().parent_path() / "lib/regress";
}

fs::path find_program(const Command& command) {
    const std::string& name = command.words.front();
    std::error_code ignored;
    if (name.find('/') != std::string::npos) {
        fs::path file = command.folder / name;
        return fs::exists(file, ignored) ? file : fs::path();
    }
    const auto path = command.environment.find("PATH");
    for (const std::string& folder :
         split(path != command.environment.end() ? path->second : "/usr/bin:/bin", ':')) {
        fs::path file = command.folder / folder / name;
        if (access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file, ignored)) return file;
    }
    return {};
}

// Installed, regress lies in bin/ beside share/. In its build folder, share/ lies within.
fs::path shared_file(const fs::path& name) {
    const fs::path folder = fs::read_symlink(own_program).parent_path();
    const fs::path below = "share/regress" / name;
    return fs::exists(folder / below) ? folder / below : folder.parent_path() / below;
}

}  // namespace regress::process
