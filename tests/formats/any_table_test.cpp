// Tables that no known harness wrote.
#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/two_files.hpp"

using namespace regress;

TEST_CASE("every measurement with a known direction is judged, and nothing else") {
    const auto [text, rows] = GENERATE(table<std::string, std::string>({
        {"name,duration,requests_per_sec\napi,10,950\n", "api duration 10; api requests_per_sec 950↑"},
        {"name,result,time_ms\nfib,832040,950\n", "fib value 0.95s"},
        {"time,name,elapsed_ms\n1700000000,x,950\n", "x value 0.95s"},
        {"name,output_tok_s,mb_s,ops_sec,load_s\nx,1.5,2.5,3.5,4.5\n",
         "x output_tok_s 1.5tok/s↑; x mb_s 2.5MB/s↑; x ops_sec 3.5ops/s↑; x load_s 4.5s"},
        {"name,widgets_s,time_to_first_token_s\nx,1.5,2.5\n", "x value 2.5s"},
        {"name,mean_ms,min_ms,max_ms,p99_ms,stddev_ms,max_rss_kb\nx,2,1,9,8,1,50\n",
         "x mean_ms 0.002s; x p99_ms 0.008s; x max_rss_kb 50KB"},
        {"name,time,time\nx,1.5,2.5\n", "x time 1.5; x time #2 2.5"},
        {"name,time_ms,errors\nx,1,0\n", "x time_ms 0.001s; x errors 0"},
        {"model,metric,value\nnet,throughput,5\nnet,latency,7\n",
         "net [metric=throughput] value 5↑; net [metric=latency] value 7"},
        {"name,rps,latency_ms\nx,100,1\nx,200,2\n", "x [rps=100] value 0.001s; x [rps=200] value 0.002s"},
        {"name,rps,latency_ms\nx,101,1\nx,103,3\n", "x rps 102↑; x latency_ms 0.002s"},
        {"name,sparsity,time_ms\nx,0.5,1\nx,0.9,2\n",
         "x [sparsity=0.5] value 0.001s; x [sparsity=0.9] value 0.002s"},
        {"name,filesize,workercount,time\nx,316,1,1\nx,316,3,2\nx,1000,1,3\n",
         "x [filesize=316, workercount=1] value 1; x [filesize=316, workercount=3] value 2; x "
         "[filesize=1000, workercount=1] value 3"},
        {"name,started,time\nx,2026-01-02 03:04:05,1\nx,2026-01-02 03:04:09,3\n", "x value 2"},
        {"name,iterations,time\nx,10,1\nx,100,9\n", "x [iterations=10] value 1; x [iterations=100] value 9"},
        {"name,time,iterations\nx,1,48\nx,2,64\nx,3,96\n",
         "x [iterations=48] value 1; x [iterations=64] value 2; x [iterations=96] value 3"},
        {"name,iterations,time\nx,1,1\nx,2,2\nx,3,6\n", "x value 2"},
        {"name,iterations,time\nx,1013,1\nx,998,3\n", "x value 2"},
        {"name,iteration,time\nx,100,1\nx,200,2\nx,300,6\n", "x value 2"},
        {"name,elapsed,rss_kb\nx,1:20.50,5\ny,1:00:05,5\n",
         "x elapsed 80.5s; x rss_kb 5KB; y elapsed 3605s; y rss_kb 5KB"},
        {"name,real\nx,1m2.5s\ny,2 min 3 s\nz,40s\n", "x value 62.5s; y value 123s; z value 40s"},
        {"name;time;qps\nx;0:01.5;2,5\n", "x time 1.5s; x qps 2.5↑"},
        {"name,time,latency_ms\nx,12:30:05,2\n", "x value 0.002s"},
        {"name,date,time,qps\nx,2026-01-02,12:30:05,2\n", "x value 2↑"},
        {"name,time\nx,10 ms (1.0x)\n", "x value 0.01s"},
        {"Name,Average,99% Line,99.9th pct,100%\nx,1,2,3,4\n", "x Average 1; x 99% Line 2; x 99.9th pct 3"},
        {"name,avg_rss_mb,max_rss_mb\nx,1,2\n", "x avg_rss_mb 1MB; x max_rss_mb 2MB"},
        {"name,size,time\nx,120345,2\n", "x size 120345; x time 2"},
        {"name,size,time\nx,4096,2\n", "x value 2"},
        {"name,size,time\nx,1234,2\nx,5678,3\n", "x [size=1234] value 2; x [size=5678] value 3"},
        {"name,time,success_rate,non2xx\nx,1,99,5\n", "x time 1; x success_rate 99↑; x non2xx 5"},
        {"Metric,Value\nSuccess rate,99%\nlogin success,5\n",
         "Success rate value 99%↑; login success value 5"},
        {"name,value,higher_is_better\nx,1,true\ny,2,false\n", "x value 1↑; y value 2"},
        {"name,value,better\ncpu,1,Higher\n", "cpu value 1↑"},
        {"# Points (more is better)\n| name | mean |\n|-|-|\n| x | 1 |\n", "x value 1↑"},
        {"name,hit_rate,time\nx,0.1,9\nx,0.9,1\n", "x [hit_rate=0.1] value 9; x [hit_rate=0.9] value 1"},
        {"name,value\ncoverage,10\n", "coverage value 10"},
        {"id,time\n1,10\n2,11\n3,12\n", "time value 11"},
        {"id,time\n1,1\n2,10\n3,99\n", "time [id=1] value 1; time [id=2] value 10; time [id=3] value 99"},
        {"version,algorithm,time_ms\n1.2.3,quick,1\n", "quick value 0.001s"},
        {"sort 100,250\nsort 200,99\n", "sort 100 value 250; sort 200 value 99"},
    }));
    CHECK(rows_of(text) == rows);
}

