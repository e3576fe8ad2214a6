#include "settings/config.hpp"
#include "settings/starter.hpp"
#include "settings/starter_kinds.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

using namespace regress;
using namespace regress::settings;

namespace {

using Texts = std::map<std::string, std::string>;

struct KindExample {
    std::string kind;
    Texts project;
    Texts benchmark;                 // the files that give it one
    std::vector<std::string> parts;  // of the config, where each line ends in |
};

const std::vector<KindExample>& kind_examples() {
    static const std::vector<KindExample> all{
        {"CMake",
         {{"CMakeLists.txt", "add_executable(perfect_hash a.c)\nadd_subdirectory(b)"}},
         {{"b/CMakeLists.txt", "add_executable(perf b.cc)"}, {"b/b.cc", "#include <nanobench.h>"}},
         {"--target perf\"|", R"(run = "build/bin/perf"|read = "auto")"}},
        {"Meson",
         {{"meson.build", "subdir('b')"}, {"meson_options.txt", "option('benchmarks',\n  type : 'feature')"}},
         {{"b/meson.build", "b = executable('sort_bench', files('b.cc'))"},
          {"b/b.cc", "#include <benchmark/benchmark.h>"}},
         {"-Dbenchmarks=enabled", "all b/sort_bench\"", "\"build/b/sort_bench --benchmark_format=json"}},
        {"Bazel",
         {{"MODULE.bazel", ""}, {"BUILD", "cc_binary(name = \"tool\")"}},
         {{"a/BUILD.bazel",
           "cc_test(\n  name = \"speed\",\n  deps = [\"@google_benchmark//:benchmark\"],\n)"}},
         {"--output_base={prefix}/bazel", "-c opt //a:speed\"",
          "\"bazel-bin/a/speed --benchmark_format=json"}},
        {"Cargo",
         {{"Cargo.toml", ""}},
         {{"benches/a.rs", "#[divan::bench]"}},
         {"run = \"cargo bench --workspace\""}},
        {"Go", {{"go.mod", ""}}, {{"a_test.go", "func BenchmarkA() {}"}}, {"go test -c -o bench.test"}},
        {"Maven",
         {{"pom.xml", "<module>speed</module>"}, {"speed/pom.xml", ""}},
         {{"speed/src/main/java/A.java", "import org.openjdk.jmh.annotations.*;"}},
         {"package dependency:build-classpath", R"(-rff {output} {filter}"|read = "jmh"|folder = "speed")"}},
        {"Node",
         {{"package.json", R"({"scripts": {"build": "tsc"}})"}, {"pnpm-lock.yaml", ""}},
         {{"b/package.json", R"({"scripts": {"go": "node --expose-gc a.js"}})"},
          {"b/a.js", "const {Suite} = require('benchmark'); new Suite().run()"}},
         {"setup = \"pnpm install --frozen-lockfile && (cd ./b && npm install",
          R"(setup_input = ["package.json", "pnpm-lock.yaml", "b/package.json"]|command = "pnpm run build")",
          R"(run = "node --expose-gc a.js"|read = "benchmarkjs"|folder = "b")"}},
        {"vitest",
         {{"package.json", R"({"scripts": {"prepare": "x"}, "devDependencies": {"vitest": "^3.1.0"}})"},
          {"package-lock.json", ""}},
         {{"src/a.bench.ts", ""}},
         {"command = \"npm ci ", R"(--outputJson {output}"|read = "vitest")"}},
        {"asv",
         {{"pyproject.toml", "build-backend = 'mesonpy'"},
          {"b/asv.conf.json", "{\n  // \"benchmark_dir\": \"old\",\n  \"benchmark_dir\": \"./suite/\"\n}"}},
         {{"b/suite/__init__.py", ""}},
         {"pip install --no-deps",
          R"(run = "python3 -m regress_asv b/suite"|read = "asv"|workload = "b/suite")"}},
        {"pytest",
         {{"uv.lock", ""},
          {"pyproject.toml",
           "[dependency-groups]\ndocs = ['sphinx']\nspeed = [\n 'a[b]', # ]\n 'pytest-benchmark>=4',\n]"}},
         {{"test_a.py", "def test_a(benchmark): pass"}},
         {"\"uv sync --frozen --group speed\"", "run = \".venv/bin/python -m pytest"}},
        {"uv",
         {{"uv.lock", ""}, {"benchmarks/plot.py", "if __name__ == '__main__': pass"}},
         {{"benchmarks/sort.py", "pyperf.Runner()"}},
         {"\".venv/bin/python ./benchmarks/sort.py --quiet", "read = \"pyperf\""}},
        {"Python",
         {{"setup.py", ""}},
         {{"my $bench.py", "if __name__ == '__main__': pass"}},
         {R"(run = "python3 './my $bench.py'"|env = { PYTHONPATH = "src:." })"}},
        {"Make",
         {{"Makefile", "all: tool\nclean-bench:\n\tsh clean.sh\n"}},
         {{"Makefile", "P = out/speed\r\nbench: $(P) \\\r\n data\r\n\t@echo go\r\n\t@$< $(N)\r\nN ?= 5\r\n"}},
         {" data out/speed\"|", "run = \"out/speed 5\""}},
    };
    return all;
}

Starter starter_with(const Sandbox& box, const Texts& files) {
    for (const auto& [name, text] : files) box.write(name, text);
    return starter_for(box.project(), {});
}

}  // namespace

TEST_CASE("each kind of project gets its own commands, and none until it has a benchmark") {
    for (const ProjectKind& kind : project_kinds()) {
        INFO(kind.name);
        const auto example = std::ranges::find(kind_examples(), kind.name, &KindExample::kind);
        REQUIRE(example != kind_examples().end());
        const Sandbox box;
        const Starter without = starter_with(box, example->project);
        CHECK(parse_config(without.text, "regress.toml").benchmarks.empty());
        CHECK_THAT(without.advice.at(0), has("o benchmark was found"));

        const Starter starter = starter_with(box, example->benchmark);
        CHECK(starter.found == std::vector{example->kind});
        CHECK(parse_config(starter.text, "regress.toml").benchmarks.size() == 1);
        for (const std::string& part : example->parts)
            CHECK_THAT(join(split(starter.text, '\n'), "|"), has(part));
    }
}

TEST_CASE("a build without a benchmark is called that, and no gate passes on it") {
    const Sandbox box;
    box.write("Makefile", "all:\nbench:\n\tfor n in $(SIZES); do ./tool $$n; done\n");
    box.commit("start");
    CHECK_THAT(box.shell("regress init"),
               has("It has a build, but no benchmark") && has("target 'bench' may be"));
    box.commit("gate");
    CHECK(box.run("regress ci").status == 2);
}

TEST_CASE("a Makefile's program is timed, and not the command that compiles it") {
    const Sandbox box;
    const Starter starter = starter_with(
        box, {{"Makefile", "bench: bench.c\n\t$(CC) -o $@ $^\nbench.txt:\n\tsh make-input.sh\n"}});
    const Config config = parse_config(starter.text, "regress.toml");
    REQUIRE(config.benchmarks.size() == 1);
    CHECK(config.benchmarks[0].values.at("run").at(0) == "./bench");
}

TEST_CASE("a Meson project's gate takes the results that a benchmark prints") {
    const Sandbox box;
    if (is_skipped(box.run("command -v meson").status == 0 ? "" : "meson is not installed")) return;
    box.write("meson.build", "project('p')\nbenchmark('own', find_program('cat'), args: files('cost'))\n");
    box.write("cost", "BenchmarkA 1 10 ns/op\n");
    box.commit("start");
    CHECK_THAT(box.shell("regress init"), has("gave 1 result"));
    const Ran ran = box.run("regress run --runs 1 --format json");
    CHECK_THAT(ran.text("/results/0/name"), has("own/BenchmarkA"));
    CHECK(ran.number("/results/0/a/median") == Approx(1e-8));
}

TEST_CASE("GPU code gets a benchmark of its kernels, which is only a comment if the build makes none") {
    const Sandbox box;
    const Starter starter =
        starter_with(box, {{"CMakeLists.txt", "option(P_CUDA \"\" OFF)"}, {"a.cu", ""}, {"b.hip", ""}});
    CHECK_THAT(starter.text, has("-DP_CUDA=ON") && has("kernels = \"build/**/*.cu.o\"") && has("*.hip.o"));
    box.shell(R"(rm CMakeLists.txt; printf 'all:\nbench:\n\tsh b.sh\n' > Makefile; : > b.sh)");
    box.commit("start");
    CHECK_THAT(box.shell("regress init"), has("is left as a comment") && has("gave 1 result"));
    CHECK_THAT(box.shell("cat regress.toml"), has("# kernels = \".\"") && has("\nrun = \"sh b.sh\""));
}
