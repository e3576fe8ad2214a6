#include "tests/support/catch.hpp"
#include "tests/support/laid_out.hpp"

using namespace regress;

namespace {

constexpr const char* plain_link = "cc first.c second.c work.c main.c -o prog";
constexpr const char* of_the_number = " --extract '([0-9]+)' --format json ";

Ran against_head(const Sandbox& box, const std::string& build, const std::string& options = "--run ./prog") {
    return box.run("regress compare --rev HEAD --build '" + build + "'" + of_the_number + options);
}

void check_only_layout(const Ran& ran) {
    INFO(ran.out << ran.err);
    CHECK(ran.status == 0);
    CHECK(ran.text("/results/0/verdict") == "unchanged");
    CHECK(ran.number("/results/0/layouts/count") >= 21);
}

void check_holds_over_layouts(const Ran& ran) {
    INFO(ran.out << ran.err);
    CHECK(ran.status == 1);
    CHECK(ran.number("/results/0/ratio") == Approx(1.08).margin(0.02));
    CHECK(ran.number("/results/0/layouts/count") >= 9);
}

// With one seed the same layouts come each time.
void check_both_kinds_of_change(const LaidOutProject& box, const std::string& build,
                                const std::string& options = "--run ./prog") {
    INFO(build << ' ' << options);
    box.set(100, LaidOutProject::unlucky_gap);
    check_only_layout(against_head(box, build, options + " --seed 1"));
    box.set(108, LaidOutProject::lucky_gap);
    check_holds_over_layouts(against_head(box, build, options + " --seed 1"));
}

}  // namespace

TEST_CASE("a change of layout passes and a change of code does not, with each compiler and linker") {
    const LaidOutProject box;
    for (const std::string compiler : {"gcc", "clang-19"}) {
        for (const std::string linker : {"bfd", "gold", "lld", "mold"}) {
            const std::string build = std::string(compiler)
                                          .append(" -fuse-ld=")
                                          .append(linker)
                                          .append(" first.c second.c work.c main.c -o prog");
            const bool is_installed = box.run(build + " && rm prog").status == 0;
            REQUIRE((is_installed || compiler != "gcc" || linker != "bfd"));
            if (is_installed) check_both_kinds_of_change(box, build);
        }
    }
}

TEST_CASE("layouts reach into the libraries that a build makes") {
    const std::string library =
        GENERATE("ar rc libw.a first.o second.o work.o", "ar rcT libw.a first.o second.o work.o",
                 "cc -shared first.o second.o work.o -o libw.so");
    check_both_kinds_of_change(LaidOutProject(), "cc -fPIC -c *.c && " + library +
                                                     " && cc main.o -L. -lw -Wl,-rpath,\"$PWD\" -o prog");
}

TEST_CASE("layouts work for a program whose library needs another") {
    const LaidOutProject box;
    box.write("outer.c", "int inner(void);\nint outer(void) { return inner(); }\n");
    box.write("inner.c", "int work(void);\nint inner(void) { return work(); }\n");
    box.write("Makefile",
              "prog: first.o second.o work.o main.o\n\tcc -shared -fPIC inner.c -o libinner.so\n"
              "\tcc -shared -fPIC outer.c -L. -linner -Wl,-rpath,'$(CURDIR)' -o libouter.so\n"
              "\tcc $^ -L. -Wl,--no-as-needed -louter -Wl,-rpath,'$(CURDIR)' -o $@\n");
    box.commit("Use make");
    const std::string how = GENERATE("", " --artifact prog --artifact '*.so'");
    const Ran ran = against_head(box, "make", "--run ./prog --layouts 3 --seed 1" + how);
    CHECK(ran.number("/results/0/layouts/count") == 3);
    CHECK_THAT(ran.out, !has("was not ruled out"));
}

TEST_CASE("layouts work with every way of keeping a build") {
    const LaidOutProject box;
    box.write("Makefile", "prog: first.o second.o work.o main.o\n\tcc $^ -o $@\n");
    box.commit("Use make");
    check_both_kinds_of_change(box, "make",
                               GENERATE("--run ./prog --artifact prog", "--run ./prog --checkouts 2",
                                        "--run ./prog --jobs 2", "--run 'make -s && sh -c ./prog'"));
}

