#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "formats/read_results.hpp"
#include "stats/random.hpp"
#include "stats/summary.hpp"
#include "tests/support/catch.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"

using namespace regress;
using namespace regress::formats;
using namespace regress::stats;

namespace {

// Each holds one benchmark of 1.5 ms and one of 20 ns, and is named after its harness.
std::map<std::string, std::string> fixtures() {
    std::map<std::string, std::string> files;
    for (const std::filesystem::path& file :
         std::filesystem::directory_iterator(REGRESS_SOURCE "/tests/fixtures/results"))
        files[file.filename()] = read_file(file);
    return files;
}

// "name=median …" of the main columns.
std::string digest_of(const std::string& text) {
    const SuiteResults suite = read_results(text, "file");
    std::vector<std::string> parts;
    for (const Reported& benchmark : suite.benchmarks()) {
        if (!benchmark.error.empty()) {
            parts.push_back(benchmark.identity.name + " failed");
        } else if (!benchmark.columns.empty() && !benchmark.columns.front().samples.empty()) {
            parts.push_back(
                fmt::format("{}={:.6g}", benchmark.identity.name, median(benchmark.columns.front().samples)));
        }
    }
    return join(parts, " ");
}

double column_of(const std::string& file, const std::string& metric) {
    const SuiteResults suite = read_results(fixtures().at(file), file);
    const Column* column = suite.benchmarks().front().find(metric);
    return column != nullptr ? median(column->samples) : -1;
}

std::string each_line(const std::string& text, const std::string& before, const std::string& after) {
    std::string result;
    for (const std::string& line : split(trim(text), '\n')) result.append(before).append(line).append(after);
    return result;
}

// What is not ASCII becomes dots.
std::string as_utf16(const std::string& text) {
    std::string bytes = "\xFF\xFE";
    for (const char letter : text) bytes += {static_cast<unsigned char>(letter) < 0x80 ? letter : '.', '\0'};
    return bytes;
}

}  // namespace

TEST_CASE("each format is known by its content and gives its central values") {
    for (const auto& [name, text] : fixtures()) {
        CAPTURE(name);
        CHECK(read_results(text, name).harness == name.substr(0, name.find_first_of(".-")));
        const std::string digest = digest_of(text);
        CAPTURE(digest);
        CHECK_THAT(digest, has("=0.0015 ") && !has("failed") && !has("absent") && !has("neither"));
        CHECK(digest.ends_with("=2e-08"));
        CHECK(read_results(text, name, name.starts_with("jmh") ? "go" : "jmh").benchmarks().empty());
    }
}

TEST_CASE("other columns are there by name") {
    CHECK(column_of("gbench.json", "cpu") == Approx(0.001));
    CHECK(column_of("gbench.txt", "bytes_per_second") == 1.5 * 1024 * 1024 * 1024);
    CHECK(column_of("gbench.txt", "hits") == 2000);
    CHECK(column_of("gbench.csv", "hits") == 2000);
    CHECK(column_of("go.txt", "allocs/op") == 3);
    CHECK(column_of("cargo.txt", "throughput") == 12);
    CHECK(column_of("criterion.txt", "throughput") == 1.2);
    CHECK(column_of("nvbench.json", "cpu") == 0.002);
    CHECK(column_of("hyperfine.json", "cpu") == Approx(0.0012));
    CHECK(column_of("divan.txt", "throughput") == 66.6);
    CHECK(column_of("hyperfine-2.json", "rss") == 2e6);
    CHECK(column_of("bencher-1.json", "latency p99") == Approx(0.002));
    CHECK(column_of("vitest-5.json", "median") == Approx(0.0014));
    CHECK(column_of("benchmarkdotnet.json", "B/op") == 48);
    CHECK(column_of("pytorch-dashboard.json", "peak memory") == 4);
}

TEST_CASE("a file as people have it gives the clean file's result") {
    for (const auto& [name, text] : fixtures()) {
        CAPTURE(name);
        const std::string clean = digest_of(text);
        CHECK(digest_of("\xEF\xBB\xBF" + each_line(text, "", "\r\n")) == clean);
        const bool is_drawn = name == "divan.txt" || name.ends_with(".md");
        if (!is_drawn) CHECK(digest_of(as_utf16(text)) == clean);

        CHECK(digest_of(each_line(text, "\x1b[0;32m", "\x1b[m\n")) == clean);
        for (const char* stamp : {"2026-01-02T03:04:05.1234567Z ", "[03:04:05] ",
                                  "bench\tRun it\t2026-01-02T03:04:05.1Z ", "#12 3.456 "})
            CHECK(digest_of(each_line(text, stamp, "\n")) == clean);
        if (name == "csv.csv") continue;
        CHECK(digest_of("[ 50%] Building CXX object {a.o}\n{\"level\": \"info\"}\n\n" + text +
                        "\nDone in 3 s\n") == clean);
        if (is_drawn || name.ends_with(".csv") || name.ends_with(".jsonl")) continue;
        CHECK(digest_of(each_line(text, "", " ")) == clean);
    }
}

