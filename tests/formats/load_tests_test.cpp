// What load generators and JMH's console give.
#include "tests/support/catch.hpp"
#include "tests/support/two_files.hpp"
#include "util/errors.hpp"

using namespace regress;

namespace {

struct Output {
    std::string harness;
    std::string text;
    std::string rows;
};

std::vector<Output> outputs() {
    const std::string vllm =
        "serving [request_rate=2] request_throughput 1.5req/s↑; serving [request_rate=2] output_throughput "
        "90tok/s↑; "
        "serving [request_rate=2] median_ttft_ms 0.06s; serving [request_rate=2] errors 10%";
    const std::string k6 =
        "http_req_duration med 0.00095s; http_req_duration p(95) 61s; http_req_failed errors 10%; http_reqs "
        "throughput 30req/s↑";
    const std::string jmeter =
        "list elapsed 0.02s; list errors 25%; list mean 0.02s; list p90 0.028s; list p95 0.029s; list p99 "
        "0.0298s; list throughput 125req/s↑; pay wall failed";
    return {
        {"vllm",
         R"({"model_id": "m", "num_prompts": 100, "request_rate": 2.0, "max_concurrency": null, "duration": 60, "completed": 90,)"
         R"( "request_throughput": 1.5, "request_goodput": null, "output_throughput": 90, "ttfts": [0.1], "median_ttft_ms": 60, "std_ttft_ms": 5})",
         vllm},
        {"vllm",
         "Traffic request rate: 2.0\nMaximum request concurrency: None\n==== Serving Benchmark Result ====\n"
         "Successful requests:  90\nFailed requests:  10\nBenchmark duration (s):  60.00\nRequest throughput "
         "(req/s):  1.50\n"
         "Output token throughput (tok/s):  90.00\nPeak output token throughput (tok/s):  99.00\n"
         "---Time to First Token---\nMedian TTFT (ms):  60.00\n" +
             std::string(50, '=') + "\n",
         vllm},
        {"k6",
         R"json({"root_group": {}, "metrics": {"http_req_duration": {"med": 0.95, "max": 7e4, "p(95)": 61000, "thresholds": {"med<1": false}},)json"
         R"( "http_req_blocked": {"med": 1}, "http_req_failed": {"passes": 1, "fails": 9, "value": 0.1},)"
         R"( "http_reqs": {"count": 10, "rate": 30}, "vus": {"value": 1, "min": 1, "max": 5}}})",
         k6},
        {"k6",
         R"json({"metadata": {"k6Version": "1.5.0"}, "config": {"duration": 2}, "results": {"metrics": [{"name": "http_req_duration", "contains": "time", "values": {"med": 0.95, "p(95)": 61000}},)json"
         R"( {"name": "http_req_failed", "values": {"matches": 1, "total": 10, "rate": 0.1}},)"
         R"( {"name": "http_reqs", "type": "counter", "values": {"count": 60}}]}})",
         k6},
        {"k6",
         "  ✓ http_req_duration....: med=950µs max=1m10s p(95)=1m1s\n    { expected_response:true }...: "
         "med=1ms\n"
         "    http_req_failed......: 10.00% ✓ 1  ✗ 9\n    http_reqs............: 10  30/s\n    "
         "vus..................: 1 min=1 max=5\n",
         k6},
        {"k6",
         "  █ THRESHOLDS\n\n    checks\n    ✓ 'rate>0' rate=75.00%\n    ✗ 'rate>0.9' rate=75.00%\n\n  █ "
         "TOTAL RESULTS\n\n"
         "    checks_succeeded...: 75.00% 3 out of 4\n    iteration_duration...: med=2s\n\n  █ SCENARIO: "
         "api\n\n    iteration_duration...: med=9s\n",
         "checks errors 25%; iteration_duration med 2s; checks thresholds wall failed"},
        {"k6",
         R"({"root_group": {}, "metrics": {"login": {"contains": "time", "values": {"med": 5}, "thresholds": {"med<1": {"ok": false}}}}})",
         "login med 0.005s; login thresholds wall failed"},
        {"k6", "  ✗ iteration_duration...: med=2s\n",
         "iteration_duration med 2s; iteration_duration thresholds wall failed"},
        {"wrk",
         "Running 10s test @ http://127.0.0.1:8123/items\n  2 threads and 8 connections\n  Thread Stats   "
         "Avg      Stdev     Max   +/- Stdev\n"
         "    Latency   950.00us  1.20ms   1.01s   89.64%\n    Req/Sec     1.05k     2.15    1.99k    "
         "97.17%\n  Latency Distribution\n"
         "     99%    1.90ms\n  990 requests in 10.10s, 4.39MB read\n  Socket errors: connect 0, read 10, "
         "write 0, timeout 5\n"
         "  Non-2xx or 3xx responses: 5\nRequests/sec:     98.02\nTransfer/sec:     14.56KB\n",
         "/items [connections=8, threads=2] throughput 98.02req/s↑; /items [connections=8, threads=2] "
         "latency 0.00095s; "
         "/items [connections=8, threads=2] p99 0.0019s; /items [connections=8, threads=2] errors 2%"},
        {"jmeter",
         "timeStamp,elapsed,label,threadName,success,Latency\n1,10,list,T 1-1,true,9\n2,20,list,T "
         "1-2,true,9\n3,30,list,T 1-3,true,9\n"
         "4,1,list,T 1-4,false,1\n5,1,pay,T 1-1,false,1\n",
         jmeter},
        {"jmeter",
         R"(<testResults version="1.2"><httpSample ts="1" t="10" s="true" lb="list"><httpSample t="4" s="true" lb="part"/></httpSample>)"
         R"(<sample t="20" s="true" lb="list"/><sample ts="3" t="30" s="true" lb="list"/><sample t="1" s="false" lb="list"/>)"
         R"(<sample t="1" s="false" lb="pay"/></testResults>)",
         jmeter},
        {"jmh",
         "# Benchmark: org.Sort.broken\n<failure>\n\n[info] Benchmark      (kind)   Mode  Cnt    Score   "
         "Error  Units\n"
         "[info] Sort.run     a few  thrpt   30  570,368 ± 3,019  ops/s\n[info] Sort.run:·gc.count     a few "
         " thrpt   30  ≈ 0  counts\n"
         "[info] Sort.once      N/A     ss         1,500           ms/op\n[info] Sort.tiny      N/A   avgt   "
         " 5  ≈ 10⁻⁶    s/op\n",
         "Sort.run [kind=a few] throughput 570.368ops/s↑; Sort.once wall 0.0015s; Sort.tiny wall failed; "
         "org.Sort.broken wall failed"},
    };
}

}  // namespace

