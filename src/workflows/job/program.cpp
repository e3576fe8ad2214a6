#include "workflows/job/program.hpp"

#include "process/placeholders.hpp"
#include "process/shell.hpp"

namespace regress::job {
namespace {

// Installed, regress lies in bin/ beside share/. In its build folder, share/ lies within.
fs::path own_python_folder() {
    const fs::path folder = fs::read_symlink(process::own_program).parent_path();
    constexpr const char* below = "share/regress/python";
    return fs::exists(folder / below) ? folder / below : folder.parent_path() / below;
}

}  // namespace

process::Command program_command(const settings::SideSpec& side, const process::Placeholders& values,
                                 const build::BuildTree& tree) {
    const bool needs_a_shell = !process::plain_words(process::fill_command(side.program, values));
    process::Command command =
        build::run_command_at(tree, needs_a_shell ? side.program + R"( "$@")" : side.program, values, side);
    if (needs_a_shell) command.words.emplace_back("sh");

    std::string& path = command.environment["PYTHONPATH"];
    path += (path.empty() ? "" : ":") + own_python_folder().string();
    return command;
}

}  // namespace regress::job
