#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/files.hpp"

using namespace regress;

namespace {

Ran compare_texts(const std::string& a, const std::string& b, const std::string& options = "") {
    const Sandbox box;
    write_file(box.project() / "old", a);
    write_file(box.project() / "new", b);
    return box.run("regress compare old new --format json " + options);
}

}  // namespace

TEST_CASE("files are matched by name, and what one side lacks is listed") {
    const Ran ran = compare_texts("slower,1,ms\nrate,100,MB/s\ngone,1,s\nsame,2,s\n",
                                  "same,2000,ms\nslower,4000,us\nrate,0.2,GB/s\nnew,1,s\n");
    CHECK(ran.status == 1);
    const std::vector<std::string> verdicts{"regressed", "improved", "removed", "unchanged", "added"};
    for (std::size_t i = 0; i < verdicts.size(); ++i)
        CHECK(ran.text("/results/" + std::to_string(i) + "/verdict") == verdicts[i]);
    CHECK(ran.text("/results/0/evidence") == "single");
    CHECK(ran.number("/results/1/b/median") == Approx(200));
    CHECK(ran.number("/geomean") == Approx(2));
}

TEST_CASE(
    "a package counts only where a name repeats, and a thread count only where it is not all that differs") {
    const Ran ran = compare_texts(
        "pkg: x\nBenchmarkA-8 1 10 ns/op\nBenchmarkB/1-1024-8 1 10 ns/op\npkg: y\nBenchmarkA-8 1 50 ns/op\n",
        "pkg: y\nBenchmarkA 1 50 ns/op\nBenchmarkB/1-1024 1 20 ns/op\npkg: x\nBenchmarkA 1 10 ns/op\n");
    REQUIRE(ran.size("/results") == 3);
    CHECK(ran.text("/results/1/name") == "BenchmarkA-8 (y)");
    CHECK(ran.number("/results/1/ratio") == 1);
    CHECK(ran.number("/results/2/ratio") == Approx(2));
    CHECK(compare_texts("BenchmarkA-2 1 1 ns/op\nBenchmarkA-4 1 1 ns/op\n",
                        "BenchmarkA-4 1 1 ns/op\nBenchmarkA-8 1 1 ns/op\n")
              .size("/results") == 3);
}

TEST_CASE("other columns are compared on request") {
    const std::string a = "cpu: One\nBenchmarkA 1 10 ns/op 0 B/op 4 allocs/op\n";
    const std::string b = "cpu: Two\nBenchmarkA 1 10 ns/op 8 B/op 2 allocs/op\n";
    const Ran ran = compare_texts(a, b, "--metric B/op --metric allocs");
    CHECK(ran.text("/results/0/verdict") == "regressed");
    CHECK(ran.text("/results/0/ratio") == "null");
    CHECK(ran.text("/results/1/verdict") == "improved");
    CHECK(ran.text("/differences") == R"([{"a":"One","b":"Two","what":"cpu"}])");
    CHECK_THAT(compare_texts(a, b, "--metric B/opp").err, has("did you mean 'B/op'"));
}

TEST_CASE("what cannot be compared never passes") {
    const auto [a, b, status, message] = GENERATE(table<std::string, std::string, int, std::string>({
        {"a,1\n", "b,1\n", 2, "no benchmark is in both"},
        {"a,1\n", "", 2, "new: it holds no benchmark results"},
        {"a,1\n", "name,value\na,\n", 2, "no benchmark is in both"},
        {"a,1\nb,1\n", "a,1\nb,NaN\n", 3, "is NaN"},
        {"a,1\na,1\n", "a,1\na,inf\n", 3, "is infinite"},
        {"BenchmarkA 1 1 ns/op\n", "BenchmarkA 1 1 ns/op\nBenchmarkA 1 +Inf ns/op\n", 3, "is infinite"},
        {"a,1,s\n", "a,1,MB\n", 3, "is in 'MB', not 's'"},
        {"BenchmarkA 1 1 ns/op\n", "--- FAIL: BenchmarkA\n", 3, "it failed"},
    }));
    const Ran ran = compare_texts(a, b);
    CHECK(ran.status == status);
    CHECK_THAT(ran.err, has(message));
}