TEST_CASE("Markdown and JSON give the rows that CSV gives") {
    const std::string text = GENERATE(
        as<std::string>(), "name,threads,time_ms,qps\na|b,1,2.5,7\na|b,2,1.5,9\n",
        "# Results\n\n| key | means |\n|-|-|\n| a | b |\n\n| name | threads | time_ms | qps "
        "|\n|:--|--:|--:|--:|\n"
        "| `a\\|b` | 1 | **2.5** | 7 |\n| | | | |\n| a\\|b | 2 | 1.5 | 9 |\n\nDone.\n",
        "name | threads | time_ms | qps\n--- | --- | --- | ---\na\\|b | 1 | 2.5 | 7\na\\|b | 2 | 1.5 | 9\n",
        R"([{"name": "a|b", "threads": 1, "time_ms": 2.5, "qps": 7}, {"qps": 9, "name": "a|b", "threads": 2, "time_ms": [1, 1.5, 9]}])",
        R"({"host": "x", "results": [{"name": "a|b", "threads": 1, "time_ms": 2.5, "qps": 7, "error": null},)"
        R"({"name": "a|b", "threads": 2, "time_ms": 1.5, "qps": 9}]})",
        "{\"name\": \"a|b\", \"threads\": 1, \"time_ms\": 2.5, \"qps\": 7}\n{\"name\": \"a|b\", \"threads\": "
        "2, \"time_ms\": 1.5, \"qps\": 9}\n");
    CHECK(rows_of(text) ==
          "a|b [threads=1] time_ms 0.0025s; a|b [threads=1] qps 7↑; a|b [threads=2] time_ms 0.0015s; a|b "
          "[threads=2] qps 9↑");
}

