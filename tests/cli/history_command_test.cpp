#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

TEST_CASE("ci fills the history, whose change comes with a bisect that finds the commit") {
    const Sandbox box;
    box.write("regress.toml", "[[benchmark]]\nname = 'parser'\nrun = 'cat cost'\nextract = '([0-9]+)'\n");
    box.write("cost", "100");
    box.commit("start");
    std::string culprit;
    for (int push = 0; push < 10; ++push) {
        box.write("cost", push < 5 ? "100" : "130");
        const std::string id = box.commit("first of two");
        if (push == 5) culprit = id;
        box.commit("second of two");
        box.shell("regress run --runs 1");
    }
    box.shell(
        "git checkout -qb side; echo 999 > cost; git commit -qam side; regress ci || true; git checkout -q "
        "main; echo 5 > cost; regress run --runs 1");
    const Ran ran = box.run("regress history --format json");
    CHECK(ran.size("/series/0/values") == 10);
    CHECK(ran.number("/series/0/changes/0/index") == 5);
    CHECK(ran.number("/series/0/changes/0/ratio") == Approx(1.3));
    CHECK(box.run(ran.text("/series/0/changes/0/bisect") + " --format json").text("/culprits/0/commit") ==
          culprit);
    CHECK(box.run("regress history --rev side --format json").number("/series/0/values/10") == 999);
    CHECK_THAT(box.shell("regress history"),
               has("█") && has("regressed at") && has("second of two") && has("Left out: 1 result"));

    // Carried to another clone, twice.
    const Ran carried = box.run(
        "regress history --export ~/h.json; git clone -q . ~/clone; cd ~/clone; regress history --import "
        "~/h.json --import ~/h.json; "
        "regress history --format json");
    CHECK(carried.text("/series") == ran.text("/series"));
    CHECK(box.shell("git status --porcelain") == "M cost");
}

TEST_CASE("many jobs add to one history at once") {
    const Sandbox box;
    box.commit("start");
    const Ran ran = box.run(
        "for n in $(seq 12); do regress run --run \"echo $n\" --runs 1 >&2 & done; wait; regress history "
        "--format json");
    CHECK(ran.size("/series") == 12);
    CHECK_THAT(box.shell("regress history"), has("1 point, too few to show a change") && has("2 more"));
    CHECK_THAT(ran.err, !has("not added"));
}

TEST_CASE("a history that cannot be written does not fail the job") {
    const Sandbox box;
    box.write("notes", std::string(500, 'x'));
    box.commit("start");
    const Ran ran = box.run("regress run --run true --runs 1 --history notes");
    CHECK(ran.status == 0);
    CHECK_THAT(ran.out, has("not added to the history"));
}

TEST_CASE("history reads a CSV, and a harness's results for a commit") {
    const Sandbox box;
    box.shell(
        R"x(for n in $(seq 0 39); do echo "c$n\$(id),$((n < 25 ? 100 + n % 3 : 80 + n % 3))"; done > times.csv)x");
    const Ran ran = box.run("regress history times.csv --format json");
    CHECK(ran.status == 0);
    CHECK(ran.text("/series/0/name") == "times");
    CHECK(ran.text("/series/0/changes/0/commit") == "c25$(id)");
    CHECK(ran.text("/series/0/changes/0/verdict") == "improved");
    CHECK(ran.text("/series/0/changes/0/bisect") == "regress bisect --good 'c24$(id)' --bad 'c25$(id)'");
    CHECK(box.run("regress history - --better higher --format json < times.csv")
              .text("/series/0/changes/0/verdict") == "regressed");
    CHECK(box.run("regress history times.csv --format csv | regress history - --format json")
              .number("/series/0/changes/0/index") == 25);
    CHECK(box.run("echo hello > x; regress history x").status == 2);

    const std::string commit = box.commit("start");
    const Ran imported = box.run(
        "regress history --import \"$SOURCE/tests/fixtures/results/gbench.json\" --commit HEAD; regress "
        "history --format json");
    CHECK(imported.text("/series/0/commits/0") == commit);
}

