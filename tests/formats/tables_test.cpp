#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/read_results.hpp"
#include "results/direction.hpp"
#include "results/matching.hpp"
#include "stats/random.hpp"
#include "stats/summary.hpp"
#include "tests/support/catch.hpp"
#include "util/strings.hpp"

using namespace regress;

namespace {

// "title=median unit×samples; …" of what would be judged.
std::string rows_in(const std::string& text, const std::vector<std::string>& metrics = {}) {
    const SuiteResults suite = formats::read_results(text, "file");
    require_metrics({metrics}, {&suite});
    std::vector<std::string> rows;
    for (const Pairing& pairing : pair_up(suite, suite, {metrics})) {
        const Row& row = pairing.row;
        rows.push_back(row.a ? fmt::format("{}={:.6g}{}×{}", title_of(row.id), stats::median(row.a->samples),
                                           row.metric.unit, row.a->size())
                             : title_of(row.id) + " failed");
    }
    return join(rows, "; ");
}

double stated_error_in(const std::string& text) {
    return formats::read_results(text, "file").benchmarks().at(0).columns.at(0).stated_error;
}

}  // namespace

TEST_CASE("a table's columns get their roles") {
    const auto [text, rows] = GENERATE(table<std::string, std::string>({
        {"benchmark,threads,elapsed_ms\nsort,4,100\nsort,4,102\n", "sort=0.101s×2"},
        {"name,width,cost\na,1,5\na,2,7\n", "a [width=1]=5×1; a [width=2]=7×1"},
        {"name,run,time (s),size,dtype\na,1,5,10,f16\na,2,7,10,f16\na,1,9,10,f32\n",
         "a [dtype=f16]=6s×2; a [dtype=f32]=9s×1"},
        {"name,min,mean,max,date\na,1,2,3,2025-01-01\na,1,4,5,2025-01-02\n", "a=3×2"},
        {"\" Benchmark \",\" Mode \",Score,Unit\na,avgt,2,s/op\nTotal,,2,\n", "a=2s×1"},
        {"name,value,unit\na,2,-\n", "a=2-×1"},
        {"name,size\napp,4096\n", "app=4096×1"},
        {"size,algorithm,time_ms\n10,quick,1\n20,quick,3\n",
         "quick [size=10]=0.001s×1; quick [size=20]=0.003s×1"},
        {",time (ms),std\nsort,2,0.1\n", "sort=0.002s×1"},
        {"run,time\n1,5\n2,7\n", "time=6×2"},
        {"ALGORITHM,TIME_MS\n\"quick\nsort\",5\n", "quick\nsort=0.005s×1"},
        {"Benchmark,Mode,Threads,Score,Unit\na,avgt,1.0,2,s/op\n", "a=2s×1"},
        {"Model Type;N Prompt;N Gen;Avg Ts\n;-;-;t/s\ntoy;8,0;0,0;5 198,5\nTotal;8;0;5 198,5\n",
         "toy pp8=5198.5tokens/s×1"},
        {"query,duration_ms\n1,50\n2,70\n", "duration_ms [query=1]=0.05s×1; duration_ms [query=2]=0.07s×1"},
        {"name;time;memory\nUnit;[ms];[MB]\nsort;1,5;20\n", "sort=0.0015s×1; sort=20MB×1"},
        {"algorithm,time\n,us\nsort,3\n", "sort=3e-06s×1"},
        {"Compiling, please wait\nTook 3 s, 4 warnings\n", ""},
        {"group,function,value,sample_measured_value,unit,iteration_count\nsum,,10,1000,ns,100\nsum,,10,6000,"
         "ns,200\n",
         "sum [value=10]=2e-08s×2"},
        {"date\tname\tvalue\n2025-01-01T10:00:00Z\ta\t1\n2025-01-02T10:00:00Z\ta\t3\n", "a=2×2"},
        {"Benchmark;Mode;Threads;Samples;Score;Score Error (99.9%);Unit;Param: size\n"
         "S.run;avgt;1;5;1,5;0,01;us/op;10\nS.run;avgt;4;5;2,5;NaN;us/op;\n",
         "S.run [size=10]=1.5e-06s×1; S.run [threads=4]=2.5e-06s×1"},
        {"Benchmarking Framework,Case Name,tag,run_backward,Execution "
         "Time\nPyTorch,mul,short,False,3\nPyTorch,mul,short,True,5\n",
         "mul (False)=3e-06s×1; mul (True)=5e-06s×1"},
        {"dev,name,batch_size,speedup,abs_latency\ncpu,net,2,2.0,50\ncpu,crash,2,0,0\ncpu,oom,0,0.0\n",
         "net [batch_size=2]=0.05s×1; crash [batch_size=2] failed; oom [batch_size=0] failed"},
        {"\"title\";\"name\";\"unit\";\"batch\";\"elapsed\";\"error "
         "%\"\n\"t\";\"walk\";\"B\";10;2.5e-08;0.01\n",
         "walk=2.5e-09s×1"},
        {"command,mean,stddev,median,user,system,min,max,parameter_n\nsleep,3,1,2,0,0,1,9,5\n",
         "sleep [n=5]=2s×1"},
        {"model_type,n_threads,n_prompt,n_gen,test_time,avg_ts,stddev_ts\ntoy,1,8,4,x,40,1\ntoy,2,8,4,y,70,"
         "1\n",
         "toy pp8+tg4 [n_threads=1]=40tokens/s×1; toy pp8+tg4 [n_threads=2]=70tokens/s×1"},
    }));
    CHECK(rows_in(text) == rows);
}

