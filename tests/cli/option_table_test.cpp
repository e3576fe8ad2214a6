// These loop over the table of options, so that a new option cannot be left out of the gate or of a printed
// command.
#include <fmt/core.h>

#include <map>

#include "settings/keys.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

using namespace regress;
using settings::Role;

namespace {

using Keys = std::map<std::string, std::string>;

// Its time is 100 ms and the cost of each item. Whatever the config says of it can take the items away.
struct Tunable : Sandbox {
    Tunable() {
        write("bench.sh", R"(read items; items=${1:-$items}; [ -e idle ] && items=0; . ./lib.sh
echo "took $((100 + ${SCALE:-1} * items * cost)) ms, at least 100 ms"; echo "BenchmarkIdle 1 5 ns/op")");
        write("lib.sh", "cost=1");
        write("many", "1000\n");
        write("none", "0\n");
        write("other/bench.sh", "echo took 100 ms");
        write("other/many", "1\n");
    }

    void configure(const Keys& top, const Keys& of_benchmark, const Keys& of_gate) const {
        std::string text;
        for (const auto& [heading, keys] :
             {std::pair("", &top), {"[[benchmark]]", &of_benchmark}, {"[ci]", &of_gate}}) {
            text += fmt::format("{}\n", heading);
            for (const auto& [key, value] : *keys)
                text += value.empty() ? "" : fmt::format("{} = {}\n", key, value);
        }
        write("regress.toml", text);
    }
};

// For each option, the keys that a branch could set to pass. An empty value drops the key.
const std::map<std::string, Keys>& edits() {
    static const std::map<std::string, Keys> all{
        {"name", {{"name", "'other'"}}},
        {"run", {{"run", "'sh bench.sh 0'"}}},
        {"variant",
         {{"variant", "'capture/sizes-only'"},
          {"run", ""},
          {"extract", ""},
          {"unit", ""},
          {"filter", "'rank4-inputs2'"},
          {"max_runs", "4"}}},
        {"set", {{"set", "{cat = 'pinned'}"}}},
        {"param", {{"params", "{n = [0]}"}, {"run", "'sh bench.sh {n}'"}}},
        {"tag", {{"tag", "'long'"}}},
        {"filter", {{"filter", "'nothing'"}}},
        {"device", {{"devices", "'hip:99'"}}},
        {"require-devices", {{"require_devices", "true"}}},
        {"metric", {{"metric", "'size:many'"}, {"extract", ""}, {"unit", ""}}},
        {"extract", {{"extract", "'least ([0-9]+)'"}}},
        {"take", {{"take", "'min'"}, {"extract", "'([0-9]+) ms'"}}},
        {"stop-after", {{"stop_after", "1"}}},
        {"unit", {{"unit", "'img/s'"}}},
        {"read", {{"read", "'go'"}, {"extract", ""}, {"unit", ""}}},
        {"better", {{"better", "'higher'"}}},
        {"warmup", {{"warmup", "0"}}},
        {"prepare", {{"prepare", "'echo 0 > ~/input'"}, {"run", "'sh bench.sh < ~/input'"}}},
        {"env", {{"env", "{SCALE = 0}"}}},
        {"run-env", {{"run_env", "{SCALE = 0}"}}},
        {"folder", {{"folder", "'other'"}}},
        {"input", {{"input", "'none'"}}},
        {"accept-exit", {{"accept_exit", "1"}}},
        {"fail-on", {{"fail_on", "'ERROR'"}}},
        {"limit", {{"limit", "'1h'"}}},
        {"cpus", {{"cpus", "'all'"}}},
        {"timeout", {{"timeout", "'1h'"}}},
        {"server", {{"server", "'exec sleep 99'"}, {"ready", "'true'"}}},
        {"ready", {{"ready", "'true'"}}},
        {"ready-timeout", {{"ready_timeout", "'1s'"}}},
        {"server-runs", {{"server_runs", "2"}}},
        {"program", {{"program", "'true'"}, {"run", ""}, {"extract", ""}, {"unit", ""}}},
        {"kernels", {{"kernels", "'lib.sh'"}, {"input", ""}, {"run", ""}, {"extract", ""}, {"unit", ""}}},
        {"workload", {{"workload", "'lib.sh'"}}},
        {"build", {{"build", "'echo cost=9 > lib.sh'"}}},
        {"setup", {{"setup", "'echo 0 > many'"}, {"setup_input", "'lib.sh'"}}},
        {"setup-input", {{"setup", "'true'"}, {"setup_input", "'many'"}}},
        {"build-input", {{"build_input", "'many'"}, {"build", "'true'"}}},
        {"artifact", {{"artifact", "'many'"}, {"build", "'true'"}}},
        {"checkouts", {{"checkouts", "2"}, {"build", "'true'"}}},
        {"build-timeout", {{"build_timeout", "'1h'"}}},
        {"same-output", {{"same_output", "true"}}},
        {"no-isolation-check", {{"no_isolation_check", "true"}}},
        {"threshold", {{"threshold", "'1000%'"}}},
        {"margin", {{"margin", "'2%'"}}},
        {"precision", {{"precision", "'50%'"}}},
        {"rule-out", {{"rule_out", "'5000%'"}}},
        {"fast", {{"fast", "true"}}},
        {"sliced", {{"sliced", "true"}}},
        {"layouts", {{"layouts", "0"}}},
        {"explain", {{"explain", "true"}, {"max_runs", "30"}}},
        {"timing-loop", {{"timing_loop", "'main'"}}},
        {"rev", {{"rev", "'work'"}}},
        {"submodule", {{"submodule", "{lib = 'main'}"}}},
        {"baseline", {{"baseline", "'own'"}}},
        {"stored", {{"stored", "true"}}},
        {"platform", {{"platform", "'other'"}}},
        {"a", {{"a", "'many'"}}},
        {"b", {{"b", "'many'"}}},
        {"at-once", {{"at_once", "true"}}},
        {"alpha", {{"alpha", "1e-12"}}},
        {"max-runs", {{"max_runs", "4"}}},
        {"max-time", {{"max_time", "'1ms'"}}},
        {"runs", {{"runs", "1"}}},
        {"strict", {{"strict", "true"}}},
        {"inconclusive", {{"inconclusive", "'pass'"}}},
        {"cache-limit", {{"cache_limit", "'1G'"}}},
        {"format", {{"format", "'csv'"}}},
        {"output", {{"output", "'/dev/null'"}}},
        {"report", {{"report", "'../report.md'"}}},
        {"all", {{"all", "true"}}},
        {"verbose", {{"verbose", "true"}}},
        {"history", {{"history", "'../history'"}}},
        {"no-history", {{"no_history", "true"}}},
        {"seed", {{"seed", "7"}}},
        {"executor", {{"executor", "'local'"}}},
        {"jobs", {{"jobs", "2"}}},
        {"slurm", {{"slurm", "{time = '1h'}"}, {"executor", "'local'"}}},
        {"via", {{"via", "'env'"}}},
        {"against", {{"against", "'work'"}}},
        {"bisect", {{"bisect", "true"}}}};
    return all;
}

bool has_key(const std::string& table, const std::string& name) {
    return contains(settings::keys_in(table), name, &settings::Key::name);
}

std::map<std::string, settings::Option> options_of_a_gate() {
    std::map<std::string, settings::Option> all;
    for (const char* table : {"", "benchmark", "build", "executor", "ci"}) {
        for (const settings::Key& key : settings::keys_in(table)) {
            if (key.option.type < settings::ValueType::table) all.emplace(key.option.name, key.option);
        }
    }
    return all;
}

}  // namespace