TEST_CASE("each of three revisions is added to the history") {
    const Sandbox box;
    for (const char* cost : {"11", "12", "13"}) {
        box.write("cost", cost);
        box.commit(cost);
    }
    CHECK(box.run("regress compare --rev HEAD~2 --rev HEAD~ --rev HEAD --run 'cat cost' --extract '([0-9]+)'")
              .status == 1);
    CHECK(box.run("regress history --format json").text("/series/0/values") == "[11.0,12.0,13.0]");
}

TEST_CASE("a folder of exports is one history, in which no result counts twice") {
    const Sandbox box;
    box.shell(R"x(mkdir -p kept/results kept/.git; echo '{' > kept/.git/other.json; echo words > kept/README
        cp "$SOURCE/tests/fixtures/history-v1.json" kept; cp kept/history-v1.json kept/results)x");
    CHECK(box.shell("regress history kept --export -") ==
          box.shell("regress history kept/history-v1.json --export -"));
    CHECK_THAT(box.run("echo '{}' > kept/x.json; regress history kept").err,
               has("kept/x.json:1: this is no export"));
    CHECK_THAT(box.run("mkdir none; regress history none").err, has("holds no .json file"));
}

TEST_CASE("a range fills the history once, and its results can be checked, forgotten and renamed") {
    const Sandbox box;
    box.write("regress.toml", "[[benchmark]]\nname = 'parser'\nrun = 'cat cost'\nextract = '([0-9]+)'\n");
    box.commit("start");
    box.commit("it fails");
    for (int at = 0; at < 8; ++at) {
        box.write("cost", at < 4 ? "100" : "150");
        box.commit("more");
    }
    CHECK(box.run("regress run --rev HEAD~3.. --runs 1 --format json").size("/results") == 3);
    const Ran rest = box.run("regress run --rev HEAD~9..HEAD --runs 1 --format json");
    CHECK(rest.status == 3);
    CHECK(rest.size("/results") == 7);
    CHECK(rest.text("/results/0/verdict") == "failed");
    CHECK_THAT(box.run("regress run --rev HEAD..HEAD~").err, has("holds no commit"));
    const auto values = [&] { return box.run("regress history --format json").text("/series/0/values"); };
    const std::string all = values();
    CHECK(all == "[100.0,100.0,100.0,100.0,150.0,150.0,150.0,150.0]");
    CHECK(box.run("regress history --fail-within 4").status == 1);

    CHECK(box.run("regress history --forget HEAD --forget HEAD~9").status == 2);
    CHECK(values() == all);
    const Ran forgot = box.run("regress history --forget HEAD~2..");
    CHECK(values() == "[100.0,100.0,100.0,100.0,150.0,150.0]");
    const Ran open = box.run("regress history --fail-within 4");
    CHECK(open.status == 4);
    CHECK_THAT(open.out, has("HEAD has no result"));
    box.shell(forgot.err.substr(forgot.err.find("regress history")));
    box.shell("regress history --rename parser --to lexer");
    CHECK(values() == all);
    CHECK_THAT(box.shell("regress history"), has("--benchmark lexer") && !has("parser"));
}

TEST_CASE("two entries of a config whose rows have one name keep a series each") {
    const Sandbox box;
    box.write("regress.toml",
              "[[benchmark]]\nname = 'a'\nrun = 'echo BenchmarkX 1 5 ns/op'\nread = 'go'\n"
              "[[benchmark]]\nname = 'b'\nrun = 'echo BenchmarkX 1 9 ns/op'\nread = 'go'\n");
    box.commit("start");
    const Ran ran = box.run("regress run --runs 1 >&2; regress history --format json");
    CHECK(ran.number("/series/0/values/0") == Approx(5e-9));
    CHECK(ran.number("/series/1/values/0") == Approx(9e-9));
}

