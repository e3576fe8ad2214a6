#include "trace/file_trace.hpp"

#include "process/launch.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;
using namespace regress::process;
using namespace regress::trace;

TEST_CASE("a trace holds what a command and its children read, and not what they wrote") {
    const Sandbox box;
    for (const char* name : {"data/input", "data/unread", "log"}) box.write(name, "x");
    box.shell("ln -s data link");
    const auto trace = GENERATE(&trace_files, &watch_folders);
    const FileTrace files = trace(
        [&] { launch_or_fail(box.command("cd link; cat input absent > ../log; true"), {}, "the command"); },
        {.folders = {box.project()}});
    CHECK(files.is_complete);
    CHECK(files.read.contains(box.project() / "data/input"));
    for (const char* name : {"data/unread", "data/absent", "log"})
        CHECK_FALSE(files.read.contains(box.project() / name));
}

TEST_CASE("a trace tells what was made, what was read again, and what was only added to") {
    const Sandbox box;
    box.write("counter", "1");
    const auto work = [&] {
        launch_or_fail(
            box.command(
                "echo x > draft; mv draft product; cat product counter; echo 2 > counter; echo >> log"),
            {}, "it");
    };
    const FileTrace files = trace_files(work, {});
    REQUIRE(files.is_everywhere);
    CHECK(files.made ==
          std::set{box.project() / "counter", box.project() / "draft", box.project() / "product"});
    CHECK(files.reread == std::set{box.project() / "product"});
}

TEST_CASE("a file without a name does not make its folder a product") {
    const Sandbox box;
    const Command command =
        box.command(R"x(/usr/bin/python3 -Bc 'import tempfile; tempfile.TemporaryFile(dir=".")')x");
    const FileTrace files = trace_files([&] { launch_or_fail(command, {}, "it"); }, {});
    REQUIRE(files.is_everywhere);
    CHECK_FALSE(files.made.contains(box.project()));
}