TEST_CASE("a side is several files, a folder, standard input, a baseline or our own report") {
    const Sandbox box;
    box.shell(
        "mkdir -p old/more; echo a,10 > old/1; echo a,11 > old/more/2; echo notes > old/README; echo a,20 > "
        "3; echo a,21 > 4");
    const Ran ran = box.run("regress compare --format json --a old --b 3 --b - < 4");
    CHECK(ran.text("/results/0/a/samples") == "[10.0,11.0]");
    CHECK(ran.text("/results/0/b/samples") == "[20.0,21.0]");
    CHECK_THAT(ran.text("/notes"), has("old/README"));

    box.shell(
        "regress record v1 --run 'cat 3' --read auto --runs 2; regress run --run 'cat old/1' --read csv "
        "--runs 2 --format json > now");
    CHECK(box.run("regress compare --format json --baseline v1 now").number("/results/0/ratio") == 0.5);
    CHECK(box.run("echo a,30 > 3; regress compare --format json --baseline v1 --runs 2")
              .number("/results/0/ratio") == Approx(1.5));

    for (const auto& [words, message] : {std::pair("3", "nothing to be compared"),
                                         {"3 4 now", "one too many"},
                                         {"- -", "only once"},
                                         {"3 missing", "missing: cannot read"},
                                         {"3 huge", "over the limit"},
                                         {"3 4 --warmup 2", "beside --warmup"}}) {
        CHECK_THAT(box.run(std::string("truncate -s 2G huge; regress compare ") + words).err, has(message));
    }
}

TEST_CASE("a recorded suite is run again whatever devices it names") {
    const Sandbox box;
    box.shell(
        R"(regress record v1 --read auto --runs 2 --run 'cat "$SOURCE/tests/fixtures/results/nvbench.json"')");
    const Ran ran = box.run("regress compare --format json --baseline v1 --runs 2");
    CHECK(ran.text("/results/0/device") == "cuda:0");
    CHECK(ran.text("/verdict") == "unchanged");
}

TEST_CASE("the published PyTorch figures show the CUDA gain and the ROCm loss") {
    const Sandbox box;
    const auto tally = [&](const std::string& a, const std::string& b) {
        return box
            .run("cd \"$SOURCE/configs/baselines/published\"; regress compare " + a + ".json " + b + ".json")
            .out;
    };
    CHECK_THAT(tally("cat-cuda-pinned", "cat-cuda-by-value"), has("13 improved, 6 unchanged."));
    CHECK_THAT(tally("cat-rocm-pinned", "cat-rocm-by-value"), has("16 regressed, 3 unchanged."));
    CHECK_THAT(tally("split-without-check", "split-with-check"), has("3 regressed."));
}

TEST_CASE("a folder's documents count unless they describe or repeat its other results") {
    const Sandbox box;
    box.write("r/README.md", "| name | time |\n|-|-|\n| old | 1 ms |\n");
    box.write("r/notes.txt", "nothing\n");
    CHECK(box.run("regress compare r r --format json").text("/results/0/name") == "old");
    box.write("r/run.txt", "BenchmarkA 1 5 ns/op\n");
    const Ran ran = box.run("regress compare r r --format json");
    CHECK(ran.size("/results") == 1);
    CHECK(ran.text("/results/0/name") == "BenchmarkA");
    box.write("r/report.md", "| name | time |\n|-|-|\n| BenchmarkA | 1 ms |\n");
    box.write("r/more.json", R"([{"name": "whole", "time_ms": 2}])");
    const Ran more = box.run("regress compare r r --format json");
    REQUIRE(more.size("/results") == 2);
    CHECK(more.number("/results/0/a/n") == 1);
    CHECK(more.text("/results/1/name") == "whole");
    box.write("r/memory.json", R"([{"name": "BenchmarkA", "peak_mb": 2}])");
    CHECK(box.run("regress compare r r --format json").size("/results") == 3);
}

