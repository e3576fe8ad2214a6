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