TEST_CASE("layouts work for a program and its library as CMake installs them") {
    const LaidOutProject box;
    box.write("CMakeLists.txt",
              "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nset(CMAKE_INSTALL_RPATH $ORIGIN/../lib)\n"
              "add_library(w SHARED first.c second.c work.c)\nadd_executable(prog main.c)\n"
              "target_link_libraries(prog w)\ninstall(TARGETS w prog LIBRARY DESTINATION lib)\n");
    box.commit("Use CMake");
    check_both_kinds_of_change(
        box, "cmake -GNinja -B b && cmake --build b && cmake --install b --prefix {prefix} --strip",
        "--run {prefix}/bin/prog");
}

TEST_CASE("a server is started again for each layout") {
    const LaidOutProject box;
    check_both_kinds_of_change(
        box, plain_link,
        "--server './prog > answer{port}; echo $$ > pid{port}; exec sleep 99' --ready 'kill -0 $(cat "
        "pid{port})' "
        "--run 'echo >> ~/asked; echo $(($(cat answer{port}) + $(wc -l < ~/asked) % 7))'");
}

TEST_CASE("a cached build gives its layouts, and is as it was afterwards") {
    const LaidOutProject box;
    box.set(100, LaidOutProject::unlucky_gap);
    check_only_layout(against_head(box, plain_link, "--run ./prog --seed 1"));
    const Ran again = against_head(box, plain_link, "--run ./prog --seed 2");
    check_only_layout(again);
    CHECK(again.number("/builds") == 0);
}

TEST_CASE("recording the links does not change what a build makes or prints") {
    const LaidOutProject box;
    const std::string build =
        std::string(plain_link) + "; cc main.c -o none 2>&1 | grep -c undefined > errors";
    const std::string sum = "cat prog errors | cksum | cut -c1-8";
    CHECK(box.run("regress run --build '" + build + "' --run '" + sum + "'" + of_the_number)
              .number("/results/0/a/median") == std::stod(box.shell(build + "; " + sum)));
}

TEST_CASE("the user can ask for a number of layouts or for none") {
    const LaidOutProject box;
    box.set(100, LaidOutProject::unlucky_gap);
    const Ran never = against_head(box, plain_link, "--run ./prog --layouts 0");
    CHECK(never.status == 1);
    CHECK_THAT(never.out, !has("\"layouts\"") && !has("code layout"));

    box.set(200, LaidOutProject::lucky_gap);
    CHECK(against_head(box, plain_link, "--run ./prog --layouts 7 --seed 1")
              .number("/results/0/layouts/count") == 7);

    const Ran one = against_head(box, plain_link, "--run ./prog --layouts 1");
    CHECK(one.status == 2);
    CHECK_THAT(one.err, has("--layouts"));
}

TEST_CASE("where nothing can be linked again the verdict stands with a note") {
    const LaidOutProject box;
    box.shell(std::string(plain_link) + " && mv prog ~/old");
    box.set(100, LaidOutProject::unlucky_gap);
    box.shell(std::string(plain_link) + " && mv prog ~/new");
    const Ran ready_made =
        box.run(std::string("regress compare --run ../home/old --run ../home/new") + of_the_number);
    CHECK(ready_made.status == 1);
    CHECK_THAT(ready_made.out, has("was not ruled out"));

    // The build overwrites an input after the link, so the program cannot be made from what was kept.
    const Ran overwritten =
        against_head(box, "cc -c *.c && cc first.o second.o work.o main.o -o prog && cat main.o > work.o");
    CHECK(overwritten.status == 1);
    CHECK_THAT(overwritten.out, has("was not ruled out"));
}