TEST_CASE("no edit of an option hides a ninefold slowdown without the report saying so first") {
    const Keys benchmark{{"name", "'b'"},
                         {"run", "'sh bench.sh'"},
                         {"input", "'many'"},
                         {"extract", "'took ([0-9]+)'"},
                         {"unit", "'ms'"}};
    const Tunable box;
    box.configure({}, benchmark, {});
    box.commit("base");
    box.shell(
        "git checkout -qb work; echo cost=9 > lib.sh; git commit -qam slower; regress record own --runs 5");
    for (const auto& [name, option] : options_of_a_gate()) {
        CAPTURE(name);
        REQUIRE(edits().contains(name));
        std::map<std::string, Keys> tables{{"benchmark", benchmark}};
        for (const auto& [key, value] : edits().at(name)) {
            const std::array places{"benchmark", "ci", ""};
            tables[*std::ranges::find_if(places, [&, &wanted = key](const char* table) {
                return has_key(table, wanted);
            })][key] = value;
        }
        box.configure(tables[""], tables["benchmark"], tables["ci"]);
        box.commit(name);
        const Ran ran = box.run("regress ci --format json");
        INFO(ran.out << ran.err);
        // Only --set has no variant to act on here.
        CHECK((ran.status == 2) == (name == "set"));
        if (ran.status != 0) continue;
        CHECK((option.role == Role::judgement || option.role == Role::budget));
        CHECK_THAT(ran.text("/notes/0"), has("changes the gate's rules") && has(join(split(name, '-'), "_")));
    }
}