TEST_CASE("further metrics in a known layout belong to their benchmark") {
    const std::string jmh =
        "Benchmark,Mode,Score,Unit,Param: n\nS.run,avgt,2,s/op,1\nS.run:·gc.alloc.rate.norm,avgt,48,B/op,1\n";
    CHECK(rows_in(jmh) == "S.run [n=1]=2s×1");
    CHECK(rows_in(jmh, {"gc.alloc.rate.norm"}) == "S.run [n=1]=48B/op×1");

    const std::string hyperfine =
        "command,time_wall_clock_unit,time_wall_clock_stddev,time_wall_clock_median,"
        "instructions_unit,instructions_stddev,instructions_median\nsort,ms,1,8,B,0,1.5\n";
    CHECK(rows_in(hyperfine) == "sort=0.008s×1");
    CHECK(rows_in(hyperfine, {"instructions"}) == "sort=1.5e+09×1");
}

TEST_CASE("parameters match by value, unless that joins the rows of one side") {
    const auto matched = [](const std::string& a, const std::string& b) {
        const SuiteResults before = formats::read_results("name;size;time\n" + a, "a");
        const SuiteResults after = formats::read_results("name;size;time\n" + b, "b");
        return std::ranges::count_if(pair_up(before, after, {}),
                                     [](const Pairing& each) { return each.row.a && each.row.b; });
    };
    CHECK(matched("a;10;1\na;1000;2\na;0.5;3\n", "a;10.0;1\na;1,000;2\na;0,50;3\n") == 3);
    CHECK(matched("a;True;1\na;False;2\n", "a;TRUE;1\na;FALSE;2\n") == 2);
    CHECK(matched("a;3.1;1\na;3.9;2\n", "a;3.10;1\na;3.1;2\n") == 1);
}

TEST_CASE("the order of a table's columns does not change what is judged") {
    std::vector<std::array<std::string, 3>> columns{{"Name", "a", "a"},
                                                    {"Threads", "1", "2"},
                                                    {"elapsed_ms", "5", "7"},
                                                    {"stddev", "1", "2"},
                                                    {"Run", "1", "2"}};
    stats::Random random(1);
    for (int trial = 0; trial < 50; ++trial) {
        std::swap(columns[random.below(columns.size())], columns[random.below(columns.size())]);
        std::string text;
        for (std::size_t line = 0; line < 3; ++line) {
            for (const auto& column : columns)
                text += column.at(line) + (&column == &columns.back() ? "\n" : ",");
        }
        CAPTURE(text);
        CHECK(rows_in(text) == "a [Threads=1]=0.005s×1; a [Threads=2]=0.007s×1");
    }
}

TEST_CASE("a table without a known direction needs --metric, and one with a single measurement names it") {
    const std::string text = "name,quick,merge\na,1,2\nb,3,4\n";
    CHECK_THROWS_WITH(rows_in(text), has("file:1:") && has("columns 'quick', 'merge'") && has("--metric"));
    CHECK_THROWS_WITH(rows_in("name,hits\na,1\n"), has("--metric"));
    CHECK(rows_in(text, {"merge"}) == "a=2×1; b=4×1");

    const SuiteResults suite = formats::read_results("name,time,width\na,1,10\na,5,20\n", "file");
    CHECK(pair_up(suite, suite, {}).at(0).notes.at(0).text() == "The column 'time' was judged.");
    CHECK_THAT(suite.notes.texts().at(0), has("Rows that differ in 'width' were taken as samples"));
}