TEST_CASE("a file cut anywhere is refused by its line, or gives nothing false") {
    for (const auto& [name, text] : fixtures()) {
        // A number in a plain table shows no sign of having been longer.
        if (name == "csv.csv") continue;
        const std::string clean = digest_of(text) + " ";
        for (std::size_t size = 0; size < text.size(); ++size) {
            const std::string cut = text.substr(0, size);
            CAPTURE(name, cut);
            try {
                for (const std::string& word : split(digest_of(cut), ' ')) {
                    const std::string value = word.substr(std::min(word.rfind('='), word.size()));
                    const bool is_a_repetition =
                        value == "=0.0014" || value == "=0.0016" || value == "=0.009";
                    REQUIRE((is_a_repetition || clean.find(value + " ") != std::string::npos));
                }
            } catch (const FileError& error) {
                REQUIRE(std::string(error.what()).starts_with("file:"));
            }
        }
    }
}

TEST_CASE("damage at random never ends in anything but a result or a clear error") {
    Random random(1);
    for (const auto& [name, text] : fixtures()) {
        for (int trial = 0; trial < 100; ++trial) {
            std::string damaged = text;
            damaged.replace(random.below(text.size()), random.below(9),
                            text.substr(random.below(text.size()), random.below(9)));
            CAPTURE(damaged);
            try {
                std::ignore = digest_of(damaged);
            } catch (const FileError& error) {
                REQUIRE_THAT(error.what(), (has("file:") || has("file, its output:")) && has("; "));
            }
        }
    }
}

TEST_CASE("awkward files give the right values") {
    const auto [text, digest] = GENERATE(table<std::string, std::string>({
        {"Results of Tuesday\n\nname;value;unit\na;1,5;ms\nb;1.234,5;us\n", "a=0.0015 b=0.0012345"},
        {"a x 2 ops/sec ±1.0% (5 runs sampled)\nb: \nc x 1,000 ops/sec ±1.0% (5 runs sampled)\n",
         "a=0.5 c=0.001"},
        {R"({"name": "p:a", "result": "TIMEOUT", "duration": 30, "returncode": -15})", "p:a failed"},
        {"sep=;\nBenchmark;Time (ms)\na;0,125\n;\n", "a=0.000125"},
        {"a\t1,234.5\nb\t7\n", "a=1234.5 b=7"},
        {"a,\"1,234,567\"\nb,\"1,234\"\n", "a=1.23457e+06 b=1234"},
        {"unit,name,value\nms,a,2\n,b,3 us\n,skipped,\n", "a=0.002 b=3e-06"},
        {"BenchmarkA-8 \tsome noise\nmore\n  100\t 5 ns/op\nBenchmarkB-8 \t--- FAIL: BenchmarkB\n",
         "BenchmarkA-8=5e-09 BenchmarkB-8 failed"},
        {"CPU Time;Name;Real Time;Time Unit;Seen\n1;a;1,5;ms;yes\n", "a=0.0015"},
        {",name,value\n,a,1\n", "a=1"},
        {"```csv\nname,value\na,1\n```\n", "a=1"},
        {"Benchmark 1: ./old\nBenchmarkA 1 5 ns/op\n", "BenchmarkA=5e-09"},
        {"Benchmark Time CPU Iterations\nBM_a ERROR OCCURRED: 'no'\nBM_b SKIPPED: 'no'\nBM_long/name\n  "
         "1,234 ns 5 ns 9\n",
         "BM_a failed BM_long/name=1.234e-06"},
        {"Benchmark Time CPU Iterations\nBM_mean 3 ns 3 ns 9\nBM_a_mean 9 ns 9 ns 2\nBM_a_median 4 ns 4 ns "
         "2\nBM_a_stddev 1 ns 1 ns 2\n",
         "BM_mean=3e-09 BM_a=4e-09"},
        {R"([{"name": "f/0xdeadbeef", "value": 1}, {"name": "<f at 0x7f0b22b7e7a0>", "value": 2}, {"name": "<f at 0x7f0b22b7e7b0>", "value": 3}])",
         "f/0xdeadbeef=1 <f at 0x…>=2 <f at 0x…> #2=3"},
        {R"([{"name": "NaN, or inf ", "value": 1}, {"name": "b", "value": NaN}])", "NaN, or inf =1"},
        {R"({"results": [{"command": "crash", "times": [0.001], "exit_codes": [1]}]})", "crash failed"},
        {"BenchmarkA\n3 shards ready\nBenchmarkA-2 \t7 more\n 20\t 5 ns/op\n", "BenchmarkA-2=5e-09"},
        {"name,iterations,real_time,cpu_time,time_unit,error_occurred,error_message,\"hits\"\n\"a\",9,5,5,ns,"
         ",,3\n"
         "\"b\",,,,,false,\"no AVX\"\n\"c\",,,,,true,\"broke\"\n",
         "a=5e-09 c failed"},
        {"benchmark name samples iterations estimated\n" + std::string(50, '-') +
             "\nsort a vector of  100  300  9 ms\n100 short  300 ns  290 ns  310 ns\nstrings  20 ns  10 ns  "
             "30 ns\n",
         "sort a vector of 100 short strings=3e-07"},
        {R"({"benchmarks": [{"name": "f", "states": [{"name": "N=1", "is_skipped": true, "skip_reason": "Unexpected error: x"},)"
         R"({"name": "N=2", "is_skipped": true, "skip_reason": "too large"}]}]})",
         "f N=1 failed"},
        {R"({"commit_hash": "a", "results": {"time_f": {"params": [["1", "2"], ["x"]], "result": [3, null]}}})",
         "time_f(1, x)=3 time_f(2, x) failed"},
        {R"({"Benchmarks": [{"Namespace": null, "Type": "T", "Method": "M", "Parameters": "N=1", "Statistics": {"Median": 5}}]})",
         "T.M(N=1)=5e-09"},
        {R"({"a": {"Build Time": {"value": 5}}, "b": {"Latency": {"value": 5}}})", "a=5 b=5e-09"},
        {R"({"primary_metric": "cpu_cycles", "results": [{"command": "a", "measurements": [)"
         R"({"time_wall_clock": {"value": 1, "unit": "second"}, "cpu_cycles": {"value": 7}}]}]})",
         "a=7"},
        {"test a ... Criterion.rs ERROR: cannot open\nbench: 5 ns/iter (+/- 1)\ntest b ... noise\nok\n"
         "test c ... bench: 7 ns/iter (+/- 1)\n",
         "a=5e-09 c=7e-09"},
        {"long name\nCriterion.rs ERROR: cannot open\n  time: [1 ns 2 ns 3 ns]\n", "long name=2e-09"},
        {"b fastest │ slowest │ median\n╰─ sort  1.1 m │ 1.6 m │ 1.5 m │ 1.4 m │ 3 │ 3\n", "sort=90"},
        {"make: Nothing to be done.\nTook 3 s, 4 warnings\n", ""},
    }));
    CHECK(digest_of(text) == digest);
}