TEST_CASE("each command that a report prints repeats its job") {
    // A job that needs the option, for each that says what is measured.
    const std::string plain = " --extract 'took ([0-9]+)' --run ";
    const std::string built = plain + "'sh bench.sh 9' --build 'cp lib.sh made'";
    const std::string set_up =
        plain + "'. ./made; echo took $cost' --setup 'cp lib.sh made' --setup-input lib.sh";
    const std::string variants =
        " --program 'python3 variants.py' --metric n --threshold 50% --alpha 0.4 --first";
    const Keys jobs{
        {"name", plain + "'sh bench.sh 9' --name \"it's a name\""},
        {"run", plain + "'true\nsh bench.sh \"9\"'"},
        {"variant", variants + " --variant f/b"},
        {"set", variants + " --variant f --set s=on"},
        {"param", plain + "'sh bench.sh {n}' --param 'n=0,9'"},
        {"tag", variants + " --variant f/b --tag long"},
        {"filter", plain + "'sh bench.sh {n}' --param n=8,9 --filter n=9"},
        {"device", plain + "'sh bench.sh 9 {device}' --device cpu"},
        {"metric", " --metric size:lib.sh"},
        {"extract", " --extract 'took (?P<t>[0-9]+)' --extract 'least (?P<l>[0-9]+)' --run 'sh bench.sh 9'"},
        {"unit", " --extract 'took ([0-9]+)' --run 'sh bench.sh 9' --unit ms --threshold 10ms"},
        {"read", " --read go --run '. ./lib.sh; echo \"BenchmarkA/[x] 1 $cost ns/op\"'"},
        {"better", plain + "'. ./lib.sh; echo took $((900 / cost))' --better higher"},
        {"take", " --extract '([0-9]+) ms' --run 'sh bench.sh 9' --take max"},
        {"stop-after", plain + "'sh bench.sh 9; exec sleep 99' --stop-after 1"},
        {"warmup", plain + "'sh bench.sh 9' --warmup 2"},
        {"prepare", plain + "'sh bench.sh < ~/input' --prepare 'echo 9 > ~/input'"},
        {"env", plain + "'sh bench.sh $N' --env N=9"},
        {"run-env", plain + "'sh bench.sh ${#DB_PASS}' --run-env DB_PASS=abcdefgh1"},
        {"folder", plain + "'cd .. && sh bench.sh 9' --folder other"},
        {"input", plain + "'sh bench.sh' --input many"},
        {"accept-exit", plain + "'sh bench.sh 9; exit 7' --accept-exit 7"},
        {"fail-on", plain + "'sh bench.sh 9' --fail-on 'ERROR|NaN'"},
        {"cpus", plain + "'sh bench.sh 9' --cpus all"},
        {"server", plain + "'cat out{port}' --server 'sh bench.sh 9 > o; mv o out{port}; exec sleep 99' "
                           "--ready 'test -e out{port}'"},
        {"ready", plain + "'sh bench.sh 9' --server 'exec sleep 99' --ready true"},
        {"ready-timeout", plain + "'sh bench.sh 9' --server 'exec sleep 99' --ready true --ready-timeout 1m"},
        {"server-runs", plain + "'sh bench.sh 9' --server 'exec sleep 99' --ready true --server-runs 2"},
        {"program", variants + " --filter a/"},
        {"build", plain + "'. ./made; echo took $cost' --build 'cp lib.sh made'"},
        {"setup", set_up},
        {"setup-input", set_up + " --setup-input many"},
        {"patch", plain + "'sh patched.sh 9' --patch ../rename.patch"},
        {"build-input", built + " --build-input many"},
        {"artifact", built + " --artifact made"},
        {"checkouts", built + " --checkouts 2"}};
    const Tunable box;
    box.write("../rename.patch",
              "diff --git a/bench.sh b/patched.sh\nrename from bench.sh\nrename to patched.sh\n");
    box.write("variants.py", R"(from regress_variants import Suite
suite = Suite()
family = suite.family("f", cases=["short"], long_cases=["long"], switches={"s": ["off", "on"]}, counters={"n": "x"},
                      inputs=lambda case: case.count("n", len(open("lib.sh").read())))
family.variant("a", str).variant("b", str)
suite.main())");
    box.commit("base");
    box.shell("echo 'cost=9 # slower' > lib.sh");
    box.commit("slower");
    for (const settings::Option* each : option::of_a_job) {
        const bool is_of_recipe = each->role == Role::build ||
                                  (each->role < Role::build && each->scope != settings::Scope::command);
        if (!is_of_recipe || each->name == option::kernels.name)
            continue;  // kernels_test.cpp has the compilers
        CAPTURE(each->name);
        REQUIRE(jobs.contains(std::string(each->name)));
        const Ran found =
            box.run("regress bisect --good HEAD~ --format json" + jobs.at(std::string(each->name)));
        INFO(found.out << found.err);
        REQUIRE(found.status == 1);
        const auto again = [&](const std::string& line) {
            box.write("../again", line);
            return box.run("DB_PASS=abcdefgh1 bash ../again");
        };
        const Ran checked = again(found.text("/culprits/0/check") + " --format json");
        CHECK(checked.status == 1);
        for (const char* field : {"/name", "/params", "/metric", "/b/median"})
            CHECK(checked.text(std::string("/results/0") + field) ==
                  found.text(std::string("/culprits/0/confirmation") + field));
        CHECK(again(found.text("/command")).text("/culprits/0/check") == found.text("/culprits/0/check"));
    }
}