TEST_CASE("a rate is better high, and an unknown direction is marked as assumed") {
    for (const char* rate : {"GFLOPS", "TFLOPs", "ops/s", "qps", "speedup", "bytes_per_second", "tokens/sec",
                             "Mb/s", "ItemsPerSecond", "memory bandwidth", "ops"}) {
        CAPTURE(rate);
        CHECK((direction_of({rate}).better == Better::higher && !direction_of({rate}).is_assumed));
    }
    for (const char* cost :
         {"ns/op", "B/op", "allocs/op", "MiB", "elapsed_ms", "ms/token", "cache misses", "ns/flop"}) {
        CAPTURE(cost);
        CHECK((direction_of({cost}).better == Better::lower && !direction_of({cost}).is_assumed));
    }
    for (const char* unknown : {"", "hits", "helpers", "props", "score"})
        CHECK(direction_of({unknown}).is_assumed);
    CHECK((direction_of({"errors/s"}).better == Better::lower && direction_of({"errors/s"}).is_assumed));
    CHECK(direction_of({"MB/sec", "gc.alloc.rate"}).is_assumed);
    for (const char* other :
         {"p99 @ 500 req/s", "time at 1000 RPS", "get 20k qps", "wait (60 fps)", "double precision"})
        CHECK(direction_of({other}).better == Better::lower);
    for (const char* scaled : {"1/s", "10^12 ops/s", "Throughput (1000 req/s)", "batch 32 tok/s"})
        CHECK(direction_of({scaled}).better == Better::higher);
    CHECK(direction_of({"ms", "throughput"}).better == Better::lower);
}

TEST_CASE("the uncertainty that a harness states is kept") {
    CHECK(stated_error_in("a time: [980.4 us 1.0 ms 1.0196 ms]\n") == Approx(0.01));
    CHECK(stated_error_in("Benchmark;Mode;Score;Score Error (99,9%);Unit\na;avgt;100,0;3,29;ns/op\n") ==
          Approx(0.01));
    CHECK(stated_error_in("test a ... bench: 1,000 ns/iter (+/- 392)\n") == Approx(0.1));
    CHECK(stated_error_in(R"([{"name": "a", "unit": "ms", "value": 50, "range": "± 5"}])") == Approx(0.1));
    CHECK(stated_error_in(R"([{"name": "a", "unit": "ms", "value": 50, "range": "+/- 2%"}])") ==
          Approx(0.02));
    CHECK(stated_error_in("Benchmark,Mode,Score,Score Error (99.9%),Unit\na,avgt,100,3.29,ns/op\n") ==
          Approx(0.01));
    CHECK(
        stated_error_in("Benchmark Time CPU Iterations\nB_mean 100 ns 9 ns 2\nB_stddev 14.142 ns 1 ns 2\n") ==
        Approx(0.1).epsilon(1e-4));
}

TEST_CASE("llama-bench's formats name a test's settings alike") {
    const std::string rows = "toy tg4 [flash_attn=0]=40tokens/s×1; toy tg4 [flash_attn=1]=70tokens/s×1";
    CHECK(rows_in("| model | fa | test | t/s |\n| --- | --- | --- | --- |\n| toy | 0 | tg4 | 40 ± 1 |\n| toy "
                  "| 1 | tg4 | 70 ± 1 |\n") == rows);
    CHECK(rows_in(R"([{"model_type": "toy", "flash_attn": false, "n_gen": 4, "avg_ts": 40},)"
                  R"({"model_type": "toy", "flash_attn": true, "n_gen": 4, "avg_ts": 70}])") == rows);
}

TEST_CASE("hyperfine's running peak of memory is given only to the command that raised it") {
    const auto file = [](const char* second) {
        return fmt::format(R"({{"results": [{{"command": "a", "mean": 1, "memory_usage_byte": [90, 100]}},)"
                           R"({{"command": "b", "mean": 1, "memory_usage_byte": [{}]}}]}})",
                           second);
    };
    CHECK(rows_in(file("100, 100"), {"rss"}) == "a=100B×1; b failed");
    CHECK(rows_in(file("100, 300"), {"rss"}) == "a=100B×1; b=300B×1");
    CHECK(rows_in(file("10, 30"), {"rss"}) == "a=95B×2; b=20B×2");
}