TEST_CASE("a crash is a failure, and not a benchmark that was left out") {
    const auto [text, digest] = GENERATE(table<std::string, std::string>({
        {"BenchmarkA-2 1 5 ns/op\nBenchmarkB-2 \tpanic: nil map\nexit status 2\nFAIL\tex/p\t0.017s\n",
         "BenchmarkA-2=5e-09 BenchmarkB-2 failed"},
        {"FAIL\tex/q [build failed]\nBenchmarkA-2 1 5 ns/op\nok\tex/p\t1.0s\n",
         "ex/q failed BenchmarkA-2=5e-09"},
        {"--- FAIL: BenchmarkB\nFAIL\tex/p\t0.017s\n", "BenchmarkB failed"},
        {"a time: [1 ns 2 ns 3 ns]\nBenchmarking b: Warming up for 3 s\n\nthread 'main' (7) panicked at "
         "b.rs\n",
         "a=2e-09 b failed"},
        {"test a ... bench: 2 ns/iter (+/- 1)\nerror: bench failed\n", "a=2e-09 cargo bench failed"},
        {"b fastest │ slowest │ median\n╰─ sort  \nthread 'main' panicked at b.rs\n", "sort failed"},
        {R"({"testResults": [{"assertionResults": [{"fullName": "throws", "status": "failed", "benchmarks": []}]},)"
         R"({"name": "broken.js", "status": "failed", "assertionResults": []}]})",
         "throws failed broken.js failed"},
    }));
    CHECK(digest_of(text) == digest);
}

TEST_CASE("what is ambiguous, damaged or too deep is refused with its line") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"name;value\na;7\nb;1,234\n", "file:3: '1,234' could hold a decimal mark or a thousands separator"},
        {"name;value\na;1.5\nb;1,5\n", "file:3: '1,5' has another decimal mark"},
        {"name,value,unit\na,1,5,ms\n", "file:2: this row has a cell too many"},
        {"name,size,time\na,1,5\n,2,7\n", "file:3: this row has no benchmark's name"},
        {"name,time\na,00:01:05\n", "file:2: no column holds numbers, and this row ends in '00:01:05'"},
        {"name,value\na,1.2.3\n", "file:2: '1.2.3' is not a number"},
        {"parse x 2,310,220 ops/sec\n", "file:1: the comma in 'parse x 2,310' seems to lie within a number"},
        {"took 1,234 ms\ntook 1,5 s\n", "seems to lie within a number"},
        {"name,value\n\"a,1\n", "file:2: a quote is not closed"},
        {"BenchmarkA 1 5 ns/op\nBenchmarkB 1 17", "file:2: 'BenchmarkB 1 17' is cut short"},
        {"log\n{\n\"benchmarks\": [\n{\"name\": ", "file:4: not valid JSON"},
        {"[{\"name\": \"a\",\n\"value\": \"quick\"}]", "file:2: [0].value is \"quick\", not a number"},
        {"<Catch>\n<TestCase>\n</Catch>", "file:3: not valid XML"},
        {std::string(100'000, '['), "nested too deeply"},
        {"\xFF\xFEx", "not valid UTF-16"},
    }));
    CHECK_THROWS_WITH(read_results(text, "file"), has(message));
}