TEST_CASE("each load generator's output gives its rates, its times and its share of errors") {
    for (const auto& [harness, text, rows] : outputs()) {
        CAPTURE(text);
        CHECK(formats::read_results(text, "file").harness == harness);
        CHECK(rows_of(text) == rows);
        std::string logged;
        for (const std::string& line : split(text, '\n')) logged += "2026-01-02T03:04:05.1Z " + line + "\r\n";
        CHECK(rows_of(logged) == rows);
    }
}

TEST_CASE("such output, cut anywhere, gives a result or a clear error") {
    for (const Output& output : outputs()) {
        for (std::size_t size = 0; size < output.text.size(); size += 3) {
            CAPTURE(output.text.substr(0, size));
            try {
                std::ignore = rows_of(output.text.substr(0, size));
            } catch (const FileError& error) {
                REQUIRE_THAT(error.what(), has("a:") && has("; "));
            }
        }
    }
}

TEST_CASE("vLLM's runs are told apart by their load, their model and what --metadata adds") {
    const auto run = [](const char* settings, int rate) {
        return fmt::format(R"({{"date": "{}", {}, "completed": 9, "request_throughput": {}}})"
                           "\n",
                           rate, settings, rate);
    };
    const ColumnChoice rate{{"request_throughput"}};
    CHECK(rows_between(run(R"("model_id": "fp16")", 1), run(R"("model_id": "fp8")", 2), rate) ==
          "serving request_throughput 1>2req/s↑");
    const std::string sweep =
        run(R"("gpus": "1", "request_rate": "inf")", 1) + run(R"("gpus": "2", "request_rate": "inf")", 2);
    CHECK(rows_between(sweep, sweep, rate) ==
          "serving [gpus=1] request_throughput 1req/s↑; serving [gpus=2] request_throughput 2req/s↑");
}

