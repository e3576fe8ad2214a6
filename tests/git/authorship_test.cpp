#include "git/authorship.hpp"

#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

TEST_CASE("the commits that edit a function are found by its line or by its name") {
    const Sandbox box;
    const auto commit = [&](const std::string& head, int salt, int rounds, int other) {
        box.write(
            "my lib.c",
            fmt::format(
                "{}int scan(int x);\n\nstatic int scan(int x) {{\n    x += {};\n    return x * {};\n}}\n\n"
                "int other(void) {{\n    return scan({});\n}}\n",
                head, salt, rounds, other));
        return box.commit("Edit");
    };
    const std::string start = commit("", 1, 1, 1);
    const std::string overwritten = commit("", 2, 1, 1);
    const std::string slow = commit("", 2, 9, 1);
    const std::string elsewhere = commit("// Moves all lines.\n", 2, 9, 2);
    const std::string last = commit("// Moves all lines.\n", 3, 9, 2);

    const git::Authorship authorship(git::Repository(box.project()), start, last);
    for (const git::Authorship::Edits& edits :
         {authorship.edits_of("scan", "my lib.c", 4), authorship.edits_of("ns::scan(int)", "", 0)}) {
        CHECK(edits.file == "my lib.c");
        CHECK(edits.commits == std::set{overwritten, slow, last});
        CHECK(edits.lasting == std::set{slow, last});
    }
    CHECK(authorship.edits_of("absent", "", 0).commits.empty());
    CHECK(authorship.edits_of("scan", "my lib.c", 400).commits.empty());
    CHECK(authorship.files().size() == 4);
    CHECK(authorship.files().at(elsewhere) == std::vector<std::string>{"my lib.c"});
}