TEST_CASE("files that are named for their tests stay apart, and numbered runs are pooled") {
    const auto [a, b, files] = GENERATE(table<std::string, std::string, std::vector<std::string>>({
        {"login.csv search.csv", "login.csv search.csv", {"login", "search"}},
        {"old_get-0101.csv old_put-0102.csv", "new_get-0301.csv new_put-0302.csv", {"get", "put"}},
        {"c1_run1 c1_run2 c64_run1 c64_run2", "c1_run1 c1_run2 c64_run1 c64_run2", {"c1", "c64"}},
        {"get put", "get", {"get", ""}},
        {"threads_1 threads_2", "threads_1 threads_2", {"1", "2"}},
        {"py3.10.csv py3.11.csv", "py3.10.csv py3.11.csv", {"py3.10", "py3.11"}},
        {"jdk17 jdk21", "jdk17 jdk21", {"jdk17", "jdk21"}},
        {"cores_1_101501 cores_2_101733", "cores_1_091101 cores_2_091347", {"1", "2"}},
        {"a_page c_page", "a_page c_page", {"a", "c"}},
        {"job_1 job_2 job_3", "job_1 job_2 job_3", {""}},
        {"1 2 3", "1 2 3", {""}},
        {"run1 run2 run9", "run1 run2 run9", {""}},
        {"at-10-05 at-10-31 at-10-44", "at-11-05 at-11-20 at-11-58", {""}},
        {"0001_a1b2c3.csv 0002_d4e5f6.csv", "0003_0a0b0c.csv 0004_1d1e1f.csv", {""}},
    }));
    CAPTURE(a, b);
    const Sandbox box;
    box.shell(fmt::format("mkdir a b; (cd a; echo x,1 | tee {}); cd b; echo x,1 | tee {}", a, b));
    const Ran ran = box.run("regress compare a b --format json");
    REQUIRE(ran.size("/results") == files.size());
    for (std::size_t at = 0; at < files.size(); ++at)
        CHECK(ran.text(fmt::format("/results/{}/params", at)) ==
              (files[at].empty() ? "{}" : R"({"file":")" + files[at] + "\"}"));
}

TEST_CASE("a file that has results in A and none in B fails") {
    const Sandbox box;
    box.shell("mkdir a b; echo x,1 | tee a/one b/one; echo y,1 > a/two; touch b/two a/log b/log");
    const Ran ran = box.run("regress compare a b");
    CHECK(ran.status == 3);
    CHECK_THAT(ran.out, has("two on side B") && !has("log on side B"));
    box.shell("mkdir c d; echo x,1 | tee c/get-old c/put-old d/put-new; echo crashed > d/get-new");
    CHECK_THAT(box.run("regress compare c d").out, has("get-new on side B"));
}

TEST_CASE("more failed requests show whatever is chosen, and a few more are chance") {
    const auto failing = [](int requests) {
        return fmt::format("http_req_duration..: avg=3ms\nhttp_req_failed..: 0.00% {} out of 500000\n",
                           requests);
    };
    for (const char* options : {"", "--metric avg", "--filter duration"}) {
        CAPTURE(options);
        CHECK(compare_texts(failing(3), failing(9000), options).status == 1);
        CHECK(compare_texts(failing(0), failing(12), options).status == 1);
        CHECK(compare_texts(failing(0), failing(500000), options).status == 3);
        CHECK(compare_texts(failing(3), failing(4), options).text("/verdict") == "inconclusive");
        CHECK(compare_texts(failing(0), failing(1), options).text("/verdict") == "inconclusive");
    }
    CHECK(compare_texts(failing(3), failing(3), "--metric avg").size("/results") == 1);
}

TEST_CASE("a baseline or a saved report meets a file in all of its metrics") {
    const Sandbox box;
    box.write("a.csv", "name,time_ms,rss_mb\nx,10,100\n");
    box.write("b.csv", "name,time_ms,rss_mb\nx,10,200\n");
    box.write("lacking.csv", "name,time_ms,qps\nx,10,5\n");
    box.shell(
        "regress record v1 --run 'cat a.csv' --read csv --runs 2; regress compare a.csv a.csv --format json "
        "> a.json; "
        "regress compare b.csv b.csv --format json > b.json");
    for (const std::string sides : {"--baseline v1 b.csv", "a.json b.csv", "a.csv b.json"}) {
        CAPTURE(sides);
        const Ran ran = box.run("regress compare --format json " + sides);
        CHECK(ran.status == 1);
        CHECK(ran.number("/results/1/ratio") == 2);
    }
    CHECK(box.run("regress compare --baseline v1 lacking.csv").status == 3);

    box.write("a.txt", "BenchmarkA 1 10 ns/op 8 B/op\n");
    box.write("b.txt", "BenchmarkA 1 10 ns/op 16 B/op\n");
    box.shell("regress record go --run 'cat a.txt' --read go --metric wall --metric B/op --runs 2");
    CHECK(box.run("regress compare --format json --baseline go b.txt").number("/results/1/ratio") == 2);
}

