#include "tests/support/catch.hpp"
#include "tests/support/ninefold.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

namespace {

constexpr const char* judged = " --extract '([0-9]+)' --format json";

// A package that costs 100 at HEAD and 900 in the working tree, and a script that prints its cost.
struct PythonProject : Sandbox {
    explicit PythonProject(const std::string& package = "src/pkg") {
        write(package + "/__init__.py", "COST = 100\n");
        write("bench.py", "import pkg\nprint(pkg.COST)\n");
        write(".gitignore", "__pycache__\n");
        commit("base");
        write(package + "/__init__.py", "COST = 900\n");
        packages = shell("/usr/bin/python3 -m site --user-site || true");
    }

    [[nodiscard]] Ran compare(const std::string& options) const {
        return run("regress compare --rev HEAD " + options + judged);
    }

    std::filesystem::path packages;
};

// A library that costs 100 at HEAD and 900 in the working tree, and a program that prints its cost.
struct LibraryProject : Sandbox {
    LibraryProject() {
        write("cost.c", "int cost(void) { return 100; }\n");
        write("main.c",
              "#include <stdio.h>\nint cost(void);\nint main(void) { printf(\"%d\\n\", cost()); }\n");
        write("make.sh",
              "mkdir -p build; cc -shared -fPIC cost.c -o build/libcost.so\n"
              "cc main.c -Lbuild -lcost -o build/shared; cc main.c cost.c -o build/whole\n");
        write(".gitignore", "build\n");
        commit("base");
        shell("sed -i s/100/900/ cost.c");
    }
};

void check_foreign(const Ran& ran, const std::string& file) {
    check_refused(ran, "did not run its own code");
    check_refused(ran, file);
}

}  // namespace

TEST_CASE("each side imports its own package, however the working tree's is installed") {
    const PythonProject box;
    std::string options = "--run '/usr/bin/python3 bench.py'";
    SECTION("by a .pth file") {
        box.write(box.packages / "pkg.pth", box.project() / "src");
    }
    SECTION("by PYTHONPATH") {
        options += " --env \"PYTHONPATH=$PWD/src\"";
    }
    SECTION("as a copy") {
        box.write(box.packages / "pkg/__init__.py", "COST = 900\n");
    }
    const Ran ran = box.compare(options);
    check_ninefold(ran);
    CHECK_THAT(ran.text("/notes"), has("put first in PYTHONPATH"));
}

TEST_CASE("a shared driver imports the side's package, and not the one beside it") {
    const PythonProject box("pkg");
    check_ninefold(box.compare("--run '/usr/bin/python3 \"$REGRESS_ROOT/bench.py\"'"));
}

TEST_CASE("an import that no search path can cure is refused, unless the check is off") {
    const PythonProject box;
    const std::string run = "--run '/usr/bin/python3 \"$REGRESS_ROOT/bench.py\"'";
    box.write("bench.py",
              "import os, sys\nsys.path.insert(0, os.environ['REGRESS_ROOT'] + '/src')\n"
              "import pkg\nprint(pkg.COST)\n");
    check_foreign(box.compare(run), "src/pkg/__init__.py");
    CHECK(box.compare(run + " --no-isolation-check").status == 0);
}

TEST_CASE("a package's data is its own too, and an installed copy counts even if it is equal") {
    const PythonProject box;
    box.write("src/pkg/__init__.py", "COST = open(__path__[0] + '/cost.sql').read()\n");
    box.write("src/pkg/cost.sql", "100");
    box.commit("data");
    box.write("src/pkg/cost.sql", "900");
    SECTION("editable") {
        box.write(box.packages / "pkg.pth", box.project() / "src");
    }
    SECTION("a copy") {
        box.shell("to='" + box.packages.string() + R"('; mkdir -p "$to"; cp -r src/pkg "$to")");
    }
    check_ninefold(box.compare("--run '/usr/bin/python3 bench.py'"));
}