TEST_CASE("the gate passes a change of layout") {
    const LaidOutProject box;
    box.write("regress.toml", std::string("[build]\ncommand = '") + plain_link +
                                  "'\n[[benchmark]]\nname = 'work'\nrun = './prog'\nextract = '([0-9]+)'\n");
    box.commit("Add a gate");
    box.set(100, LaidOutProject::unlucky_gap);
    const Ran ran = box.run("regress ci --seed 1 --report ~/report.md --report ~/report.html");
    INFO(ran.out << ran.err);
    CHECK(ran.status == 0);
    for (const std::string& report : {ran.out, box.shell("cat ~/report.md"), box.shell("cat ~/report.html")})
        CHECK_THAT(report, has("layouts") && has("could have missed"));
}

TEST_CASE("a lucky layout hides no change") {
    const LaidOutProject box;
    box.set(100, LaidOutProject::unlucky_gap);
    box.commit("Be unlucky");
    box.set(110, LaidOutProject::lucky_gap);
    CHECK(against_head(box, plain_link, "--run ./prog --layouts 0").text("/verdict") == "unchanged");
    CHECK(against_head(box, plain_link).text("/verdict") == "regressed");
}

TEST_CASE("a printed size is not padded") {
    const LaidOutProject box;
    box.write("second.c", "char second[4000] = {1};");
    const Ran ran = against_head(box, plain_link, "--run 'cat prog | wc -c'");
    CHECK(ran.number("/results/0/b/median") ==
          std::stod(box.shell(std::string(plain_link) + "; wc -c < prog")));
    CHECK_THAT(ran.out, !has("\"layouts\""));
}

TEST_CASE("a program that checks its own bytes is judged as built") {
    const LaidOutProject box;
    box.set(108, LaidOutProject::lucky_gap);
    const Ran ran = against_head(box, std::string(plain_link) + "; cksum prog > sum",
                                 "--run 'cksum prog | cmp - sum && ./prog'");
    CHECK(ran.status == 1);
    CHECK(ran.text("/results/0/layout_unchecked") == "true");
}

TEST_CASE("a small step whose layouts cannot be checked is listed, and not blamed") {
    const LaidOutProject box;
    const int cost = GENERATE(108, 200);
    box.set(cost, LaidOutProject::lucky_gap);
    box.commit("Work");
    const Ran ran = box.run(
        "regress bisect --good HEAD~ --run ./prog --build 'cc -c *.c && cc first.o second.o work.o main.o -o "
        "prog "
        "&& cat main.o > work.o'" +
        std::string(of_the_number));
    CHECK(ran.size("/culprits") == (cost == 200 ? 1 : 0));
    CHECK(ran.size("/unchecked") == (cost == 200 ? 0 : 1));
    CHECK(ran.status == (cost == 200 ? 1 : 4));
}

TEST_CASE("a baseline's old code is linked again too") {
    const LaidOutProject box;
    box.shell(std::string("regress record old --build '") + plain_link + "' --run ./prog" + of_the_number);
    box.set(100, LaidOutProject::unlucky_gap);
    check_only_layout(box.run("regress compare --baseline old --seed 1 --format json"));
}

TEST_CASE("a bisect blames the change of code among changes of layout") {
    const LaidOutProject box;
    const int last_cost = GENERATE(100, 108, 200);
    box.set(100, LaidOutProject::unlucky_gap);
    box.commit("Move the code");
    box.shell("echo > notes");
    box.commit("Add notes");
    box.set(last_cost, LaidOutProject::unlucky_gap);
    box.shell("echo >> notes");
    const std::string culprit = box.commit("Work");
    const Ran ran = box.run("regress bisect --seed 1 --good " + box.first_commit + " --build '" + plain_link +
                            "' --run ./prog" + of_the_number);
    INFO(ran.out << ran.err);
    REQUIRE(ran.size("/culprits") == (last_cost > 100 ? 1 : 0));
    CHECK(ran.status == (last_cost > 100 ? 1 : 0));
    if (last_cost > 100) CHECK(ran.text("/culprits/0/commit") == culprit);
    if (last_cost == 108) CHECK(ran.number("/culprits/0/confirmation/layouts/count") >= 2);
}