TEST_CASE("a document's tables stay apart, and other JSON is no table") {
    CHECK(rows_of("## x86\n| name | time |\n|-|-|\n| a | 1 ms |\n\n## Arm\n| name | time |\n|-|-|\n| a | 2 "
                  "ms |\n") == "a (x86) value 0.001s; a (Arm) value 0.002s");
    const auto under = [](const std::string& first, const std::string& second) {
        const std::string titles = "\n\n| name | time |\n|-|-|\n";
        return rows_of(first + titles + "| a | 1 |\n\n" + second + titles + "| a | 3 |\n");
    };
    CHECK(under("**Small**", "Large:") == "a (Small) value 1; a (Large) value 3");
    CHECK(under("**Run 1**", "**Run 2**") == "a value 2");
    CHECK(rows_of(R"({"latency": {"meanMs": 2, "maxMs": 9}})") == "latency.meanMs value 0.002s");
    CHECK(rows_of(R"({"machine": "box", "num_cpu": "8", "memory": 64, "version": 1})").empty());
    CHECK(rows_of("starting\n{\"level\": \"info\", \"duration_ms\": 3}\ndone\n").empty());
    CHECK_THROWS_WITH(rows_of("| name | time |\n|-|-|\n| a | 12"), has("a:3:") && has("cut short"));
    CHECK_THROWS_WITH(rows_of("{\"name\": \"a\", \"time\": 1}\n{\"name\": \"b\", \"time\": 2,}\n"),
                      has("a:2:") && has("damaged"));
}

TEST_CASE("a column that merely differs does not keep rows from matching") {
    const auto [titles, a, b, rows] = GENERATE(table<std::string, std::string, std::string, std::string>({
        {"model,prompt,tokens,time\n", "m,p,6,1\nm,q,301,2\n", "m,p,6,1\nm,q,288,4\n",
         "m [prompt=p] value 1>1; m [prompt=q] value 2>4"},
        {"kernel,width,time,lib\n", "k,1,1,v2\nk,2,3,v3\n", "k,1,1,v2\nk,2,7,v4\n",
         "k [width=1] value 1>1; k [width=2] value 3>7"},
        // Each side alone would take the tokens.
        {"name,tokens,width,time\n", "k,31,1,1\nk,57,2,3\n", "k,33,1,1\nk,59,2,7\n",
         "k [tokens=31] value 1>1; k [tokens=57] value 3>7"},
        // Only B needs the type.
        {"name,size,type,time\n", "k,1,f16,1\nk,2,f16,2\n", "k,1,f32,9\nk,1,f16,3\nk,2,f16,2\n",
         "k [size=1] value 1>3; k [size=2] value 2>2; k [size=1, type=f32] value added"},
        {"name,tokens,time\n", "k,31,1\nk,57,2\n", "k,31,1\nk,59,9\n",
         "k [tokens=31] value 1>1; k [tokens=57] value failed; k [tokens=59] value added"},
        {"name,size,time\n", "k,1,1\nk,2,2\n", "k,1,1\n", "k [size=1] value 1>1; k [size=2] value removed"},
    }));
    CHECK(rows_between(titles + a, titles + b) == rows);
}

TEST_CASE("whatever a result beside the parameters holds, every row finds its partner") {
    stats::Random random(1);
    for (int trial = 0; trial < 30; ++trial) {
        std::vector<std::string> titles{"width", "type", "tokens"};
        std::swap(titles[random.below(3)], titles[random.below(3)]);
        const auto side = [&](int time) {
            std::string text = "name," + join(titles, ",") + ",time\n";
            for (int row = 0; row < 4; ++row) {
                const Params cells{{"width", std::to_string(1 + row / 2)},
                                   {"type", row % 2 == 0 ? "f16" : "f32"},
                                   {"tokens", std::to_string(std::uint64_t{100} * time + random.below(50))}};
                text += fmt::format("k,{},{},{},{}\n", cells.at(titles[0]), cells.at(titles[1]),
                                    cells.at(titles[2]), time * (row + 1));
            }
            return text;
        };
        const std::string a = side(1);
        const std::string b = side(2);
        CAPTURE(a, b);
        CHECK_THAT(rows_between(a, b), has(" 1>2") && has(" 2>4") && has(" 3>6") && has(" 4>8"));
    }
}

