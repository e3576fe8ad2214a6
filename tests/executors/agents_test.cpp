// How agents are started and spoken to. slurm_test.py has them on a real cluster.
#include "executors/protocol.hpp"
#include "settings/config.hpp"
#include "settings/slurm_options.hpp"
#include "shell/words.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/strings.hpp"

using namespace regress;
using namespace regress::executors;
using namespace regress::process;
using namespace regress::settings;
using namespace regress::stats;

namespace {

std::string srun_for(const std::string& toml, Work work, const Environment& environment = {}) {
    const OptionValues values = parse_config(toml, "r.toml").top.values;
    return shell::command_line(
        srun_words(read_slurm_options(values.at("slurm")), work, allocation_in(environment), "name", {}));
}

}  // namespace

TEST_CASE("any bytes reach the agent and come back") {
    Random random(5);
    const auto any_text = [&] {
        std::string text(random.below(12), 0);
        for (char& letter : text)
            letter = random.coin() ? static_cast<char>(random.below(256)) : " @%\n"[random.below(4)];
        return text;
    };
    for (int trial = 0; trial < 500; ++trial) {
        Command command{{any_text(), any_text()}, any_text(), inherited_environment()};
        command.environment.erase("PATH");
        command.environment["NEW"] = any_text();
        const LaunchOptions sent{.timeout = 0.1 + trial, .cpus = {1, 3}, .own_watchdog = true};
        std::string line = encode({{"command", command}, {"options", sent}});
        REQUIRE(line.find('\n') == line.size() - 1);
        line.pop_back();
        const Message launch = decode("a prolog's words" + line).value_or(Message());
        const LaunchOptions options = launch.at("options");
        REQUIRE(launch.at("command").get<Command>() == command);
        REQUIRE((options.timeout == 0.1 + trial && options.cpus == Cpus{1, 3} && options.own_watchdog &&
                 !options.on_output));
        REQUIRE(!decode(line.substr(0, random.below(line.size()))));

        const Outcome outcome{.ending = Ending::signalled,
                              .status = 9,
                              .problem = any_text(),
                              .wall = random.uniform(),
                              .result = any_text()};
        const Outcome back = decode(trim(encode(outcome))).value_or(Message());
        REQUIRE(back.was_killed());
        REQUIRE(
            (back.problem == outcome.problem && back.wall == outcome.wall && back.result == outcome.result));
    }
}

TEST_CASE("builds and runs ask Slurm for their own resources") {
    const std::string config =
        "[executor]\npartition = 'gpu'\naccount = 'team'\ngpus = 2\nnodes = 3\ntime = '90s'\nargs = "
        "['--qos=high', '--comment=a b']\n"
        "[executor.build]\npartition = 'cpu'\ncpus = 32\ntime = '1-00:00:00'\n";
    CHECK_THAT(srun_for(config, Work::run), has("--nodes=3") && has("--partition=gpu") &&
                                                has("--account=team") && has("--gpus-per-node=2") &&
                                                has("--time=2'") && has("--exclusive") &&
                                                has("'--comment=a b'"));
    CHECK_THAT(srun_for(config, Work::build), has("--nodes=1") && has("--partition=cpu") &&
                                                  has("--cpus-per-task=32") && has("--time=1-00:00:00") &&
                                                  has("--qos=high") && !has("gpus") && !has("--exclusive"));
    CHECK_THAT(srun_for(config, Work::run, {{"SLURM_JOB_ID", "7"}}),
               !has("--exclusive") && !has("--partition") && !has("--overlap"));
    CHECK_THAT(srun_for(config, Work::build, {{"SLURM_JOB_ID", "7"}, {"SLURM_STEP_ID", "0"}}),
               has("--gres=none") && has("--overlap"));

    CHECK_THROWS_WITH(srun_for("[executor.run]\n\ntime = '30'", Work::run),
                      has("r.toml:3: time: a bare time of '30' is ambiguous"));
    CHECK_THROWS_WITH(srun_for("[executor]\npartiton = 'x'", Work::run),
                      has("r.toml:2: unknown key 'partiton' in [executor]; did you mean 'partition'?"));
    CHECK_THROWS_WITH(read_slurm_options({"run.gpu=1"}), has("did you mean 'run.gpus'"));
}

TEST_CASE("without Slurm, --jobs builds several commits at once") {
    const std::string keeping = GENERATE(as<std::string>(), "", "--artifact built");
    const Sandbox box;
    std::string culprit;
    for (int number = 0; number <= 16; ++number) {
        box.write("cost", number < 11 ? "100 " : "120 ");
        box.write("number", std::to_string(number));
        const std::string id = box.commit("work");
        if (number == 11) culprit = id;
    }
    // No build of the first round can end until all three have begun. That of commit 13 is broken.
    box.write("build",
              "echo >> ~/begun; while [ $(wc -l < ~/begun) -lt 3 ]; do sleep 0.05; done; [ $(cat number) != "
              "13 ] && cat cost number > built");
    const Ran ran = box.run(
        R"(regress bisect --good HEAD~16 --jobs 3 --build 'sh "$REGRESS_ROOT/build"' --build-timeout 60s --run 'cat built' --extract '^(...)' --format json )" +
        keeping);
    INFO(ran.err);
    CHECK(ran.text("/culprits/0/commit") == culprit);
}

TEST_CASE("parallel builds end with regress, however it ends") {
    const std::string signal = GENERATE(as<std::string>(), "TERM", "KILL");
    const Sandbox box;
    box.commit("one");
    const std::string script = R"x(
        regress compare --jobs 2 --run true --build 'echo $$ >> ~/pids; sleep 300' --build 'echo $$ >> ~/pids; sleep 301' >&2 &
        until [ "$(cat ~/pids 2>/dev/null | wc -l)" = 2 ]; do sleep 0.05; done
        kill -$signal $!; wait $! || true
        for pid in $(cat ~/pids); do
            for try in $(seq 400); do grep -qs 'State:.[RSD]' /proc/$pid/status || continue 2; sleep 0.05; done
            echo $pid is left
        done)x";
    CHECK(box.shell("signal=" + signal + script).empty());
}