TEST_CASE("asv's folder has a series for each machine, and a failure at its newest commit is no pass") {
    const Sandbox box;
    const auto add = [&](const std::string& machine, int day, const std::string& result) {
        box.write("asv/results/" + machine + "/machine.json", "{}");
        box.write(
            fmt::format("asv/results/{}/{}.json", machine, day),
            fmt::format(
                R"({{"commit_hash": "c{0}", "date": {0}000, "params": {{"machine": "{1}"}}, "results": {{"track_n": {2}}}}})",
                day, machine, result));
    };
    for (int day = 5; day < 13; ++day) {
        add("fast", day, "10");
        add("slow", day, "30");
    }
    box.write("asv/results/benchmarks.json", R"({"track_n": {"unit": "bytes"}, "version": 2})");
    box.write("asv/html/index.json", "[]");
    const Ran ran = box.run("regress history asv --fail-within 3 --format json");
    CHECK(ran.status == 0);
    CHECK(ran.text("/series/1/platform") == "slow");
    CHECK(ran.text("/series/1/unit") == "B");
    CHECK(ran.text("/series/1/commits/7") == "c12");
    const std::string before = box.shell("regress history asv --export -");
    CHECK(
        box.run("regress history asv --forget c12 --platform slow --format json").size("/series/0/values") ==
        7);
    CHECK(box.shell("regress history asv --export -") == before);
    add("slow", 13, "null");
    CHECK(box.run("regress history asv --fail-within 3").status == 4);
}

TEST_CASE("newest rows without a value are no pass, in whichever order a table has them") {
    const std::string gap = GENERATE(as<std::string>(), "NaN", "");
    const Sandbox box;
    const auto status_with = [&](int missing, bool is_newest_first) {
        std::string rows;
        for (int day = 10; day < 22; ++day) {
            const std::string row = fmt::format("c{0},2025-01-{0},{1}\n", day,
                                                day == missing ? gap : std::to_string(1000 + day % 2));
            rows.insert(is_newest_first ? 0 : rows.size(), row);
        }
        box.write("../times.csv", "commit,date,value\n" + rows);
        return box.run("cd ..; regress history times.csv --fail-within 3").status;
    };
    for (const bool is_newest_first : {false, true}) {
        CHECK(status_with(21, is_newest_first) == 4);
        CHECK(status_with(10, is_newest_first) == 0);
    }
}

TEST_CASE("a last run without a value in data.js is no pass") {
    const Sandbox box;
    const auto status_with = [&](int missing) {
        std::string runs;
        for (int day = 10; day < 22; ++day)
            runs += fmt::format(
                R"({0}{{"commit": {{"id": "c{1}"}}, "date": {1}000, "benches": [{{"name": "a", "unit": "ms", "value": {2}}}]}})",
                runs.empty() ? "" : ",", day, day == missing ? "null" : "7");
        box.write("../data.js", R"(window.BENCHMARK_DATA = {"entries": {"Benchmark": [)" + runs + "]}}");
        return box.run("cd ..; regress history data.js --fail-within 3").status;
    };
    CHECK(status_with(21) == 4);
    CHECK(status_with(20) == 0);
}