TEST_CASE("a row without a result fails, and the others are judged") {
    for (const std::string word : {"NA", "N/A", "OOM", "-", "—", "CUDA error 2"}) {
        CAPTURE(word);
        CHECK(rows_between("name,time\na,1\nb,2\n", "name,time\na,3\nb," + word + "\n") ==
              "a value 1>3; b value failed");
        CHECK(rows_between("name,time,rss\na,1,5\n", "name,time,rss\na," + word + ",5\n") ==
              "a time failed; a rss 5>5");
    }
    CHECK(rows_between("a,1\nb,2\n", "a,OOM\nb,2\n") == "a value failed; b value 2>2");
    CHECK(rows_of("name,time,gpu_mem\na,1,N/A\nb,2,5\n") == "a time 1; b time 2; b gpu_mem 5");
}

TEST_CASE("a status decides whether a row's numbers count") {
    const auto [title, a, b, row] = GENERATE(table<std::string, std::string, std::string, std::string>({
        {"status", "ok", "FAILED", "failed"},
        {"status", "ok", "segv", "failed"},
        {"status", "ok", "skipped", "removed"},
        {"status", "optimal", "optimal", "9>1"},
        {"status", "200", "503", "failed"},
        {"success", "True", "False", "failed"},
        {"success", "1", "0", "failed"},
        {"http_code", "200", "500", "failed"},
        {"exit_code", "0", "137", "failed"},
        {"error", "", "out of disk", "failed"},
        {"status", "✅", "✓ done", "9>1"},
        {"status", "ok", "❌", "failed"},
        {"result", "PASS", "FAIL", "failed"},
        {"oom", "0", "0", "9>1"},
    }));
    const std::string titles = "name," + title + ",time\n";
    CHECK(rows_between(titles + "x," + a + ",9\n", titles + "x," + b + ",1\n") == "x value " + row);
}

TEST_CASE("a table's stated error is used") {
    const auto [text, error] = GENERATE(table<std::string, double>({
        {"Method,Job,Mean,Error,StdDev\nSum,Default,1.00 us,32.9 ns,3 ns\n", 0.01},
        {"name,mean_ms,stddev_us,runs\na,2,100,25\n", 0.01},
        {"name,time,stderr\na,50,0.5\n", 0.01},
        {"name,load_ms,load_sem_ms,sort_ms,sort_sem_ms\na,100,2,100,9\n", 0.02},
        {"| Command | Mean [ms] |\n|-|-|\n| a | 100.0 ± 1.96 |\n", 0.01},
        {"name,time\na,1.0 ± 0.0196 ms\n", 0.01},
        {"name,time\na,100 ms (±1.96%)\n", 0.01},
        {"name,time,error\na,100,50\n", 0},
        {"name,sort_ms,std_sort_ms\na,100,90\n", 0},
    }));
    CAPTURE(text);
    CHECK(formats::read_results(text, "file").benchmarks().at(0).columns.at(0).stated_error == Approx(error));
}

TEST_CASE("a benchmark that asv says was rewritten is not compared") {
    const auto file = [](const char* version) {
        return fmt::format(
            R"({{"commit_hash": "a", "result_columns": ["result", "params", "version"], "results": )"
            R"({{"time_a": [[1], [], "{}"], "time_b": [[2], [], "same"]}}}})",
            version);
    };
    CHECK(rows_between(file("old"), file("new")) == "time_a wall failed; time_b wall 2>2s");
}

TEST_CASE("a table whose only time cannot be read is refused") {
    const std::string text = "name,elapsed,rss_kb\nx,3 days 4 h,5\n";
    CHECK_THROWS_WITH(rows_of(text), has("a:2:") && has("'3 days 4 h'"));
    CHECK(rows_between(text, text, {{"rss_kb"}}) == "x value 5KB");
}

TEST_CASE("a list in a record holds samples") {
    const SuiteResults suite =
        formats::read_results(R"([{"name": "a", "rss_kb": 7, "times_s": [3, 1, 2]}])", "file");
    CHECK(suite.benchmarks().at(0).columns.at(0).samples == std::vector{7.0});
    CHECK(suite.benchmarks().at(0).columns.at(1).samples == std::vector{3.0, 1.0, 2.0});
    CHECK(rows_of(R"([{"name": "a", "times_s": ["3", "1", "2"]}, {"name": "b", "times_s": [1, null]}])") ==
          "a value 2s; b value failed");
}

