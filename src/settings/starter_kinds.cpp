#include "settings/starter_kinds.hpp"

#include <algorithm>
#include <array>

namespace regress::settings {
namespace {

using Files = const ProjectFiles&;

bool has_any(Files files, std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return files.has(name); });
}

bool has_asv(Files files) {
    return !files.named(Regex(R"(\Aasv\.conf\.jsonc?\z)")).empty();
}

bool has_pytest(Files files) {
    return has_any(files, {"pytest.ini", "conftest.py"}) ||
           !files.matching(Regex(R"(\.py\z)"), Regex(R"(^\s*def test)")).empty();
}

constexpr std::string_view name_a_program = "Give its program a name with 'bench' in it";
constexpr std::string_view add_a_script =
    "Add a script with 'bench' in its path, and a test of __name__ for '__main__' in it";

constexpr std::array<ProjectKind, 13> all_kinds{{
    {"CMake", [](Files files) { return files.has("CMakeLists.txt"); }, nullptr, look_at_cmake, name_a_program,
     "native"},
    {"Meson", [](Files files) { return files.has("meson.build"); }, nullptr, look_at_meson,
     "Declare one with benchmark() in meson.build", "native"},
    {"Bazel", [](Files files) { return has_any(files, {"MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"}); },
     nullptr, look_at_bazel, name_a_program, "native"},
    {"Cargo", [](Files files) { return files.has("Cargo.toml"); }, nullptr, look_at_cargo,
     "Add one with #[bench], criterion or divan", "rust"},
    {"Go", [](Files files) { return files.has("go.mod"); }, nullptr, look_at_go,
     "Add a func Benchmark… to a _test.go file", "go"},
    {"Maven", [](Files files) { return files.has("pom.xml"); }, nullptr, look_at_maven,
     "Add one with JMH, or a main class with 'Bench' in its name", "java"},
    {"Node", [](Files files) { return files.has("package.json"); }, node_setup, look_at_node,
     "Add one with tinybench, benchmark.js or vitest", "node"},
    {"vitest",
     [](Files files) { return files.text_of("package.json").find("\"vitest\"") != std::string::npos; },
     node_setup, look_at_vitest, "Add a .bench.js or .bench.ts file", "vitest"},
    {"asv", has_asv, python_setup, look_at_asv, "Add one to the benchmark_dir of asv.conf.json", "python"},
    {"pytest", has_pytest, python_setup, look_at_pytest,
     "Let a test take pytest-benchmark's 'benchmark' fixture", "python"},
    {"uv", [](Files files) { return files.has("uv.lock"); }, python_setup, look_at_python_scripts,
     add_a_script, "python"},
    {"Python",
     [](Files files) { return has_any(files, {"pyproject.toml", "setup.py", "setup.cfg", "tox.ini"}); },
     python_setup, look_at_python_scripts, add_a_script, "python"},
    // Last, since many a Makefile only calls one of the others.
    {"Make", [](Files files) { return has_any(files, {"GNUmakefile", "makefile", "Makefile"}); }, nullptr,
     look_at_make, "Add a target named bench that builds or runs it", any_family},
}};

}  // namespace

std::span<const ProjectKind> project_kinds() {
    return all_kinds;
}

}  // namespace regress::settings
