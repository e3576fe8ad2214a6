#include "tests/support/catch.hpp"
#include "tests/support/costed.hpp"

using namespace regress;

namespace {

Ran bisect_list(const Sandbox& box, const std::string& options) {
    return box.run("regress bisect --format json --extract '([0-9]+)' " + options);
}

double ratio_by_check(const Sandbox& box, const Ran& ran) {
    return box.run(ran.text("/culprits/0/check") + " --format json").number("/results/0/ratio");
}

}  // namespace

TEST_CASE("bisect searches a list of values outside git") {
    const Sandbox box;
    box.shell("for name in 1.0 1.1 '2.0 beta' 2.1; do echo 10 > \"$name\"; done; echo 13 | tee 2.*");
    const std::string values = "--over 1.0 --over 1.1 --over 1.2 --over '2.0 beta' --over 2.1 ";
    const Ran ran = bisect_list(box, values + "--run 'cat {value}'");
    CHECK(ran.status == 1);
    CHECK(ran.text("/culprits/0/kind") == "value");
    CHECK(ran.text("/culprits/0/candidates") == R"(["1.2","2.0 beta"])");
    CHECK(ran.text("/skipped/0/value") == "1.2");
    CHECK(ratio_by_check(box, ran) == Approx(1.3));

    const Ran by_variable = bisect_list(box, values + R"(--skip 1.2 --env 'V={value}' --run 'cat "$V"')");
    CHECK(by_variable.size("/skipped") == 0);
    CHECK(ratio_by_check(box, by_variable) == Approx(1.3));
}

TEST_CASE("values that share one build are still told apart") {
    const Sandbox box;
    const Ran ran =
        bisect_list(box, "--over 10 --over 10.0 --over 15 --build true --run 'echo {value} | cut -c1-2'");
    CHECK(ran.text("/culprits/0/value") == "15");
    CHECK(ran.number("/builds") == 1);
    CHECK_THAT(ran.text("/notes"), !has("shortcut"));
}

TEST_CASE("bisect finds two switches that only hurt together") {
    const Sandbox box;
    box.shell(
        R"(echo 'n=0; for s; do case $s in -a|"-c d") n=$((n + 1));; esac; done; echo $((10 + n / 2 * 5))' > cost)");
    const std::string how =
        GENERATE("--run 'sh cost {switches}'", "--build 'sh cost {switches} > built' --run 'cat built'",
                 "--build '[ -e built ] || sh cost {switches} > built' --artifact built --run 'cat built'");
    const Ran ran =
        bisect_list(box, "--switch=-z --switch=-a --switch=-b '--switch=-c d' --switch=-e " + how);
    CHECK(ran.status == 1);
    REQUIRE(ran.size("/culprits") == 1);
    CHECK(ran.text("/culprits/0/kind") == "switches");
    CHECK(ran.text("/culprits/0/candidates") == R"(["-a","-c d"])");
    CHECK(ran.number("/culprits/0/ratio") == Approx(1.5));
    CHECK(ratio_by_check(box, ran) == Approx(1.5));
}

TEST_CASE("a variant's switches go from none to all") {
    const Sandbox box;
    const Ran ran = box.run(
        "regress bisect --format json --variant step --filter batch16-4x4-cont --device cpu --max-runs 4"
        " --switch cat=pinned --switch dispatch=wrapper");
    CHECK(ran.text("/sides/0/description") == "step/best");
    CHECK(ran.text("/sides/1/description") == "step/best+cat=pinned+dispatch=wrapper");
    CHECK(ran.number("/results/0/b/n") == 1);
}