TEST_CASE("for each pair of modes, a slowdown is found or the job is refused, and no change is not found") {
    // The first four are subjects, of which a job has one.
    const std::vector<std::string> modes{"--run ./prog --extract '1 ([0-9]+)'",
                                         "--run ./prog --read go",
                                         "--program 'python3 variants.py' --metric n",
                                         "--run './prog check' --metric failures",
                                         "--metric size:prog",
                                         "--sliced",
                                         "--at-once",
                                         "--fast",
                                         "--artifact prog",
                                         "--checkouts 2",
                                         "--jobs 2",
                                         "--server 'exec sleep 99' --ready true",
                                         "--layouts 2",
                                         "--same-output",
                                         "--precision 9%",
                                         "--rev HEAD~2"};
    constexpr std::size_t subjects = 4;
    const Sandbox box;
    const auto set_cost = [&](int cost, const std::string& remark) {
        box.write("prog.c", fmt::format(R"(// {}
char table[{}00000] = {{1}};
int main(int words, char** all) {{ return __builtin_printf("BenchmarkA 1 %d ns/op\n", (int)sizeof table), words > 1 && sizeof table > 100000; }})",
                                        remark, cost));
        box.commit(remark);
    };
    box.write("variants.py", R"(import os
from regress_variants import Suite
suite = Suite()
suite.family("f", counters={"n": "x"}, inputs=lambda case: case.count("n", os.path.getsize("prog"))).variant("a", str)
suite.main())");
    set_cost(1, "base");
    set_cost(1, "harmless");
    set_cost(9, "slower");
    const std::size_t first = GENERATE(range<std::size_t>(0, 15));
    for (std::size_t second = std::max(first + 1, subjects); second < modes.size(); ++second) {
        const std::string job = fmt::format(
            "regress compare --build 'cc prog.c -o prog' --alpha 0.1 --format json --rev HEAD~2 {} {} {}",
            first < subjects ? "" : modes.front(), modes[first], modes[second]);
        CAPTURE(job);
        const Ran slower = box.run(job + " --rev HEAD");
        const Ran harmless = box.run(job + " --rev HEAD~");
        INFO(slower.err << harmless.out << harmless.err);
        CHECK((slower.status == 1 || (slower.status == 2 && slower.out.empty())));
        // Load can make slices disagree with runs alone, and then they are refused.
        const bool may_be_refused = slower.status == 2 || job.find("--sliced") != std::string::npos;
        CHECK((harmless.status == 0 || (may_be_refused && harmless.status == 2)));
    }
}
