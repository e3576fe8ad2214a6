// The emulated devices' clock counts work, so the verdicts on `device` here do not depend on timing.
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

namespace {

// No real GPU is visible to it, so the tests are the same on a machine with one.
Ran run_emulated(const Sandbox& box, const std::string& arguments) {
    return box.run("CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1 REGRESS_MODULES='" REGRESS_TEST_MODULES
                   "' regress " +
                   arguments);
}

const std::string one_sample = " --runs 1 --warmup 0 --format json";

}  // namespace

TEST_CASE("an absent device is refused with the reason that list gives") {
    const Sandbox box;
    const Ran list = run_emulated(box, "list --format json");
    for (const std::string device : {"/devices/1", "/devices/2"}) {
        CHECK(list.text(device + "/available") == "false");
        CHECK(list.text(device + "/reason").size() > 10);
        const Ran ran = run_emulated(box, "run --variant cat --device " + list.text(device + "/name"));
        CHECK(ran.status == 2);
        CHECK_THAT(ran.err, has(list.text(device + "/reason")));
    }
    CHECK(list.text("/devices/3/name") == "emulated");
    CHECK(list.size("/devices/3/models") == 2);
    CHECK_THAT(box.run("regress list").out, !has("emulat"));
}

TEST_CASE("a module that cannot be loaded is only an absent device") {
    const Sandbox box;
    box.shell("mkdir modules && echo nonsense > modules/regress-cuda.so");
    const Ran list = box.run("REGRESS_MODULES=modules regress list --format json");
    CHECK(list.status == 0);
    CHECK_THAT(list.text("/devices/1/reason"), has("modules/regress-cuda.so"));
}

TEST_CASE("each device has its own rows") {
    const Sandbox box;
    const Ran all =
        run_emulated(box, "run --variant cat/pinned --filter 1x1x1 --device all --device cpu" + one_sample);
    REQUIRE(all.size("/results") == 5);
    std::string rows;
    for (const std::string row : {"/results/0", "/results/1", "/results/2", "/results/3", "/results/4"})
        rows += all.text(row + "/device") + " " + all.text(row + "/metric") + ", ";
    CHECK(rows == "cpu wall, emulated:0 wall, emulated:0 device, emulated:1 wall, emulated:1 device, ");
    CHECK_THAT(all.text("/device_models/emulated:1"), has("emulation"));

    // The emulation is never taken for the best device.
    CHECK(
        run_emulated(box, "run --variant cat/pinned --filter 1x1x1" + one_sample).text("/results/0/device") ==
        "cpu");
}

TEST_CASE("a case that gives the device nothing to do has no device time") {
    const Sandbox box;
    const std::string job = "run --variant dispatch/direct --filter split --device emulated" + one_sample;
    CHECK(run_emulated(box, job).size("/results") == 1);
    CHECK(run_emulated(box, job + " --metric device").number("/results/0/a/median") == 0);
}

TEST_CASE("the shipped baselines still match their families' cases") {
    const Sandbox box;
    for (const std::string family : {"capture", "cat", "dispatch", "tile", "step"}) {
        CAPTURE(family);
        const Ran ran = box.run("regress compare --max-runs 1 --baseline \"$SOURCE\"/configs/baselines/" +
                                family + ".json");
        CHECK_THAT(ran.out, has(family + "/") && !has("added") && !has("removed"));
    }
}

TEST_CASE("variants are judged by their device time") {
    const Sandbox box;
    const Ran ran =
        run_emulated(box,
                     "compare --variant cat/by-value --variant cat/pinned --filter 1x1x1 --device emulated "
                     "--metric device --param cache=cold --format json");
    CHECK(ran.status == 1);
    CHECK(ran.number("/results/0/ratio") == Approx(1.1).epsilon(0.001));
    CHECK(ran.text("/results/0/params/cache") == "cold");
}

TEST_CASE("a variant on a GPU takes no warm-up workers unless they are asked for") {
    const Sandbox box;
    const std::string job = "run --variant cat/tuned --filter 1x1x1 --runs 2 --format json --device ";
    CHECK(run_emulated(box, job + "emulated").number("/runs") == 2);
    CHECK(run_emulated(box, job + "emulated --warmup 1").number("/runs") == 3);
    CHECK(run_emulated(box, job + "cpu").number("/runs") == 3);
}