TEST_CASE("requests that vLLM lost show without a count of failed ones") {
    const auto run = [](int completed) {
        return fmt::format(
            "==== Serving Benchmark Result ====\nSuccessful requests:  {}\nRequest throughput (req/s):  "
            "1.50\n{}\n",
            completed, std::string(50, '='));
    };
    CHECK(rows_of(run(1000)) == "serving request_throughput 1.5req/s↑; serving completed 1000↑");
    CHECK_THAT(rows_between(run(1000), run(990)), has("serving completed failed"));
    CHECK_THAT(rows_between(run(990), run(1000)), has("serving completed 990>1000↑"));
}

TEST_CASE("k6's custom rates and counters of errors are judged, and so are dropped iterations") {
    const std::string common = "  iteration_duration...: med=2s\n  iterations...: 90  9/s\n";
    const std::string a = common + "  errorRate...: 1.00% 1 out of 100\n  login_ok...: 100.00% 5 out of 5\n";
    const std::string b = common +
                          "  errorRate...: 40.00% 40 out of 100\n  login_ok...: 80.00% 4 out of 5\n" +
                          "  dropped_iterations...: 10  1/s\n  db_timeouts...: 5  0.5/s\n";
    CHECK(rows_between(a, b) ==
          "iteration_duration med 2>2s; iterations throughput 9>9ops/s↑; iterations dropped 0>10%; "
          "iterations errors 0>5%; "
          "errorRate errors 1>40%; login_ok errors 0>20%");
    CHECK(rows_of(R"({"root_group": {}, "metrics": {"checks{page:error}": {"passes": 9, "fails": 1},)"
                  R"( "errors": {"passes": 2, "fails": 8}, "cached": {"passes": 2, "fails": 8}}})") ==
          "checks{page:error} errors 10%; errors errors 20%");
}

TEST_CASE("JMeter's rate comes from time stamps that are dates too") {
    const std::string titles = "timeStamp,elapsed,label,threadName,success\n";
    CHECK(rows_between(titles + "2026/01/02 03:04:05.250,10,a,T,true\n2026/01/02 03:04:06.000,250,a,T,true\n",
                       titles + "1000,10,a,T,true\n4750,250,a,T,true\n",
                       {{"throughput"}}) == "a throughput 2>0.5req/s↑");
    CHECK_THAT(rows_of(titles + "1700000000,10,a,T,true\n1700000001,1000,a,T,true\n"),
               has("throughput 1req/s"));
    CHECK_THAT(rows_of(titles + "noon,10,a,T,true\n"), has("a throughput failed"));
}

TEST_CASE("a load test that says it broke off has failed") {
    const Params last_words{{"wrk", "unable to connect to localhost:80 Connection refused"},
                            {"vllm", "ValueError: Initial test run failed - and so on"},
                            {"k6", "ERRO[0012] test aborted: no server"}};
    for (const auto& [harness, text, rows] : outputs()) {
        if (!last_words.contains(harness) || text.starts_with('{')) continue;
        CAPTURE(text);
        CHECK_THAT(rows_of(text + "\n" + last_words.at(harness) + "\n"),
                   has(rows + "; ") && Catch::EndsWith(" wall failed"));
    }
}

TEST_CASE("vLLM's rate of requests has more digits than it prints") {
    CHECK_THAT(
        rows_of("== Serving Benchmark Result ==\nSuccessful requests: 50\nBenchmark duration (s): 4000.00\n"
                "Request throughput (req/s): 0.01\n" +
                std::string(50, '=') + "\n"),
        has(" 0.0125req/s"));
}

TEST_CASE("a k6 script that broke off or threw is no pass") {
    const std::string run = "  iteration_duration...: med=2s\n  iterations...: 4  2/s\n";
    CHECK_THAT(rows_of(run + "default ✗ [  24% ] 2 VUs  0.2s/1s\n"), has("k6 wall failed"));
    CHECK_THAT(rows_of(run + "default ✓ [ 100% ] 2 VUs  1s\n"), !has("failed"));
    CHECK_THAT(rows_between(run, "level=error msg=\"Error: x\" source=stacktrace\n" + run),
               has("iterations errors 0>25%"));
    CHECK_THAT(rows_between(run + "  checks...: 100.00% 4 out of 4\n", run), has("checks errors failed"));
}

TEST_CASE("fewer successes in vLLM's older output show with any metric") {
    const auto run = [](int completed) {
        return fmt::format(
            "== Serving Benchmark Result ==\nSuccessful requests: {}\nRequest throughput (req/s): 2\n{}\n",
            completed, std::string(50, '='));
    };
    CHECK_THAT(rows_between(run(10), run(5), {{"request_throughput"}}), has("serving completed failed"));
}
