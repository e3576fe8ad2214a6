// What builds read and write, and what they and the runs leave outside their checkouts.
#include "tests/support/catch.hpp"
#include "tests/support/ninefold.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

namespace {

// Its cost is 100 at HEAD and 900 in the working tree.
struct Project : Sandbox {
    Project() {
        write("include/cost.h", "#define COST 100\n");
        write("main.c",
              "#include <stdio.h>\n#include <cost.h>\nint main(void) { printf(\"%d\\n\", COST); }\n");
        write("src/pkg/__init__.py", "COST = 100\n");
        write("bench.py", "import pkg\nprint(pkg.COST)\n");
        write(".gitignore", "__pycache__\nignored\nnode_modules\n");
        commit("base");
        shell("sed -i s/100/900/ include/cost.h src/pkg/__init__.py");
    }

    [[nodiscard]] Ran compare(const std::string& options, const std::string& before = "") const {
        return run(before + " regress compare --rev HEAD --extract '([0-9]+)' --format json " + options);
    }
};

constexpr const char* in_a_venv = "/usr/bin/python3 -m venv --without-pip ~/venv; PATH=~/venv/bin:$PATH";

}  // namespace

TEST_CASE("any variable that leads a build into the working tree leads it to its own checkout") {
    const Project box;
    const std::string variable =
        GENERATE("CPATH=$PWD/include", "FLAG=-I$PWD/include", "FLAG=-I$PWD/include/");
    check_ninefold(box.compare("--build 'cc \"${FLAG:--g}\" main.c' --run ./a.out", variable));
}

TEST_CASE("a build that reads another version of the project is refused, unless it says so") {
    const Project box;
    box.shell("cp -r include ~; ln -s \"$PWD/include\" ~/link");
    check_refused(box.compare("--build 'cc -I ~/include main.c' --run ./a.out"), "the installed");
    check_refused(box.compare("--build 'cc -I ~/link main.c' --run ./a.out"), "from your working tree");
    CHECK(box.compare(R"(--build 'cc -I "$REGRESS_ROOT/include" main.c' --run ./a.out)").status == 0);
}

TEST_CASE("a build that installs into the active Python gets an environment of its own") {
    const Project box;
    box.write(
        "install.sh",
        R"sh(pwd | sed 's|$|/src|' > "$(python -c 'import site; print(site.getsitepackages()[0])')/pkg.pth")sh");
    box.shell("git add install.sh; git commit -qm install");
    const std::string keeps = GENERATE("", "--checkouts 2");
    for (int job = 0; job < 2; ++job)
        check_ninefold(box.compare("--build 'sh install.sh' --run 'python bench.py' " + keeps, in_a_venv));
    CHECK(box.shell("find ~/venv -name '*.pth'").empty());
}

TEST_CASE("a build cannot write to an environment that it names") {
    const Project box;
    check_refused(
        box.compare("--build 'pwd > \"$(echo ~/venv/lib/*/site-packages)/pkg.pth\"' --run 'python bench.py'",
                    in_a_venv),
        "would have changed");
    CHECK(box.shell("find ~/venv -name '*.pth'").empty());
}

TEST_CASE("a product that the sides share is refused, wherever it lies") {
    const Project box;
    const std::string folder =
        GENERATE("~/.cache/tool", "~/.m2/repository", "~/.cache/0123456789abcdef0123456789abcdef");
    box.shell("mkdir -p " + folder);
    const std::string cost = folder + "/cost";
    check_refused(
        box.compare("--build 'tr -d a-zA-Z < include/cost.h > " + cost + "' --run 'cat " + cost + "'"),
        "another side wrote");
}

TEST_CASE("a product that one side makes and the other takes for up to date is refused") {
    const Project box;
    const std::string make = "[ -e ~/cost ] || tr -d a-zA-Z < include/cost.h > ~/cost";
    const std::string options =
        GENERATE_COPY("--build '" + make + "' --run 'cat ~/cost'", "--run '" + make + "; cat ~/cost'",
                      "--build '" + make + "; cp ~/cost .' --run 'cat cost'");
    check_refused(box.compare(options), "another side wrote");
}

TEST_CASE("a run's product that the other side then replaces is refused") {
    const Project box;
    check_refused(
        box.compare("--run '[ -e done ] || tr -d a-zA-Z < include/cost.h > ~/cost; touch done; cat ~/cost'"),
        "another side wrote");
}

TEST_CASE("an object that another side compiled is refused, however much else is compiled anew") {
    const Project box;
    box.write("cost.c", "int cost = 100;\n");
    box.write("one.c", "int one = 100;\n");
    box.write("two.c", "int two = 100;\n");
    box.shell("git add *.c; git commit -qm more; sed -i s/100/900/ cost.c one.c two.c");
    check_refused(box.compare("--build '[ -e ~/x.o ] || cc -c cost.c -o ~/x.o; cc -Iinclude main.c one.c "
                              "two.c ~/x.o' --run ./a.out"),
                  "x.o, which another side wrote");
}

