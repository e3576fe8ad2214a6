#include "tests/support/catch.hpp"
#include "tests/support/traced_project.hpp"

using namespace regress;

namespace {

constexpr const char* slower_print = "print (stages.py:5, edited) takes 150 µs more a run";

}  // namespace

TEST_CASE("explain names the function, its place and its hunk") {
    const TracedProject box;
    box.set_costs(100, 350, 2);
    const std::string files = box.fingerprint();
    const Ran ran = box.run(std::string("regress explain --rev HEAD --format json") + TracedProject::options);
    INFO(ran.out << ran.err);
    CHECK(ran.status == 1);
    const std::string explanation = "/results/0/explanation";
    CHECK(ran.text(explanation + "/method") == "profile");
    CHECK(ran.number(explanation + "/explained") == Approx(1));
    CHECK(ran.text(explanation + "/functions/0/name") == "print");
    CHECK(ran.text(explanation + "/functions/0/verdict") == "regressed");
    CHECK(ran.number(explanation + "/functions/0/line") == 5);
    CHECK(ran.number(explanation + "/functions/0/change") == Approx(150e-6));
    CHECK(ran.text(explanation + "/diff/0/blamed") == "true");
    CHECK(ran.text(explanation + "/diff/1/blamed") == "false");
    CHECK(box.fingerprint() == files);
}

TEST_CASE("every writer shows an explanation, also from a saved report") {
    const TracedProject box;
    box.set_costs(100, 350, 2);
    const Ran ran = box.run(std::string("regress compare --explain --rev HEAD --report ~/r.json") +
                            TracedProject::options);
    CHECK_THAT(ran.out, has(slower_print));
    for (const std::string format : {"text", "junit", "html"})
        CHECK_THAT(box.run("regress report ~/r.json --format " + format).out, has(slower_print));
    CHECK_THAT(box.run("regress report ~/r.json --format markdown").out, has("takes 150 µs more a run"));
    CHECK_THAT(box.run("regress report ~/r.json --format csv").out,
               has(",function,file,") && has(",print,stages.py,5,"));
    CHECK_THAT(box.run("regress report ~/r.json --format folded").out, has(";print 200000 350000\n"));
    CHECK(box.run("regress report ~/r.json --format json").out == box.run("cat ~/r.json").out);
}

TEST_CASE("the gate and a bisect explain what regressed") {
    const TracedProject box;
    box.write("regress.toml", "explain = true\nrun = 'sh bench {profile}'\nextract = 'total ([0-9]+)'\n");
    box.commit("Add a gate");
    box.set_costs(100, 350, 1);
    box.commit("Print more");
    CHECK_THAT(box.run("regress ci").out, has(slower_print) && has("The gate has failed"));
    const Ran ran = box.run("regress bisect --good HEAD~2 --format json");
    CHECK(ran.text("/culprits/0/confirmation/explanation/functions/0/name") == "print");
    CHECK(ran.text("/culprits/0/diffstat") == R"([{"added":1,"file":"stages.py","removed":1}])");
}

TEST_CASE("what has not changed is not profiled") {
    const TracedProject box;
    box.set_costs(100, 200, 2);
    const Ran ran = box.run(std::string("regress explain --rev HEAD") + TracedProject::options);
    CHECK(ran.status == 0);
    CHECK_THAT(ran.out, has("nothing was profiled"));
}

TEST_CASE("a profile that is missing or damaged is a note with the cause") {
    const Sandbox box;
    const auto explain_with = [&](const std::string& rest) {
        const Ran ran = box.run("regress explain --extract '([0-9]+)' --run 'echo 1; " + rest +
                                "' --run 'echo 2; " + rest + "'");
        CHECK(ran.status == 1);
        return ran.out;
    };
    CHECK_THAT(explain_with(": {profile}"), has("wrote nothing to {profile}"));
    CHECK_THAT(explain_with("echo oops > {profile}"), has("'oops' is no stack"));
    CHECK_THAT(explain_with("test -z \"$REGRESS_PROFILING\""),
               has("could not be profiled") && has("status 1"));
}

TEST_CASE("stored profiles are tested if there are several, and only shown if there is one") {
    const Sandbox box;
    box.shell(R"(mkdir a b; for n in 1 2 3 4 5 6 7 8; do
                 printf "main;parse 10$n\nmain;print 20$n\n" > a/$n; printf "main;parse 10$n\nmain;print 40$n\n" > b/$n; done)");
    const Ran several = box.run("regress explain a b --format json");
    CHECK(several.status == 1);
    CHECK(several.text("/results/0/explanation/functions/0/name") == "print");
    CHECK(several.text("/results/0/explanation/functions/0/verdict") == "regressed");
    CHECK_THAT(box.run("regress explain a/1 b/1").out,
               has("In one profile a side, print takes 200 samples more") && has("no function was tested"));

    box.write("trace.json", R"([{"ph": "X", "name": "add", "ts": 1, "dur": 2}])");
    const Ran mixed = box.run("regress explain a trace.json");
    CHECK(mixed.status == 2);
    CHECK_THAT(mixed.err, has("trace.json") && has("do not mix"));
}
