// Workers that serve many benchmarks. A script stands between the runner and the real worker, and logs each
// start.
#include <fmt/core.h>

#include "measure/comparison.hpp"
#include "measure/recording.hpp"
#include "measure/worker_runner.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;
using namespace regress::measure;
using namespace regress::process;
using namespace regress::stats;

namespace {

const std::string real_worker = "REGRESS_MODULES='" REGRESS_TEST_MODULES "' regress \"$@\"";

struct BatchJob {
    // `script` is the program of a side. Its runs log the side's name and the number of requests.
    void set_program(const std::string& name, const std::string& script) const {
        box.write(name,
                  fmt::format("#!/bin/sh\necho {}$(printf '%s\\n' \"$@\" | grep -c -- -time) >> starts\n{}\n",
                              name, script));
        box.shell("chmod +x " + name);
    }

    [[nodiscard]] SideRunner side(const std::string& program, const std::string& variant,
                                  const std::string& case_name) const {
        Command command = box.command("");
        command.words = {box.project() / program};
        const WorkerRequest request{
            .case_name = case_name, .device = "emulated:0", .device_time = true, .variants = {variant}};
        return {std::make_unique<WorkerRunner>(RunSetup{"the worker", command}, request,
                                               std::vector<Metric>{{"device", "s"}}, true)};
    }

    // A is cat/pinned, which on the emulation takes 11 µs where the others take 10.
    void add(const std::string& program_b, const std::string& variant_b,
             const std::string& case_name = "1x1x1-n2-axis0") {
        benchmarks.push_back({{{{variant_b}, {"device", "s"}, "device"}},
                              side("a", "cat/pinned", case_name),
                              program_b.empty() ? SideRunner() : side(program_b, variant_b, case_name)});
    }

    std::vector<Row> compare(std::size_t rounds) {
        Comparison comparison(benchmarks, sampler, stats::Alpha(0.01), 1);
        while (rounds-- > 0) comparison.run_round(silent);
        return comparison.rows();
    }

    [[nodiscard]] std::string starts() const { return box.shell("xargs < starts"); }

    Sandbox box;
    std::vector<Benchmark> benchmarks;
    Sampler sampler{{.warmups = 0, .seed = 1}, {}};
    Progress silent;
};

void check_samples(const std::optional<Series>& series, std::size_t count, double seconds) {
    const std::vector<double> samples = series.value_or(Series()).samples;
    CHECK(samples.size() == count);
    for (const double sample : samples) CHECK(sample == Approx(seconds).epsilon(1e-3));
}

}  // namespace

TEST_CASE("one worker a round serves every benchmark on a GPU") {
    BatchJob job;
    job.set_program("a", "echo \"$@\" >> requests\n" + real_worker);
    for (const char* variant : {"cat/by-value", "cat/spilled", "cat/tuned"}) job.add("a", variant);
    for (const Row& row : job.compare(6)) {
        check_samples(row.a, 6, 11e-6);
        check_samples(row.b, 6, 10e-6);
    }
    CHECK(job.starts() == "a3 a3 a3 a3 a3 a3");
    CHECK(job.sampler.budget().runs() == 36);
    // Each pair has a coin of its own, so one worker has pairs in both orders.
    CHECK(job.box.shell("grep 'time cat/pinned' requests | grep -cE 'cat/pinned( --|$)'") != "0");
}

TEST_CASE("a recording shares its workers too") {
    BatchJob job;
    job.set_program("a", real_worker);
    for (const char* case_name : {"1x1x1-n2-axis0", "32x32x2-n2-axis1-uploads"}) job.add("", "", case_name);
    Recording recording(job.benchmarks, 2);
    while (recording.run_round(job.sampler, job.silent)) {
    }
    for (std::size_t place = 0; place < job.benchmarks.size(); ++place)
        check_samples(recording.rows_of(place).at(0).a, 2, 11e-6);
    CHECK(job.starts() == "a2 a2");
}

TEST_CASE("a worker that does not greet fails its rows, and names the next step") {
    BatchJob job;
    job.set_program("a", real_worker);
    job.set_program("b", GENERATE(as<std::string>(), "echo I speak protocol 1; exit 2", "true"));
    for (const char* variant : {"cat/by-value", "cat/tuned"}) job.add("b", variant);
    for (const Row& row : job.compare(1))
        CHECK_THAT(row.error, has("did not greet") && has("build it again"));
}

TEST_CASE("the workers of the second release, which greet only several requests, still serve one") {
    BatchJob job;
    job.set_program("a", real_worker + " | grep -v -e ^protocol -e ^end");
    job.add("a", "cat/tuned");
    check_samples(job.compare(2)[0].b, 2, 10e-6);
}

TEST_CASE("a request that fails in a shared worker fails its own row alone") {
    BatchJob job;
    job.set_program("a", real_worker);
    job.add("a", "cat/by-value");
    job.add("a", "cat/by-value", "no-such-case");
    job.add("a", "cat/tuned");
    const std::vector<Row> rows = job.compare(2);
    CHECK(rows[1].verdict == Verdict::failed);
    CHECK_THAT(rows[1].error, has("no case 'no-such-case'") && !has("value wall"));
    for (const std::size_t row : {0, 2}) check_samples(rows[row].b, 2, 10e-6);
    CHECK(job.starts() == "a3 a1 a2");
}

TEST_CASE("a worker that crashes after its last answer is not passed over") {
    BatchJob job;
    job.set_program("a", real_worker + "\nexit 9");
    for (const char* variant : {"cat/by-value", "cat/tuned"}) job.add("a", variant);
    CHECK_THAT(job.compare(1)[1].error, has("status 9"));
}

TEST_CASE("a batch keeps within the budget and takes warm-ups that were asked for") {
    BatchJob job;
    job.sampler = Sampler({.warmups = 1}, {.runs = 9});
    job.set_program("a", real_worker);
    for (const char* variant : {"cat/by-value", "cat/spilled", "cat/tuned"}) job.add("a", variant);
    const std::vector<Row> rows = job.compare(3);
    CHECK(job.starts() == "a1 a1 a1 a1 a2");
    CHECK(job.sampler.budget().runs() == 8);
    check_samples(rows[1].b, 1, 10e-6);
    check_samples(rows[2].b, 0, 0);
}