TEST_CASE("a given direction overrides a known one only if all rows have it") {
    const std::string text = "name,metric,value\nx,latency,1\nx,merit,2\n";
    CHECK(rows_between(text, text, {.better = Better::higher}) ==
          "x [metric=latency] value 1; x [metric=merit] value 2↑");
    CHECK(rows_between(text, text, {.better = Better::higher, .filter = Regex("latency")}) ==
          "x [metric=latency] value 1↑; x [metric=merit] value 2");
    const std::string both = "name,time,qps\nx,1,2\n";
    CHECK(rows_between(both, both, {.better = Better::lower}) == "x time 1; x qps 2↑");
}

TEST_CASE("a share is better high as a metric, and a benchmark of its name is not") {
    for (const std::string share :
         {"accuracy", "coverage", "cache_hit_rate", "byte hit ratio", "recall@10"}) {
        CAPTURE(share);
        CHECK(rows_of("name," + share + "\na,0.93\n") == "a value 0.93↑");
        CHECK(rows_of("metric,value\n" + share + ",0.93\n") == share + " value 0.93↑");
        CHECK(rows_of("name,value,unit\n" + share + ",93,%\n") == share + " value 93%↑");
        CHECK(rows_of("name,time\n" + share + ",3\n") == share + " value 3");
    }
    for (const std::string timed : {"coverage", "double precision", "accuracy_check", "test_accuracy"})
        CHECK(rows_of("name,value\n" + timed + ",3\n") == timed + " value 3");
    CHECK(rows_of("name,value\ntop1_accuracy,0.9\n") == "top1_accuracy value 0.9↑");
    CHECK(rows_of("name,Coverage overhead (%),Accuracy (RMSE)\na,3,4\n") ==
          "a Coverage overhead (%) 3%; a Accuracy (RMSE) 4RMSE");
    CHECK(rows_of("name,recall_time,coverage_ms\na,3,4\n") == "a recall_time 3; a coverage_ms 0.004s");
}

TEST_CASE("a sweep of fractions is a parameter, and their repeated measurements are not") {
    CHECK(rows_of("name,hit_rate,time\na,0,9\na,0.5,5\n") ==
          "a [hit_rate=0] value 9; a [hit_rate=0.5] value 5");
    CHECK(rows_of("name,qps,recall\na,913,0.9\na,721,0.99\n") ==
          "a [recall=0.9] value 913↑; a [recall=0.99] value 721↑");
    CHECK(rows_of("name,size_mb,time\na,0.5,1\na,2,4\n") == "a [size_mb=0.5] value 1; a [size_mb=2] value 4");
    CHECK(rows_of("name,rps,time\na,75,1\na,100,2\na,125,2\n") ==
          "a [rps=75] value 1; a [rps=100] value 2; a [rps=125] value 2");
    CHECK(rows_of("name,accuracy,time\na,0.91,9\na,0.92,9\n") == "a accuracy 0.915↑; a time 9");
    CHECK(rows_of("name,accuracy\na,0.5\na,0.9\n") == "a value 0.7↑");
}

TEST_CASE("a size is measured unless it is round") {
    CHECK(rows_of("name,size,time\na,143 kB,5\n") == "a size 143kB; a time 5");
    CHECK(rows_of("name,size,time\na,64 kB,5\n") == "a value 5");
    CHECK(rows_of("name,size,time\na,48,5\nb,49152,5\n") == "a size 48; a time 5; b size 49152; b time 5");
}

