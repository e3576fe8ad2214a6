#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

namespace {

Ran compare_built(const Sandbox& box, const std::string& options, const std::string& before = "") {
    return box.run(before + " regress compare --extract '([0-9]+)' --format json " + options);
}

}  // namespace

TEST_CASE("a build is not reused under another environment, but is in another shell") {
    const Sandbox box;
    box.write("make.sh", "echo $((100 + 200 * ${DEBUG:-0})) > out");
    box.commit("base");
    const std::string options = "--rev HEAD --build 'sh make.sh' --run 'cat out'";
    CHECK(compare_built(box, options).number("/results/0/a/median") == 100);
    CHECK(compare_built(box, options, "TERM=vt100 SSH_TTY=/dev/pts/9 GITHUB_RUN_ID=7").number("/builds") ==
          0);
    CHECK(compare_built(box, options, "DEBUG=1").number("/results/0/a/median") == 300);
}

TEST_CASE("what runs wrote into a cached build is gone in the next job") {
    const Sandbox box;
    const std::string log = GENERATE("new.log", "built.log");
    box.commit("base");
    const std::string options =
        "--rev HEAD --build 'touch built.log' --seed 1 --max-runs 12 --run 'echo >> " + log + "; wc -l < " +
        log + "'";
    const std::string first = compare_built(box, options).text("/results/0/a/samples");
    CHECK(compare_built(box, options).text("/results/0/a/samples") == first);
}

TEST_CASE("a build whose inputs change under it is not kept") {
    const Sandbox box;
    box.commit("base");
    box.shell("echo 100 > ~/input");
    const std::string options =
        "--rev HEAD --rev HEAD --build-input ~/input --run 'cat out' "
        "--build '[ -e ~/once ] || { touch ~/once; echo 900 > ~/input; }; cp ~/input out'";
    CHECK(compare_built(box, options).status == 0);
    CHECK(compare_built(box, options, "echo 100 > ~/input;").number("/results/0/a/median") == 100);
}

TEST_CASE("an incremental build follows a change of flags or of a header") {
    const Sandbox box;
    box.write("b.c",
              "#include <stdio.h>\n#include \"b.h\"\nint main(void) { printf(\"%d\\n\", FLAG * HEADER); }\n");
    box.write("b.h", "#define HEADER 10\n");
    box.write("Makefile", "b: b.c\n\tcc -DFLAG=10 b.c -o b\n");
    box.commit("base");
    box.shell(std::string("sed -i s/10/30/ ") + GENERATE("Makefile", "b.h"));
    box.commit("slower");
    const Ran ran = compare_built(box, "--rev HEAD^ --rev HEAD --build make --artifact b --run ./b");
    CHECK(ran.number("/results/0/ratio") == Approx(3));
}

TEST_CASE("a failed build fails only the benchmarks that need it") {
    const Sandbox box;
    const std::string build = GENERATE("echo SIGTERM undeclared; exit 1", "kill -9 $$");
    box.write("regress.toml", "[[benchmark]]\nname = 'one'\nbuild = '" + build +
                                  "'\nrun = 'echo 1'\n"
                                  "[[benchmark]]\nname = 'two'\nbuild = 'true'\nrun = 'echo 1'\n");
    box.commit("base");
    const Ran ran = compare_built(box, "--rev HEAD");
    CHECK(ran.text("/results/0/verdict") == "failed");
    CHECK(ran.text("/results/1/verdict") == "unchanged");
}

TEST_CASE("the history does not take a job's results for a commit that was made meanwhile") {
    const Sandbox box;
    box.write("cost", "100");
    box.write("bench.sh", "cat cost; git commit -q --allow-empty -m meanwhile");
    box.write("regress.toml", "[[benchmark]]\nname = 'b'\nrun = 'sh bench.sh'\nextract = '([0-9]+)'\n");
    box.commit("base");
    box.shell("regress run --runs 3");
    CHECK_THAT(box.run("regress history --format json").out, !has("100"));
    box.write("bench.sh", "cat cost");
    box.commit("quiet");
    box.shell("regress run --runs 3");
    CHECK(box.run("regress history --format json").number("/series/0/values/0") == 100);
}