TEST_CASE("a benchmark that breaks beside one that works is no pass, in an export too") {
    const std::string fault = GENERATE("exit 1", "kill -9 $$", "echo BenchmarkX 1 900 ns/op");
    const std::string job =
        GENERATE("run --runs 1", "run --runs 1 --rev HEAD~..HEAD", "ci --against HEAD~ --no-bisect");
    CAPTURE(fault, job);
    const Sandbox box;
    box.write("regress.toml",
              "[[benchmark]]\nname = 'a'\nrun = 'echo 5'\nextract = '([0-9]+)'\n"
              "[[benchmark]]\nname = 'b'\nrun = 'sh b.sh'\nread = 'go'\nlimit = '500ns'\n");
    box.write("b.sh", "echo BenchmarkX 1 9 ns/op");
    box.commit("start");
    box.shell(
        "for n in $(seq 8); do git commit -q --allow-empty -m $n; done; regress run --runs 1 --rev HEAD~8..");
    CHECK(box.run("regress history --fail-within 5").status == 0);
    box.write("b.sh", fault);
    box.commit("it breaks");
    CHECK(box.run("regress " + job).status != 0);
    const Ran ran = box.run("regress history --fail-within 5");
    CHECK(ran.status == 4);
    CHECK_THAT(ran.out, has("The newest run of"));
    CHECK(box.run("regress history --export ~/h.json; regress history --history ~/new --import ~/h.json "
                  "--fail-within 5")
              .out == ran.out);
    box.write("b.sh", "echo BenchmarkX 1 9 ns/op");
    box.commit("it is mended");
    CHECK(box.run("regress run --runs 1; regress history --fail-within 5").status == 0);
}

TEST_CASE("a failure in imported results is kept") {
    const Sandbox box;
    const auto import_row = [&](const std::string& cells) {
        box.write("r.csv", "name,time_ms,status\na,5,ok\nb,7,ok\n" + cells);
        box.commit("more");
        return box.run("regress history --import r.csv --commit HEAD --fail-within 3 --format json");
    };
    for (int at = 0; at < 7; ++at) import_row("");
    CHECK(import_row("").status == 0);
    const Ran ran = import_row("c,0,OOM\n");
    CHECK(ran.status == 4);
    CHECK(ran.text("/recent/stopped") == R"(["c"])");

    box.shell(R"x(cd ..; (echo commit,time_ms,status; seq -f c%g,100,ok 9; echo c10,3,failed) > t.csv
        regress history --history h --import t.csv; regress history t.csv --export t.json)x");
    for (const std::string file : {"t.csv", "h", "t.json"})
        CHECK(box.run("cd ..; regress history --fail-within 3 " + file).status == 4);
}

TEST_CASE("a column that is filled from some commit on hides no step there") {
    const Sandbox box;
    box.shell(R"x((echo commit,threads,time; seq -f c%g,,100 20
        for n in $(seq 21 30); do echo c$n,8,2000; echo c$n,1,300; done) > t.csv)x");
    const Ran ran = box.run("regress history t.csv --filter threads=1 --fail-within 12 --format json");
    CHECK(ran.status == 4);
    CHECK(ran.text("/series/0/changes/0/commit") == "c21");
    CHECK(ran.number("/series/0/changes/0/ratio") == 3);
}

TEST_CASE("which way is better stays with imported results, and with our own CSV") {
    const Sandbox box;
    box.shell("seq -f c%g,100 10 > t.csv; seq -f c%g,50 11 20 >> t.csv");
    const auto verdict = [&](const std::string& script) {
        const Ran ran = box.run(script + " --format json");
        return ran.size("/series") == 1 ? ran.text("/series/0/changes/0/verdict") : ran.out;
    };
    CHECK(verdict("regress history --history a --import t.csv --better higher; regress history a") ==
          "regressed");
    CHECK(verdict("echo c21,50 >> t.csv; regress history --history a --import t.csv; regress history a") ==
          "regressed");
    CHECK(verdict("regress history a --format csv | regress history -") == "regressed");
    CHECK(verdict("regress history t.csv --better higher --export - | regress history -") == "regressed");
    CHECK(verdict("regress history --history a --import t.csv --better lower; regress history a") ==
          "improved");
}

TEST_CASE("a given direction is for the series that lack one, if a history has others too") {
    const Sandbox box;
    box.write("t.csv", "commit,p99_ms,merit\na,1,2\n");
    for (const std::string job :
         {"regress history t.csv --better higher",
          "regress history --history a --import t.csv --better higher; regress history a"}) {
        const Ran ran = box.run(job + " --format json");
        CHECK(ran.text("/series/0/better") == "lower");
        CHECK(ran.text("/series/1/better") == "higher");
    }
}
