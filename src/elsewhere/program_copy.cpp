#include "elsewhere/program_copy.hpp"

#include <fmt/core.h>

#include "elsewhere/loader_path.hpp"
#include "git/digest.hpp"
#include "process/launch.hpp"
#include "util/files.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::elsewhere {
namespace {

constexpr const char* git_starter = R"sh(#!/bin/sh
GIT_EXEC_PATH=${0%/*}
export GIT_EXEC_PATH
exec "${0%/*}/../lib/ld.so" --library-path "${0%/*}/../lib" "${0%/*}/../lib/git" "$@"
)sh";

std::string output_of_program(std::vector<std::string> words, const Environment& variables = {}) {
    process::Command command{std::move(words), "/", inherited_environment()};
    command.environment.erase("LD_PRELOAD");
    command.environment.insert(variables.begin(), variables.end());
    std::string output;
    process::launch(command,
                    {.own_watchdog = true, .errors_apart = true, .on_output = process::collect_into(output)});
    return output;
}

// By the name under which the program asks for each.
std::map<std::string, fs::path> libraries_loaded_by(const fs::path& program) {
    static const Regex library(R"((?m)^\s*([^\s/]+) => (/.+) \(0x)");
    const std::string listing = output_of_program({program}, {{"LD_TRACE_LOADED_OBJECTS", "1"}});
    std::map<std::string, fs::path> libraries;
    for (const Regex::Groups& found : library.find_all(listing)) libraries.emplace(found[1], found[2]);
    if (!libraries.contains("libc.so.6"))
        throw UsageError(
            "{} cannot be copied to another machine, as it is not linked with glibc; use the portable "
            "regress, or put a git there",
            program.string());
    return libraries;
}

Bundle read_all(const std::map<std::string, fs::path>& files) {
    Bundle bundle;
    for (const auto& [name, file] : files) bundle[name] = read_file(file);
    return bundle;
}

std::string id_of_files(const std::map<std::string, fs::path>& files) {
    constexpr std::size_t digits = 12;
    git::Digest digest;
    // Every job reads them all, so their hash is a quick one.
    for (const auto& [name, file] : files)
        digest.add(name).add(std::to_string(std::hash<std::string>()(read_file(file))));
    return digest.text().substr(0, digits);
}

}  // namespace

ProgramCopy::ProgramCopy(const fs::path& program) : own_files{{program_in_copy, program}} {
    static const Regex of_the_foundation(R"(\A(?:ld-|lib(?:c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.))");
    const std::string libraries = "lib/regress/";
    for (const auto& [name, file] : libraries_loaded_by(program))
        (of_the_foundation.is_in(name) ? foundation_files : own_files)[libraries + name] = file;
    foundation_files[loader_in_copy] = loader_of(read_file(program));
    // A driver asks for these, and those of an older glibc do not go with ours.
    const fs::path of_glibc = foundation_files.at(libraries + "libc.so.6").parent_path();
    for (const char* name : {"libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"}) {
        if (fs::exists(of_glibc / name)) foundation_files[libraries + name] = of_glibc / name;
    }

    // In a build folder these lie beside the program, and once installed, beside its folder.
    const fs::path beside = fs::weakly_canonical(program).parent_path();
    for (const fs::path& folder :
         {fs::path(own_variable("REGRESS_MODULES")), beside, beside.parent_path() / libraries}) {
        static const Regex module(R"(\Aregress-[\w-]+\.so\z)");
        std::error_code none;
        for (const fs::path& file : fs::directory_iterator(folder, none)) {
            if (module.is_in(file.filename().native()))
                own_files.emplace(libraries + file.filename().string(), file);
        }
    }
    for (const fs::path& folder : {beside, beside.parent_path()}) {
        std::error_code none;
        for (const fs::path& file : fs::recursive_directory_iterator(folder / "share/regress", none)) {
            if (fs::is_regular_file(file) && file.extension() != ".pyc")
                own_files.emplace(file.lexically_relative(folder), file);
        }
    }
}

Bundle ProgramCopy::light() const {
    Bundle bundle = read_all(own_files);
    std::string& program = bundle.at(program_in_copy);
    if (const std::string first = first_loader_of(program); first != loader_of(program))
        program = with_loader(program, first);
    return bundle;
}

Bundle ProgramCopy::foundation() const {
    return read_all(foundation_files);
}

Bundle ProgramCopy::whole(const fs::path& folder) const {
    Bundle bundle = read_all(own_files);
    bundle.merge(foundation());
    bundle[program_in_copy] = with_loader(bundle.at(program_in_copy), folder / loader_in_copy);
    return bundle;
}

std::string ProgramCopy::id() const {
    std::map<std::string, fs::path> all = own_files;
    all.insert(foundation_files.begin(), foundation_files.end());
    return id_of_files(all);
}

GitCopy::GitCopy() {
    static const Regex number(R"((\d+)\.(\d+))");
    const std::string banner = output_of_program({"git", "--version"});
    const Regex::Groups found = number.find(banner);
    if (found.empty()) return;
    version = {std::stoi(std::string(found[1])), std::stoi(std::string(found[2]))};
    // The one on PATH may be a script.
    program = fs::path(trim(output_of_program({"git", "--exec-path"}))) / "git";
    if (!fs::exists(program)) program = process::find_program({{"git"}, "/", inherited_environment()});
}

Bundle GitCopy::whole() const {
    Bundle bundle{{"bin/git", git_starter}, {"lib/git", read_file(program)}};
    for (const auto& [name, file] : libraries_loaded_by(program)) bundle["lib/" + name] = read_file(file);
    bundle["lib/ld.so"] = read_file(loader_of(bundle.at("lib/git")));
    return bundle;
}

std::string GitCopy::id() const {
    return id_of_files({{"git", program}});
}

}  // namespace regress::elsewhere
