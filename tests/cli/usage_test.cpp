#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

TEST_CASE("bad usage is exit 2 with the next step before anything runs") {
    const Sandbox box;
    box.commit("one");
    box.shell("regress record release --run true --runs 1");
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"", "give a command"},
        {"compar", "did you mean 'compare'?"},
        {"compare", "give --run COMMAND or --variant NAME"},
        {"compare --run 'touch ran' --treshold 2%", "did you mean '--threshold'?"},
        {"compare --run 'touch ran' --threshold 2", "write 2% or 0.02"},
        {"compare --run 'touch ran' --alpha 0", "--alpha: '0'"},
        {"compare --run 'touch ran' --max-time soon", "--max-time: 'soon'"},
        {"compare --run 'touch ran' --metric wal", "did you mean 'wall'?"},
        {"compare --run 'touch ran' --extract '[0-9]+'", "has no group"},
        {"compare --run 'touch ran' --param n=1", "write {n}"},
        {"compare --run 'touch ran' --format jsno", "did you mean 'json'?"},
        {"compare --run 'touch ran' --output .", "cannot write"},
        {"compare --run 'touch ran' --rev mian", "did you mean 'main'?"},
        {"compare --run 'touch ran' --run b --run c --rev x --rev y", "--rev is given 2 times"},
        {"compare --run ''", "the value is empty"},
        {"compare --variant capture/two-memcopy", "did you mean 'capture/two-memcpy'"},
        {"compare --variant capture --filter rank8", "add --tag all"},
        {"compare --baseline relaese", "did you mean 'release'?"},
        {"bisect --run 'touch ran'", "--good is missing"},
        {"bisect --good HEAD --over 1 --run 'touch ran'", "do not mix"},
        {"bisect --over 1 --run 'touch ran {value}'", "is no list"},
        {"bisect --over 1 --over 2 --run 'touch ran'", "write {value}"},
        {"bisect --switch a --run 'touch ran'", "write {switches}"},
        {"bisect --variant step --switch cat=pined", "did you mean 'pinned'"},
        {"bisect --variant step --switch cat=pinned --switch cat=spilled", "cannot both be on"},
        {"run --run 'touch ran' --artifact bench", "does nothing without --build"},
        {"run --run 'touch ran' --build true --build-input nowhere", "'nowhere' does not exist"},
        {"run --run 'touch ran' --cache-limit lots", "'lots' is not a size"},
        {"cache claer", "did you mean 'clear'"},
        {"record --run 'touch ran'", "needs a name"},
        {"record ../x --run 'touch ran'", "cannot name a baseline"},
    };
    for (const auto& [arguments, advice] : mistakes) {
        CAPTURE(arguments);
        const Ran ran = box.run("regress " + arguments);
        CHECK(ran.status == 2);
        CHECK(ran.out.empty());
        CHECK_THAT(ran.err, has(advice));
    }
    CHECK(box.shell("ls").empty());
}

TEST_CASE("list names the families and the devices") {
    const Sandbox box;
    const Ran ran = box.run("regress list --format json");
    CHECK(ran.text("/families/0/name") == "capture");
    CHECK(ran.text("/families/0/reference") == "sizes-only");
    CHECK(ran.size("/families/0/variants") == 5);
    CHECK(ran.size("/families/0/cases") == 48);
    CHECK(ran.text("/devices/0/available") == "true");
}

TEST_CASE("colour needs a terminal and yields to NO_COLOR") {
    const Sandbox box;
    const std::string job = "regress compare --run 'echo 1' --run 'echo 2' --extract '([0-9])'";
    const std::string on_terminal = "script -qec \"" + job + "\" /dev/null";
    CHECK_THAT(box.run("TERM=xterm " + on_terminal).out, has("\x1b[1;31mregressed"));
    CHECK_THAT(box.run("TERM=xterm NO_COLOR=1 " + on_terminal).out, has("regressed") && !has("\x1b"));
    CHECK_THAT(box.run("TERM=xterm " + job).out, has("regressed") && !has("\x1b"));
}

TEST_CASE("the result can go to a file") {
    const Sandbox box;
    const Ran ran = box.run("regress run --run true --runs 2 --format json --output out/result.json");
    CHECK(ran.out.empty());
    CHECK(box.run("cat out/result.json").number("/results/0/a/n") == 2);
}

TEST_CASE("-h is short, and commands without --run get the line that was meant") {
    const Sandbox box;
    CHECK_THAT(box.run("regress compare -h").out,
               has("--threshold") && has("--help lists all") && !has("--alpha"));
    CHECK_THAT(box.run("regress compare --help").out, has("--alpha"));
    CHECK_THAT(box.run("regress compare 'sleep 1' 'sleep 2'").err,
               has("regress compare --run 'sleep 1' --run 'sleep 2'"));
}

TEST_CASE("notes that change nothing for the reader are kept for --verbose and the JSON") {
    const Sandbox box;
    const Ran ran =
        box.run("regress compare --run 'echo 1' --run 'echo 2' --extract '(.)' --report ~/r.json");
    CHECK_THAT(ran.out, !has("pinned"));
    CHECK_THAT(box.run("cat ~/r.json").text("/notes"), has("pinned"));
    CHECK_THAT(box.run("regress report ~/r.json").out, !has("pinned"));
    CHECK_THAT(box.run("regress report ~/r.json --verbose").out, has("pinned"));
}
