#include "settings/config.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/files.hpp"

using namespace regress;
using namespace regress::settings;

namespace {

Config config_by_init(const Sandbox& box) {
    return parse_config(box.shell("regress init --print"), "regress.toml");
}

}  // namespace

TEST_CASE("a CMake project goes from nothing to a gate with init and ci") {
    const Sandbox box;
    box.write("CMakeLists.txt",
              "cmake_minimum_required(VERSION 3.10)\nproject(p CXX)\noption(P_BUILD_BENCHMARKS \"\" OFF)\n"
              "add_executable(tool missing.cpp)\nif(P_BUILD_BENCHMARKS)\nadd_subdirectory(perf)\nendif()\n");
    box.write("perf/CMakeLists.txt", "add_executable(sort_bench b.cpp)\n");
    box.write("perf/b.cpp", "int main() {}\n");
    box.write("missing.cpp", "this does not compile");
    box.commit("start");
    CHECK_THAT(box.shell("regress init"), has("for a CMake project"));
    box.write("perf/b.cpp", "int main() { return 0; }\n");
    box.commit("add the gate");
    const Ran ran = box.run("regress ci --max-runs 6 --format json");
    INFO(ran.err);
    CHECK(ran.status == 4);
    CHECK(ran.text("/results/0/name") == "sort_bench");
    CHECK(ran.number("/results/0/b/n") >= 1);
}

TEST_CASE("init knows Cargo, Go and pytest projects") {
    const Sandbox box;
    CHECK(config_by_init(box).benchmarks.empty());
    box.write("Cargo.toml",
              "[dev-dependencies]\ncriterion = \"0.5\"\n[[bench]]\nname = \"parse\"\nharness = false\n");
    box.write("go.mod", "module m\n");
    box.write("a b/x_test.go", "func BenchmarkX(b *testing.B) {}\n");
    box.write("vendor/y/y_test.go", "func BenchmarkY(b *testing.B) {}\n");
    box.write("tests/test_z.py", "def test_z(benchmark):\n    pass\n");
    const Config config = config_by_init(box);
    REQUIRE(config.benchmarks.size() == 3);
    CHECK_THAT(config.benchmarks[0].values.at("run").at(0), has("cargo bench --workspace --bench parse"));
    CHECK(config.benchmarks[1].values.at("build").at(0) == "go test -c -o 'a b/bench.test' './a b'");
    CHECK(config.benchmarks[1].values.at("folder").at(0) == "a b");
    CHECK_THAT(config.benchmarks[2].values.at("run").at(0), has("pytest") && has("{output}"));
}

TEST_CASE("init never overwrites") {
    const Sandbox box;
    CHECK(box.run("ln -s nowhere regress.toml; regress init").status == 2);
    const Ran ran = box.run("rm regress.toml; echo mine > regress.toml; regress init");
    CHECK(ran.status == 2);
    CHECK(box.shell("cat *") == "mine");
}

TEST_CASE("the shipped schema is the program's own") {
    CHECK(Sandbox().run("regress init --schema").out ==
          read_file(REGRESS_SOURCE "/configs/regress.schema.json"));
}

TEST_CASE("init tries its commands, and says what fails") {
    const Sandbox box;
    box.write("CMakeLists.txt",
              "cmake_minimum_required(VERSION 3.10)\nproject(p C)\nadd_executable(bench bench.c)\n");
    box.write("bench.c", "int main(void) { return 7; }\n");
    box.commit("start");
    CHECK_THAT(box.shell("regress init"), has("does not work yet") && has("status 7"));
    CHECK_THAT(box.shell("rm regress.toml; regress init --no-try"), !has("status 7"));
}

TEST_CASE("init suits an old criterion, and finds a pytest suite that pytest would not") {
    const Sandbox box;
    box.write("Cargo.toml",
              "[dev-dependencies]\ncriterion = \"0.3\"\n[[bench]]\nname = \"parse\"\nharness = false\n");
    box.write("bench/speed.py", "def test_speed(benchmark):\n    pass\n");
    const Config config = config_by_init(box);
    CHECK_THAT(config.benchmarks.at(0).values.at("run").at(0), has("--warm-up-time 1 --measurement-time 1 "));
    CHECK_THAT(config.benchmarks.at(1).values.at("run").at(0), has("testpaths=bench") && has(" speed.py"));
}

TEST_CASE("init offers a job for the project's service, and replaces none") {
    const Sandbox box;
    box.shell(
        "git init -qb trunk; git remote add origin https://gitlab.example.org/a/b; echo mine > "
        ".gitlab-ci.yml");
    box.commit("start");
    CHECK_THAT(box.shell("regress init"), has("regress init --job gitlab"));
    CHECK_THAT(box.shell("regress init --job gitlab --from https://example.org/regress"), has("include:"));
    CHECK(box.shell("cat .gitlab-ci.yml") == "mine");
    CHECK(box.run("regress init --job gitlab --from https://example.org/regress").status == 2);
    CHECK_THAT(box.shell("rm regress.toml; regress init"), !has("--job"));
    CHECK_THAT(box.shell("regress init --print --job github --from https://github.com/a/regress.git"),
               has("uses: a/regress@main") && has("branches: [\"trunk\"]"));
    for (const std::string words :
         {"--job github", "--from a/b", "--job jenkins --from a/b", "--job github --from 'a/b c'",
          "--job gitlab --from https://me:word@example.org/regress"})
        CHECK(box.run("regress init " + words).status == 2);
}
