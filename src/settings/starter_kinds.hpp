// The kinds of project that `regress init` knows. A new one is an entry of the table in starter_kinds.cpp.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "settings/starter_files.hpp"

namespace regress::settings {

// One [[benchmark]] of a new config.
struct Suggestion {
    std::string name;
    std::string run;
    std::string read;  // empty if the command is timed as a whole
    std::string folder;
    std::string workload;
    std::map<std::string, std::string> env;
    std::string kernels;  // in place of `run`
};

struct Findings {
    std::string build;
    std::vector<Suggestion> benchmarks;
    // For a build system: what builds the GPU code, and where the code from sources with the ending {} then
    // is.
    std::string gpu_build;
    std::string gpu_code;
    std::string advice;  // what the user should check
};

// Of a kind that is taken only if no other has benchmarks.
inline constexpr std::string_view any_family = "any";

// Installs its dependencies. Without inputs it needs the project's sources, and so is a part of the build.
struct Setup {
    std::string command;
    std::vector<std::string> inputs;

    bool operator==(const Setup&) const = default;
};

struct ProjectKind {
    std::string_view name;
    bool (*is_here)(const ProjectFiles&);
    Setup (*setup)(const ProjectFiles&);  // may be null
    Findings (*look)(const ProjectFiles&);
    std::string_view if_none;  // how to add a benchmark
    // Kinds that share a family are different ways to build or measure the same code, and the first that has
    // benchmarks is taken.
    std::string_view family;
};

std::span<const ProjectKind> project_kinds();

// A compiled program, with the arguments and the reader that the harness in its sources needs. `declaration`
// is what the build file in `folder` says of it.
Suggestion program_suggestion(std::string name, std::string run, std::string_view declaration,
                              const fs::path& folder, const ProjectFiles& files);

Findings look_at_bazel(const ProjectFiles& files);
Findings look_at_cmake(const ProjectFiles& files);
Findings look_at_make(const ProjectFiles& files);
Findings look_at_meson(const ProjectFiles& files);

Findings look_at_cargo(const ProjectFiles& files);
Findings look_at_go(const ProjectFiles& files);
Findings look_at_maven(const ProjectFiles& files);

Setup node_setup(const ProjectFiles& files);
Findings look_at_node(const ProjectFiles& files);
Findings look_at_vitest(const ProjectFiles& files);

Setup python_setup(const ProjectFiles& files);
Findings look_at_asv(const ProjectFiles& files);
Findings look_at_pytest(const ProjectFiles& files);
Findings look_at_python_scripts(const ProjectFiles& files);

// For the drivers of asv, tinybench and benchmark.js, which otherwise take seconds for each benchmark.
inline constexpr std::pair<const char*, const char*> short_harness_time{"REGRESS_HARNESS_TIME", "0.1"};

}  // namespace regress::settings
