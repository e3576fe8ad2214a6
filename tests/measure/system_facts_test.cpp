#include "measure/machine.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/strings.hpp"

using namespace regress;
using namespace regress::measure;

TEST_CASE("a noisy machine's settings are read, and each gets its advice") {
    const Sandbox box;
    const std::string cpu = "sys/devices/system/cpu/";
    box.write(cpu + "cpufreq/policy0/scaling_governor", "powersave\n");
    box.write(cpu + "cpufreq/policy1/scaling_governor", "performance\n");
    box.write(cpu + "intel_pstate/no_turbo", "0\n");
    box.write(cpu + "smt/active", "1\n");
    box.write("proc/self/cgroup", "0::/jobs/7\n");
    box.write("sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
    box.write("sys/fs/cgroup/jobs/7/cpu.max", "max 100000\n");
    box.write("sys/fs/cgroup/jobs/7/memory.max", "2147483648\n");
    box.write("sys/module/nvidia/version", "550.54\n");
    box.write("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never\n");

    const Machine machine{.cores = 4, .facts = system_facts(box.project())};
    const Params expected{{"governor", "performance, powersave"},
                          {"boost", "on"},
                          {"smt", "on"},
                          {"cpu_limit", "1.5 cores"},
                          {"memory_limit", "2.00 GiB"},
                          {"nvidia_driver", "550.54"},
                          {"huge_pages", "madvise"}};
    for (const auto& [name, value] : expected) CHECK(machine.facts.at(name) == value);
    CHECK_THAT(join(noise_advice(machine, 3), "\n"), has("load is 3.0") && has("cpupower") &&
                                                         has("no_turbo") && has("smt/control") &&
                                                         has("1.5 cores"));
}

TEST_CASE("a quiet machine, or one that tells nothing, gets no advice") {
    const Sandbox box;
    CHECK(noise_advice({.cores = 4, .facts = system_facts(box.project())}, 0.1).empty());
    box.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    box.write("sys/devices/system/cpu/cpufreq/boost", "0\n");
    const Params facts = system_facts(box.project());
    CHECK(facts.at("cpu_limit") == "none");
    CHECK(facts.at("boost") == "off");
}

TEST_CASE("env changes nothing, shows the runtimes, and no result holds a secret") {
    const Sandbox box;
    const Ran env = box.run(std::string("REGRESS_MODULES='") + REGRESS_TEST_MODULES +
                            "' API_TOKEN=hunter2 OMP_NUM_THREADS=3 regress env --format json");
    CHECK(env.text("/machine/facts/variables") == "OMP_NUM_THREADS=3");
    CHECK(env.text("/gpus/2/versions") == "runtime 12.4, driver 5.2");
    CHECK_THAT(env.out, !has("hunter2"));
    CHECK(box.fingerprint().empty());

    const std::string all = box.shell(
        "export OTHER=hunter2; regress record v1 --run 'test $API_TOKEN' --env API_TOKEN=hunter2 --runs 2 "
        "--format html; "
        "cat .regress/baselines/v1.json; regress compare --baseline v1 --env=API_TOKEN=hunter2 --threshold "
        "10000% --runs 2");
    CHECK_THAT(all, has("API_TOKEN=${REGRESS_HIDDEN_API_TOKEN}") && !has("hunter2"));
}