TEST_CASE("the step reports images a second for each count of devices") {
    const Sandbox box;
    const std::string job =
        "run --variant step/best --filter batch16-4x4-cont --param devices=1,2 --metric throughput --metric "
        "wall" +
        one_sample + " --device ";
    for (const std::string device : {"cpu", "emulated"}) {
        const Ran ran = run_emulated(box, job + device);
        CHECK(ran.text("/results/0/unit") == "img/s");
        CHECK(ran.text("/results/0/better") == "higher");
        CHECK(ran.number("/results/0/a/median") * ran.number("/results/1/a/median") == Approx(16));
        CHECK(ran.number("/results/2/a/median") * ran.number("/results/3/a/median") == Approx(32));
    }
}

TEST_CASE("a switch given once is what B changes unless the sides already differ") {
    const Sandbox box;
    const auto sides_of = [&](const std::string& arguments) {
        const Ran ran = box.run("regress compare --device cpu --max-runs 1 --format json " + arguments);
        return ran.text("/sides/0/description") + " | " + ran.text("/sides/1/description");
    };
    CHECK(sides_of("--variant step --set cat=pinned") == "step/best | step/best+cat=pinned");
    CHECK(sides_of("--variant step --set cat=pinned --set cat=spilled --set tile=realloc") ==
          "step/best+cat=pinned+tile=realloc | step/best+cat=spilled+tile=realloc");
    CHECK(sides_of("--variant step --variant step/references --set cat=spilled") ==
          "step/best+cat=spilled | step/references+cat=spilled");
}

TEST_CASE("a baseline is judged on its own device and with other switches") {
    const Sandbox box;
    const std::string job =
        " --variant step --filter batch16-4x4-cont --metric device --device emulated --runs 2 --warmup 0";
    REQUIRE(run_emulated(box, "record old" + job).status == 0);
    const Ran ran = run_emulated(
        box, "compare --baseline old --variant step --set dispatch=subclass --runs 2 --format json");
    CHECK(ran.text("/results/0/device") == "emulated:0");
    CHECK(ran.text("/verdict") == "regressed");
    CHECK_THAT(run_emulated(box, "compare --baseline old --device cpu").err, has("holds nothing to compare"));
}

TEST_CASE("a baseline whose kept worker speaks only protocol 1 is judged by its stored numbers") {
    const Sandbox box;
    const std::string job =
        " --variant cat/tuned --filter 1x1x1-n2-axis0 --param cache=hot --metric device --device emulated "
        "--runs 3";
    REQUIRE(run_emulated(box, "record old" + job).status == 0);
    box.shell(
        R"(kept=$(find .regress -type f -name regress); rm "$kept"; printf '#!/bin/sh\nexit 2\n' > "$kept"; chmod +x "$kept")");
    const Ran ran = run_emulated(box, "compare --baseline old --format json");
    CHECK(ran.text("/results/0/evidence") == "unpaired");
    CHECK_THAT(ran.text("/notes"), has("protocol 2"));
}

TEST_CASE("a command learns its device from a placeholder") {
    const Sandbox box;
    const Ran ran =
        run_emulated(box, "run --run 'echo {device} >> seen' --device cpu --device emulated:1" + one_sample);
    CHECK(ran.text("/results/1/device") == "emulated:1");
    CHECK(box.shell("cat seen") == "cpu\nemulated:1");
}

TEST_CASE("mistakes about devices and switches are exit 2 with the next step") {
    const Sandbox box;
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"run --variant cat --device cdua", "did you mean 'cuda'?"},
        {"run --variant cat --device cuda:x", "like cuda:1"},
        {"run --variant cat --device cpu:1", "cpu has 1 device"},
        {"run --variant cat --device emulated:2", "emulated has 2 devices"},
        {"run --variant capture --device emulated", "CPU only"},
        {"run --run true --device all", "write {device}"},
        {"run --variant step --device emulated --param devices=1,4", "4 is more than the 2 devices"},
        {"run --variant step --param devices=0", "--param devices: '0'"},
        {"run --variant cat --param devices=2", "try --variant step"},
        {"run --variant cat --param cache=cool", "'cold'"},
        {"run --variant cat --param size=1", "variants know 'cache' and 'devices'"},
        {"run --variant step --set cta=pinned", "did you mean 'cat'?"},
        {"run --variant step --set cat=pined", "did you mean 'pinned'?"},
        {"run --variant step --set cat", "like cat=pinned"},
        {"run --variant step --set cat=pinned --set cat=tuned", "one too many"},
        {"run --variant cat --set cat=pinned", "cat has no switch"},
        {"run --run true --set cat=pinned", "does nothing without --variant"},
    };
    for (const auto& [arguments, advice] : mistakes) {
        CAPTURE(arguments);
        const Ran ran = run_emulated(box, arguments);
        CHECK(ran.status == 2);
        CHECK_THAT(ran.err, has(advice));
    }
}