TEST_CASE("a gate does not pass where nothing shows whose code ran") {
    const PythonProject box;
    box.write("regress.toml",
              "[[benchmark]]\nname = 'b'\nrun = '/usr/bin/python3 bench.py'\nextract = '([0-9]+)'\n");
    box.shell("git add regress.toml; git commit -qm gate");
    box.write(box.packages / "pkg/__init__.py", "COST = 900\n");
    // Under one listener for system calls there can be no second, so the inner job only watches folders.
    box.write(box.home() / "gate.sh",
              R"(cd ~/../project; regress ci --against HEAD $1 > ~/gate; echo $? > ~/code)");
    const auto status_with = [&](const std::string& option) {
        box.shell("mkdir -p ~/outer; cd ~/outer; regress run --run true --runs 1 --build 'sh ~/gate.sh " +
                  option + "'");
        return box.shell("cat ~/code");
    };
    CHECK(status_with("") == "3");
    CHECK_THAT(box.shell("cat ~/gate"), has("nothing shows that side B ran its own code"));
    CHECK(status_with("--no-isolation-check") == "0");
}

TEST_CASE("a bisect gives each commit its own package") {
    const PythonProject box;
    const std::string slow = box.commit("slower");
    box.write("notes", "later");
    box.commit("later");
    box.write(box.packages / "pkg.pth", box.project() / "src");
    const Ran ran =
        box.run(std::string("regress bisect --good HEAD~2 --run '/usr/bin/python3 bench.py'") + judged);
    CHECK(ran.text("/culprits/0/commit") == slow);
}

TEST_CASE("a driver and its data may be shared on purpose") {
    const Sandbox box;
    box.write("cost", "100");
    box.write("bench/driver.sh", "echo old driver");
    box.commit("base");
    box.write("cost", "900");
    box.write("bench/driver.sh",
              R"(. "$REGRESS_ROOT/bench/helper.sh"; cat "$REGRESS_ROOT/data" >/dev/null; report)");
    box.write("bench/helper.sh", "report() { cat cost; }");
    box.write("data", "input");
    check_ninefold(box.run(
        std::string("regress compare --rev HEAD --run 'sh \"$REGRESS_ROOT/bench/driver.sh\"'") + judged));
}

TEST_CASE("a library path into the working tree leads each side to its own build") {
    const LibraryProject box;
    check_ninefold(box.run(std::string("sh make.sh; LD_LIBRARY_PATH=$PWD/build regress compare --rev HEAD "
                                       "--build 'sh make.sh' --run build/shared") +
                           judged));
}

TEST_CASE("a folder that both builds install into is refused, and {prefix} works") {
    const LibraryProject box;
    const auto installed_in = [&](const std::string& folder) {
        return box.run("regress compare --rev HEAD --build 'sh make.sh; cp build/whole " + folder +
                       "/whole' --run " + "'" + folder + "/whole'" + judged);
    };
    check_foreign(installed_in("~"), "home/whole");
    check_foreign(installed_in("~"), "home/whole");  // from the cache
    check_ninefold(installed_in("{prefix}"));
}

TEST_CASE("each side gets a Cargo target folder of its own") {
    const Sandbox box;
    box.write("cost", "100");
    box.commit("base");
    box.write("cost", "900");
    const std::string before =
        GENERATE("export CARGO_TARGET_DIR=~/target;",
                 R"(mkdir ~/.cargo; printf '[build]\ntarget-dir = "/shared"\n' > ~/.cargo/config.toml;)");
    const Ran ran = box.run(
        before +
        R"(regress compare --rev HEAD --build 'mkdir -p "${CARGO_TARGET_DIR:?}" && cp cost "$CARGO_TARGET_DIR"' )"
        R"(--run 'cat "$CARGO_TARGET_DIR/cost"')" +
        judged);
    check_ninefold(ran);
    CHECK_THAT(ran.text("/notes"), has("CARGO_TARGET_DIR of its own"));
}

TEST_CASE("a baseline never runs today's program as the old one") {
    const LibraryProject box;
    box.shell(
        "git checkout -q .; sh make.sh; cp build/whole ~; regress record v1 --runs 8 --extract '([0-9]+)' "
        "--run 'timeout 60 ~/whole cost.c'; sed -i s/100/900/ cost.c; sh make.sh; cp build/whole ~");
    const Ran ran = box.run("regress compare --baseline v1 --format json");
    check_ninefold(ran);
    CHECK(ran.text("/results/0/evidence") == "unpaired");
}