TEST_CASE("sides that are built or run at once cannot pass a file through a shared place") {
    const Project box;
    const std::string both_there = "touch ~/at-$$; until [ $(ls ~/at-* | wc -l) -ge 2 ]; do sleep 0.01; done";
    check_refused(
        box.compare("--jobs 2 --build 'cp include/cost.h ~/h; " + both_there + "; cp ~/h .' --run 'cat h'"),
        "another side wrote");
    CHECK(box.shell("find ~/.cache -name footprint").empty());
    check_refused(box.compare("--at-once --run 'cp include/cost.h ~/h; cat ~/h'"), "cannot run at once");
    box.shell("echo > ~/a");
    check_refused(box.compare("--at-once --run 'cat ~/a; grep -q 100 include/cost.h || echo > ~/a; "
                              "cp include/cost.h ~/z; cat ~/z'"),
                  "z and then read it");
}

TEST_CASE("a run that uses a file before it deploys its own is refused") {
    const Project box;
    box.shell("cp include/cost.h ~/deployed");
    check_refused(box.compare("--run 'cat ~/deployed; cp include/cost.h ~/deployed'"), "another side wrote");
}

TEST_CASE("an installed library or header is refused where the checkout has its own") {
    const Project box;
    box.shell(
        "mkdir ~/include; git show HEAD:include/cost.h > ~/include/cost.h; echo old > ~/x.jar; echo old > "
        "~/libx.a");
    check_refused(box.compare("--build 'cc -I ~/include main.c' --run ./a.out"), "the installed");
    check_refused(box.compare("--build 'cp include/cost.h x.jar' --run 'cat ~/x.jar include/cost.h'"),
                  "the installed");
    check_refused(box.compare("--build 'cp include/cost.h libx.a; cat ~/libx.a' --run 'cat include/cost.h'"),
                  "the installed");
}

TEST_CASE("a preparation cannot install into the user's environment") {
    const Project box;
    check_refused(box.compare("--prepare 'pwd > \"$(echo ~/venv/lib/*/site-packages)/pkg.pth\" || true' "
                              "--run 'cat include/cost.h'",
                              in_a_venv),
                  "let --build install");
    CHECK(box.shell("find ~/venv -name '*.pth'").empty());
}

TEST_CASE("downloads, scratch files, counters and caches by content may be shared") {
    const Project box;
    const std::string options =
        GENERATE("--build '[ -e ~/dep ] || echo x > ~/dep; cc -Iinclude main.c' --run 'cat ~/dep; ./a.out'",
                 "--build 'echo x > ~/dep; cc -Iinclude main.c' --run 'cat ~/dep; ./a.out'",
                 "--run '[ -e ~/data ] || echo x > ~/data; cat ~/data include/cost.h'",
                 "--run 'cat include/cost.h > ~/scratch; cat ~/scratch'",
                 "--run 'n=$(cat ~/count); echo x$n > ~/count; cat include/cost.h'",
                 "--run 'f=/$(md5sum < include/cost.h | cut -c1-32); [ -e ~/.$f ] || cp include/cost.h "
                 "~/.$f; cat ~/.$f'");
    check_ninefold(box.compare(options));
}

TEST_CASE("a daemon that a build leaves can still open files") {
    const Project box;
    box.write("daemon.sh",
              "mkfifo ~/asked ~/told; (read -r _ < ~/asked; cat ~/secret > ~/told) >/dev/null 2>&1 &");
    CHECK(box.shell("echo alive > ~/secret; regress run --build 'sh daemon.sh' --run true --runs 1 > ~/log\n"
                    "timeout 60 sh -c 'echo > ~/asked; cat ~/told'") == "alive");
}

TEST_CASE("stale products in the working tree stay stale in its copy") {
    const Project box;
    box.write("Makefile", "a.out: main.c include/cost.h\n\tcc -Iinclude main.c\n");
    box.shell(
        "git stash -q; git add Makefile; git commit -qm make; make; touch -d yesterday a.out main.c; git "
        "stash pop");
    check_ninefold(box.compare(std::string("--build make --run ./a.out ") +
                               GENERATE("", "--checkouts 2", "--artifact a.out")));
}

TEST_CASE("a size and a build's time are checked too") {
    const Project box;
    CHECK_THAT(
        box.run("regress compare --rev HEAD --build 'cp include/cost.h ~/made' --metric \"size:$HOME/made\"")
            .out,
        has("another side wrote"));
    const std::string cached =
        "f=$(md5sum < main.c | cut -c1-32); [ -e ~/$f ] || cc -Iinclude main.c -o ~/$f; cp ~/$f a.out";
    CHECK_THAT(box.run("regress compare --rev HEAD --metric build --build '" + cached + "'").out,
               has("from a cache"));
}

TEST_CASE("a report says first if no changed file was opened") {
    const Project box;
    const Ran ran = box.compare("--run 'wc -l < main.c' --report saved.json");
    CHECK_THAT(ran.text("/notes/0"), has("opened no file that differs"));
    CHECK(box.shell("regress report saved.json").starts_with(ran.text("/cautions/0")));
    CHECK_THAT(box.compare("--build 'cc -Iinclude main.c' --run ./a.out").text("/notes"),
               !has("opened no file"));
}

TEST_CASE("a run that misses an ignored file or an import path is told the cure") {
    const Project box;
    box.write("ignored/input", "1");
    box.write("node_modules/left-pad/index.js", "");
    check_refused(box.compare("--run 'cat ignored/input'"), "lacks ignored, which git ignores");
    check_refused(box.compare(R"(--run "echo Cannot find module \'left-pad\'; false")"), "npm ci");
    check_refused(box.compare("--run '/usr/bin/python3 bench.py'"), "--run-env PYTHONPATH=src");
}
