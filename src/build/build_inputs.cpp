#include "build/build_inputs.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <array>
#include <span>

#include "git/digest.hpp"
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

std::string value_in(const Environment& environment, const std::string& name) {
    const auto found = environment.find(name);
    return found != environment.end() ? found->second : "";
}

// All along PATH, since the first may be a wrapper such as ccache.
void add_program(const std::string& name, const Environment& environment, git::Digest& digest) {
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
        digest.add(fmt::format("{} {} {}", file.string(), fs::file_size(file),
                               fs::last_write_time(file).time_since_epoch().count()));
    }
}

std::set<std::string> found_in(std::string_view line, const Regex& pattern) {
    std::set<std::string> texts;
    for (const Regex::Groups& found : pattern.find_all(line)) texts.emplace(found.back());
    return texts;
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
    return found_in(line, word);
}

std::string tools_of(std::string_view line, const Environment& environment) {
    std::set<std::string> programs = words_named(line);
    programs.insert(compilers.begin(), compilers.end());
    static const Regex variable(R"(\$\{?(\w*))");
    std::set<std::string> variables = found_in(line, variable);
    variables.insert(flag_variables.begin(), flag_variables.end());
    for (const char* name : compiler_variables) {
        variables.insert(name);
        programs.merge(words_named(value_in(environment, name)));
        programs.insert(value_in(environment, name));
    }
    git::Digest digest;
    for (const std::string& name : variables) digest.add(name).add(value_in(environment, name));
    for (const std::string& name : programs) add_program(name, environment, digest);
    return digest.text();
}

std::string digest_of_environment(const Environment& environment) {
    static const Regex passing(
        R"(\A(?:_|(?:OLD)?PWD|SHLVL|PS\d|PROMPT.*|HIST.*|LINES|COLUMNS|(?:COLOR)?TERM.*|(?:NO|FORCE|LS)_COLORS?|TMUX.*|STY|WINDOW.*|)"
        R"(.*DISPLAY|XAUTHORITY|TMPDIR|HOSTNAME|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|GPG_TTY|.*_SESSION.*|.*_PID|)"
        R"((?:SSH|XDG|DBUS|VSCODE|GNOME|KONSOLE|KITTY|ALACRITTY|WEZTERM|WT|WSL|DIRENV|GIT|REGRESS|SLURM|SRUN|PYTEST|)"
        R"(CI|GITHUB|ACTIONS|RUNNER|GITLAB|CIRCLE|BUILDKITE|TRAVIS|JENKINS|HUDSON|CHANGE|AGENT|SYSTEM)_.*|)"
        R"(BUILDKITE|BUILD_(?:ID|NUMBER|TAG|URL|DISPLAY_NAME|BUILD.*|SOURCE.*)|RUN_.*_URL|BRANCH_NAME|EXECUTOR_NUMBER)\z)");
    git::Digest digest;
    for (const auto& [name, value] : environment) {
        if (!passing.is_in(name) && !shell::is_secret(name, value)) digest.add(name).add(value);
    }
    return digest.text();
}

}  // namespace regress::build
