#include "build/build_inputs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "shell/paths.hpp"
#include "shell/secrets.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::build {
namespace {

constexpr std::array compilers{"cc",   "c++",   "gcc",      "g++",   "clang", "clang++", "ld",     "as",
                               "nvcc", "hipcc", "gfortran", "rustc", "go",    "javac",   "python", "python3"};
constexpr std::array compiler_variables{"CC", "CXX", "FC", "CUDACXX", "HIPCXX"};
constexpr std::array flag_variables{"CFLAGS",           "CXXFLAGS",         "CPPFLAGS",  "LDFLAGS",
                                    "FFLAGS",           "CUDAFLAGS",        "RUSTFLAGS", "GOFLAGS",
                                    "RUSTUP_TOOLCHAIN", "CMAKE_BUILD_TYPE", "CPATH",     "CMAKE_PREFIX_PATH",
                                    "LIBRARY_PATH",     "PKG_CONFIG_PATH"};

std::string value_in(const Environment& environment, const std::string& name) {
    const auto found = environment.find(name);
    return found != environment.end() ? found->second : "";
}

void add_variable(const std::string& name, const std::string& value, Recipe& recipe) {
    recipe.add("the variable " + name, name).add("the variable " + name, value);
}

// All along PATH, since the first may be a wrapper such as ccache.
void add_program(const std::string& name, const Environment& environment, Recipe& recipe) {
    const bool is_path = name.find('/') != std::string::npos;
    std::set<fs::path> seen;
    for (const std::string& folder :
         is_path ? std::vector<std::string>(1) : split(value_in(environment, "PATH"), ':')) {
        const fs::path named = fs::path(folder) / name;
        std::error_code none;
        if (named.is_relative() || access(named.c_str(), X_OK) != 0 || !fs::is_regular_file(named, none))
            continue;
        const fs::path file = fs::canonical(named);
        if (!seen.insert(file).second) continue;
        recipe.add("the program " + name, fmt::format("{} {} {}", file.string(), fs::file_size(file),
                                                      fs::last_write_time(file).time_since_epoch().count()));
    }
}

}  // namespace

Recipe tools_of(std::string_view line, const Environment& environment) {
    std::set<std::string> programs = shell::words_named(line);
    programs.insert(compilers.begin(), compilers.end());
    static const Regex variable(R"(\$\{?(\w*))");
    std::set<std::string> variables;
    for (const Regex::Groups& found : variable.find_all(line)) variables.emplace(found[1]);
    variables.insert(flag_variables.begin(), flag_variables.end());
    for (const char* name : compiler_variables) {
        variables.insert(name);
        programs.merge(shell::words_named(value_in(environment, name)));
        programs.insert(value_in(environment, name));
    }
    Recipe recipe;
    for (const std::string& name : variables) add_variable(name, value_in(environment, name), recipe);
    for (const std::string& name : programs) add_program(name, environment, recipe);
    return recipe;
}

Recipe lasting_variables(const Environment& environment) {
    static const Regex passing(
        R"(\A(?:_|(?:OLD)?PWD|SHLVL|PS\d|PROMPT.*|HIST.*|LINES|COLUMNS|(?:COLOR)?TERM.*|(?:NO|FORCE|LS)_COLORS?|TMUX.*|STY|WINDOW.*|)"
        R"(.*DISPLAY|XAUTHORITY|TMPDIR|HOSTNAME|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|GPG_TTY|.*_SESSION.*|.*_PID|)"
        R"((?:SSH|XDG|DBUS|VSCODE|GNOME|KONSOLE|KITTY|ALACRITTY|WEZTERM|WT|WSL|DIRENV|GIT|REGRESS|SLURM|SRUN|PYTEST|)"
        R"(CI|GITHUB|ACTIONS|RUNNER|GITLAB|CIRCLE|BUILDKITE|TRAVIS|JENKINS|HUDSON|CHANGE|AGENT|SYSTEM)_.*|)"
        R"(BUILDKITE|BUILD_(?:ID|NUMBER|TAG|URL|DISPLAY_NAME|BUILD.*|SOURCE.*)|RUN_.*_URL|BRANCH_NAME|EXECUTOR_NUMBER)\z)");
    Recipe recipe;
    for (const auto& [name, value] : environment) {
        if (!passing.is_in(name) && !shell::is_secret(name, value)) add_variable(name, value, recipe);
    }
    return recipe;
}

}  // namespace regress::build
