#include <fmt/core.h>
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

TEST_CASE("an operator that runs another kernel is named with both, and with where its time went") {
    const Sandbox box;
    const auto write_trace = [&](const char* file, const char* kernel, int length, const char* last_call) {
        box.write(file, fmt::format(R"([
            {{"ph": "X", "cat": "cpu_op", "name": "aten::cat", "tid": 1, "ts": 0, "dur": 20}},
            {{"ph": "X", "cat": "cuda_runtime", "name": "hipLaunchKernel", "tid": 1, "ts": 5, "dur": 5, "args": {{"correlation": 1}}}},
            {{"ph": "X", "cat": "cuda_runtime", "name": "{}", "tid": 1, "ts": 10, "dur": 0}},
            {{"ph": "X", "cat": "kernel", "name": "{}", "tid": 2, "ts": 20, "dur": {}, "args": {{"correlation": 1}}}}])",
                                    last_call, kernel, length));
    };
    write_trace("a.json", "pinned", 100, "hipGetLastError");
    write_trace("b.json", "by_value", 900, "hipStreamSynchronize");
    const Ran ran = box.run("regress explain a.json b.json --report ~/r.json");
    CHECK_THAT(ran.out, has("aten::cat takes 800 µs more") && has("+800 µs on the device") &&
                            has("It now runs by_value instead of pinned.") &&
                            has("The waits of aten::cat for the device went from 0 to 1"));
    CHECK(box.run("regress report ~/r.json").out == ran.out);
}

TEST_CASE("a script for PyTorch is explained by operator, as it is") {
    const Sandbox box;
    if (is_skipped(box.run("/usr/bin/python3 -c 'import torch'").status == 0
                       ? ""
                       : "it takes scripts/deps --pytorch"))
        return;
    box.write("site/sitecustomize.py", "import builtins\nbuiltins.customised = True\n");
    box.write("train.py", R"(
import os, sys
print("sorts", sys.argv[1])
if "REGRESS_PROFILING" not in os.environ:
    sys.exit()
import torch
assert customised
def step(x):
    for _ in range(int(sys.argv[1])):
        torch.sort(x)
if len(sys.argv) > 2:
    with torch.profiler.profile():
        pass
step(torch.rand(200000))
)");
    const auto explained = [&](const char* more) {
        return box.run(fmt::format(
            "PYTHONPATH=site regress explain --run '/usr/bin/python3 train.py 1{0}' "
            "--run '/usr/bin/python3 train.py 20{0}' --extract 'sorts (.*)' --max-runs 36 --format json",
            more));
    };
    const Ran ran = explained("");
    INFO(ran.out << ran.err);
    const std::string function = "/results/0/explanation/functions/0";
    CHECK(ran.text("/results/0/explanation/method") == "operators");
    CHECK(ran.text(function + "/name") == "aten::sort");
    CHECK(ran.text(function + "/caller/name") == "step");
    CHECK(ran.text(function + "/operator/calls") == "[1.0,20.0]");

    const Ran with_its_own = explained(" profiled");
    CHECK(with_its_own.text("/results/0/explanation/method") == "sampling");
    CHECK_THAT(with_its_own.out, has("operators could not be seen"));
}
