#include "build/python_layer.hpp"

#include "process/launch.hpp"
#include "util/failure.hpp"
#include "util/files.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::build {
namespace {

constexpr const char* layer_folder = ".python";

}  // namespace

bool installs_python_packages(const std::string& line) {
    static const Regex install(
        R"(\b(?:pip[\d.]*|setup\.py|maturin|poetry|flit)\s[^;&|]*\b(?:install|develop|sync)\b)");
    static const Regex elsewhere(R"(\s--(?:user|target|prefix|root)\b)");
    return install.is_in(line) && !elsewhere.is_in(line);
}

bool has_python_layer(const fs::path& prefix) {
    return !prefix.empty() && fs::exists(prefix / layer_folder);
}

void make_python_layer(const fs::path& prefix, const process::Command& build, Sight sight) {
    static const Regex named(R"((?:\A|\s)(python[\d.]*)\s)");
    const std::string line = join(build.words, " ");
    const Regex::Groups found = named.find(line);
    process::Command command = build;

    for (const std::string& python :
         {std::string(found.empty() ? "python3" : found[1]), std::string("python")}) {
        // Without its folder in the path, it imports none of the project's files.
        command.words = {
            python, "-c",
            std::string("import sys; sys.path[:] = filter(None, sys.path)\n") + python_layer_script(),
            prefix / layer_folder, sight == Sight::all ? "all" : "none"};
        if (process::find_program(command).empty()) continue;
        const process::Outcome outcome = process::launch(command, {});
        if (outcome.problem.empty()) return;
        throw TransientFailure(
            process::with_output("making a Python environment for the build " + outcome.problem, outcome));
    }
}

std::string lost_from_below(const fs::path& prefix) {
    const fs::path list = prefix / layer_folder / "relies-on";
    for (const std::string& info :
         fs::exists(list) ? split(read_file(list), '\0') : std::vector<std::string>()) {
        if (!info.empty() && !fs::exists(info)) return fs::path(info).stem();
    }
    return "";
}

void activate_python_layer(const fs::path& prefix, Environment& environment) {
    if (!has_python_layer(prefix)) return;
    environment["VIRTUAL_ENV"] = prefix / layer_folder;
    environment["PATH"].insert(0, (prefix / layer_folder / "bin").string() + ":");
}

}  // namespace regress::build