TEST_CASE("a sweep of one file for each setting is not pooled, while its repetitions are") {
    const Sandbox box;
    box.shell("mkdir a b");
    const auto save = [&](const char* file, int length, int latency) {
        box.write(
            file,
            fmt::format(
                R"({{"completed": 10, "total_input_tokens": {}, "request_throughput": 1, "median_ttft_ms": {}}})",
                10 * length, latency));
    };
    for (const auto& [file, length, latency] : {std::tuple("a/1", 128, 10),
                                                {"a/2", 127, 10},
                                                {"a/3", 1024, 90},
                                                {"b/1", 128, 10},
                                                {"b/2", 129, 10},
                                                {"b/3", 1024, 180}})
        save(file, length, latency);
    const Ran ran = box.run("regress compare a b --metric median_ttft_ms --format json");
    CHECK(ran.status == 1);
    REQUIRE(ran.size("/results") == 2);
    CHECK(ran.number("/results/0/b/n") == 2);
    CHECK(ran.text("/results/1/params/approx_input_len") == "1024");
    CHECK(ran.number("/results/1/ratio") == 2);

    box.write("whole.csv", "name,mode,time\nx,cold,9\nx,warm,1\n");
    box.write("cold.csv", "name,mode,time\nx,cold,9\n");
    box.write("warm.csv", "name,mode,time\nx,warm,3\n");
    CHECK(box.run("regress compare --a whole.csv --b cold.csv --b warm.csv --format json")
              .number("/results/1/ratio") == 3);
}

TEST_CASE("what is derived from JMeter's log is listed only if it has moved") {
    const auto log_with_gaps_of = [](int milliseconds) {
        std::string text = "timeStamp,elapsed,label,threadName,success\n";
        for (int request = 0; request < 100; ++request)
            text += std::to_string(milliseconds * request) + "," + std::to_string(20 + request % 7) +
                    ",list,T,true\n";
        return text;
    };
    CHECK(compare_texts(log_with_gaps_of(50), log_with_gaps_of(50)).size("/results") == 2);
    const Ran halved = compare_texts(log_with_gaps_of(50), log_with_gaps_of(100));
    CHECK(halved.text("/results/2/metric") == "throughput");
    CHECK(halved.status == 1);
}

TEST_CASE("a filter hides no failure that took a chosen benchmark along") {
    const std::string both = "BenchmarkA 1 10 ns/op\nBenchmarkB 1 10 ns/op\nBenchmarkC 1 10 ns/op\n";
    const std::string crashed = "BenchmarkA 1 10 ns/op\n--- FAIL: BenchmarkB\n";
    CHECK(compare_texts(both, crashed, "--filter 'kA|kC'").status == 3);
    CHECK(compare_texts(both, crashed, "--filter kA").status == 0);
    const std::string k6 = "http_req_duration..: avg=3ms\nhttp_reqs..: 10 30/s\n";
    CHECK(compare_texts(k6, k6 + "ERRO[0012] test aborted: no server\n", "--filter duration").status == 3);
}

TEST_CASE("failed requests show in saved reports, and where only some runs had them") {
    const Sandbox box;
    box.write("load", "echo 'http_req_duration..: avg=3ms'; echo \"http_req_failed..: 0.00% $1 out of 100\"");
    box.shell(
        "for n in 0 40; do regress run --read k6 --run \"sh load $n\" --runs 3 --format json > $n; done");
    CHECK(box.run("regress compare 0 40 --metric avg --filter duration").status == 1);
    box.shell(
        "mkdir a b; for n in 1 2 3 4 5; do sh load 0 | tee a/run$n > b/run$n; done; sh load 1 > b/run2");
    CHECK(box.run("regress compare a b").status == 0);
    box.shell("sh load 40 > b/run2");
    const Ran ran = box.run("regress compare a b");
    CHECK(ran.status == 3);
    CHECK_THAT(ran.out, has("40% of the requests failed"));
    box.shell(
        R"(echo 'checks..: 100.00% 4 out of 4' | cat - a/run1 > now; regress record v --read k6 --run 'cat now' --runs 3; cp a/run1 now)");
    CHECK(box.run("regress compare --baseline v --stored").status == 3);
}
