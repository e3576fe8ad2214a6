#include "explain/suspects.hpp"

#include "tests/support/catch.hpp"

using namespace regress;

namespace {

// main calls parse, which calls scan and through it the library's memcpy. main also calls print.
Profile profile_with(double scan, double print, double machine = 1) {
    return {.frames = {{"main", "main.c", 3},
                       {"parse", "parse.c", 20},
                       {"scan", "parse.c", 5},
                       {.name = "memcpy", .is_own = false},
                       {"print", "main.c", 30}},
            .stacks = {{{0, 1, 2, 3}, scan * machine}, {{0, 4}, print * machine}}};
}

}  // namespace

TEST_CASE("the suspects are the function that grew and its callers, whatever the machine's speed") {
    const std::vector pairs{std::pair(profile_with(1, 3), profile_with(5, 3, 2)),
                            std::pair(profile_with(1, 3, 1.5), profile_with(5.1, 3))};
    std::map<std::string, bool> is_caller;
    for (const explain::Suspect& suspect : explain::suspects_in(pairs, 2)) {
        is_caller[suspect.function.name] = suspect.is_caller;
        CHECK(suspect.share == Approx(1).margin(0.02));
    }
    CHECK(is_caller == std::map<std::string, bool>{{"main", true}, {"parse", true}, {"scan", false}});
}

TEST_CASE("a function on which the profiles disagree is no suspect") {
    const std::vector pairs{std::pair(profile_with(2, 2), profile_with(3, 1.4)),
                            std::pair(profile_with(2, 2), profile_with(1.4, 3))};
    for (const explain::Suspect& suspect : explain::suspects_in(pairs, 1.1))
        CHECK(suspect.function.name == "main");
    CHECK(explain::suspects_in(pairs, 1.1).size() == 1);
}
