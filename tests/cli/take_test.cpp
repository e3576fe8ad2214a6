// Runs that print a value for each of their steps.
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

namespace {

Ran measured(const Sandbox& box, const std::string& options) {
    return box.run("regress run --runs 1 --extract 'took ([0-9]+)' --format json " + options);
}

}  // namespace

TEST_CASE("several matches in a run are made one value as --take says") {
    const Sandbox box;
    box.write("steps", "took 30\ntook 10\ntook 100\ntook 20\ntook 40\n");
    const std::map<std::string, double> expected{{"last", 40}, {"first", 30}, {"median", 30}, {"mean", 40},
                                                 {"min", 10},  {"max", 100},  {"sum", 200},   {"p75", 40}};
    for (const auto& [take, value] : expected) {
        const Ran ran = measured(box, "--run 'cat steps' --take " + take);
        CHECK(ran.number("/results/0/a/median") == value);
        CHECK_THAT(ran.text("/notes"), !has("--take"));
    }
    CHECK_THAT(measured(box, "--run 'cat steps'").text("/notes"), has("only the last was judged"));
    CHECK_THAT(measured(box, "--run 'cat steps' --take p101").err, has("'p101' is not known"));
}

TEST_CASE("a run is stopped at a whole match, and no later one is judged") {
    const Sandbox box;
    box.write("train", R"(printf 'took 1\ntook 2'; sleep 0.1; printf '0\ntook 300\n'; exec sleep 999)");
    CHECK(measured(box, "--run 'sh train' --stop-after 2 --take sum").number("/results/0/a/median") == 21);
    CHECK(measured(box, "--run 'sh train' --stop-after 3").number("/results/0/a/median") == 300);
    CHECK(measured(box, "--run 'echo took 1; false' --stop-after 2").status == 3);
    CHECK_THAT(measured(box, "--run 'sh train' --stop-after 2 --metric rss").err,
               has("before its 'rss' is known"));
}