TEST_CASE("a list of names and values loses none of its further keys") {
    CHECK(
        rows_of(
            R"([{"name": "a", "threads": 1, "value": 4, "unit": "s"}, {"name": "a", "threads": 2, "value": 3, "unit": "s"}])") ==
        "a [threads=1] value 4s; a [threads=2] value 3s");
    CHECK(rows_of(R"([{"name": "a", "value": 4, "unit": "s", "status": "failed"}])") == "a wall failed");
    const std::string ranged =
        R"([{"name": "a", "value": 4, "unit": "pt", "range": "± 1", "extra": "9 ms", "better": "higher"}])";
    CHECK(rows_of(ranged) == "a value 4pt↑");
    CHECK(formats::read_results(ranged, "file", "custom").benchmarks().at(0).columns.at(0).stated_error ==
          Approx(0.25));
    const std::string described =
        R"([{"name": "a", "value": 4, "system": {"memory_mb": 9}, "limit_ms": 5, "peak_mb": 2}])";
    CHECK(rows_of("BenchmarkOther 1 1 ns/op\n" + described) == "a value 4; a peak_mb 2MB");
}

TEST_CASE("a heading's unit or direction, or an arrow, says more than a name") {
    const auto under = [](const std::string& heading, const std::string& name) {
        return rows_of("## " + heading + "\n\n| name | value |\n|-|-|\n| " + name + " | 2 |\n");
    };
    CHECK(under("Speed (ops/s)", "alloc") == "alloc value 2↑");
    CHECK(under("Times, lower is better", "throughput_test") == "throughput_test value 2");
    CHECK(under("Normal load (150 msg/s)", "get") == "get value 2");
    CHECK(under("Waits at 500 RPS", "get") == "get value 2");
    CHECK(under("Throughput test", "latency") == "latency value 2");
    CHECK(rows_of("name,points ↑,wait (ms) ↓\na,2,3\n") == "a points ↑ 2↑; a wait (ms) ↓ 0.003s");
}

TEST_CASE("headings match without what all of a side's have, or else their rows fail") {
    const auto report = [](const std::string& first, const std::string& second) {
        const std::string table = "\n\n| name | time |\n|-|-|\n| a | 2 |\n\n";
        return "## " + first + table + "## " + second + table;
    };
    const std::string old = report("Linux at 1a2b", "macOS at 1a2b");
    CHECK(rows_between(old, report("macOS at 3c4d", "Linux at 3c4d")) ==
          "a (Linux at 1a2b) value 2>2; a (macOS at 1a2b) value 2>2");
    CHECK_THAT(rows_between(old, report("Linux at 10:01", "macOS at 10:02")),
               has("a (Linux at 1a2b) value failed"));
}

TEST_CASE("a given direction turns no known one while a column lacks its own") {
    const std::string table = "name,quality,latency_ms\na,0.913,10\n";
    CHECK(rows_between(table, table, {.better = Better::higher}) == "a value 0.01s");
    CHECK(rows_between(table, table, {{"quality"}, Better::higher}) == "a quality 0.913↑");
}

TEST_CASE("a precision is a share, unless it is that of the arithmetic") {
    CHECK(rows_of("name,precision,f1\na,0.91,0.87\n") == "a precision 0.91↑; a f1 0.87↑");
    CHECK(rows_of("name,precision,time\na,16,3\n") == "a value 3");
}

TEST_CASE("a table that describes the machine holds no results") {
    const std::string results = "\n| name | time |\n|-|-|\n| a | 2 |\n";
    CHECK(rows_of("| Property | Value |\n|-|-|\n| OS | Ubuntu 22.04 |\n| Memory | 16 GB |\n" + results) ==
          "a value 2");
    CHECK(rows_of("| Item | Value |\n|-|-|\n| a | Segmentation fault |\n| b | 3 |\n") ==
          "a value failed; b value 3");
}

TEST_CASE("named percentiles, a direction in camel case and a rising share of errors all count") {
    CHECK(rows_of("db,lookup_p95,qps\na,348.42,36.09\n") == "a lookup_p95 348.42; a qps 36.09↑");
    CHECK(rows_of("name,value,biggerIsBetter\na,2,true\n") == "a value 2↑");
    CHECK(rows_between("name,time,Error %\na,10,0%\n", "name,time,Error %\na,9,40%\n", {{"time"}}) ==
          "a time 10>9; a Error % 0>40%");
}
