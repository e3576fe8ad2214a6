#include "measure/extractor.hpp"

#include "measure/printed_unit.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "util/ranges.hpp"

using namespace regress;
using namespace regress::measure;
using namespace regress::stats;

namespace {

std::vector<std::string> numbers_of(Extractor& extractor) {
    return transformed(extractor.finish(), &Printed::number);
}

PrintedUnit::Reading reading_of(const std::string& pattern, std::string_view output, PrintedUnit& unit) {
    Extractor extractor(Regex(pattern, "--extract"));
    extractor.add(output);
    return unit.read(extractor.finish().at(0));
}

}  // namespace

TEST_CASE("the last match is found however the output is cut") {
    Random random(1);
    for (int trial = 0; trial < 40; ++trial) {
        // The match lands around the place where the window moves on.
        const std::size_t before = (7 + random.below(2)) * Extractor::longest_match - random.below(40);
        const std::string output = "took 1 ms\n" + std::string(before, 'x') + "took 12345 ms" +
                                   std::string(random.below(1'000'000), 'y');
        Extractor extractor(Regex("took ([0-9]+)", ""));
        for (std::size_t at = 0; at < output.size();) {
            const std::size_t size = 1 + random.below(30'000);
            extractor.add(std::string_view(output).substr(at, size));
            at += size;
        }
        REQUIRE(numbers_of(extractor) == std::vector<std::string>{"12345"});
    }
}

TEST_CASE("patterns match by line and empty matches do not count") {
    Extractor anchored(Regex("^([0-9]+)$", ""));
    anchored.add("1\n22\nx 3\n");
    CHECK(numbers_of(anchored) == std::vector<std::string>{"22"});
    Extractor optional(Regex("([0-9]*)", ""));
    optional.add("7 and more\n");
    CHECK(numbers_of(optional) == std::vector<std::string>{"7"});
    CHECK_THROWS_WITH(Regex("(", "--extract"), has("--extract: '('"));
}

TEST_CASE("a number is taken whole unless the pattern says so") {
    const auto found = [](const std::string& pattern, std::string_view output) {
        Extractor extractor(Regex(pattern, "--extract"));
        extractor.add(output);
        return extractor.finish().at(0).number;
    };
    CHECK(found("([0-9.]+) ms", "12,75 ms") == "12,75");
    CHECK(found("took ([0-9.]+)", "took 12,75 ms") == "12,75");
    CHECK(found("took ([0-9.]+)", "took 12, then") == "12");
    CHECK(found("^([0-9]+),", "12,75") == "12");
    CHECK(found(",([0-9]+)$", "12,75") == "75");
    CHECK(found("([0-9.]+) s", "took 9.5e-05 s") == "9.5e-05");
    CHECK(found("took ([0-9.]+)", "took 1.9E+06") == "1.9E+06");
    CHECK(found("([0-9]+) ms", "took 12.5 ms") == "12.5");
    CHECK(found("took ([0-9]+)", "took 12.5 ms") == "12.5");
    CHECK(found("([0-9]+)", "gain=-5") == "-5");
    CHECK(found("([0-9]+) s", "took .5 s") == ".5");
    CHECK(found("([0-9]+)", "run-5") == "5");
    CHECK(found("([0-9]+)", "done...5") == "5");
    CHECK(found("took ([0-9]+)", "took 12. Next") == "12");
    CHECK(found("([0-9]+)", "12elements") == "12");
}

TEST_CASE("thousands marks and a unit that scales give the number that is meant") {
    const auto [pattern, output, name, value] =
        GENERATE(table<std::string, std::string, std::string, double>({
            {"([0-9,]+) ops", "a x 1,431,759 ops/sec", "ops/s", 1431759},
            {"([0-9,]+) ops", "a x 431,759 ops/sec ±0.74%", "ops/s", 431759},
            {"took ([0-9,.]+)", "took 1,234.5", "", 1234.5},
            {"([0-9']+) rows", "12'000 rows", "", 12000},
            {"Latency +([0-9.]+)", "Latency 950.00us 1.2ms", "us", 950e-6},
            {"Latency +([0-9.]+)", "Latency 1.90ms 1.2ms", "us", 1.9e-3},
            {"Latency +([0-9.]+[mu]?s)", "Latency 1.90ms", "", 1.9e-3},
            {"took ([0-9.]+)", "took 15 µs.", "ms", 15e-6},
            {"real\\s+(\\S+)", "real\t1m30.5s", "s", 90.5},
            {"took ([0-9.]+)", "took 1.5 min\n", "s", 90},
            {"avg ([0-9.]+)", "avg 12 min 3 max 20", "s", 12},
            {"Req/Sec +([0-9.]+)", "Req/Sec 1.05k 3.1", "req/s", 1050},
            {"peak ([0-9.]+)", "peak 1.5 GB", "MB", 1500},
            {"peak ([0-9.]+)", "peak 512M", "MB", 512},
            {"at ([0-9.]+)", "at 1.2 GB/s", "MB/s", 1200},
            {"took ([0-9]+)", "took 100 ms", "", 100},
            {"([0-9.]+) ?(?:it/s|s/it)", "2.00s/it]", "it/s", 0.5},
            {"took ([0-9.]+)", "took 1.5 minutes", "s", 90},
            {"took ([0-9.]+)", "took 1.2 secs", "ms", 1.2},
            {"took ([0-9.]+)", "took 1.2 (s)", "ms", 1.2},
            {"([0-9.]+)s", "real 1m10.5s", "s", 70.5},
            {"took ([0-9.]+)", "took 2 min 5 s", "ms", 125},
            {"([0-9.]+)elapsed", "0.1user 1:10.50elapsed", "s", 70.5},
            {"took (\\S+)", "took 1:00:05", "s", 3605},
            {"([0-9.]+)$", "3:25.5", "", 25.5},
            {"took ([0-9.]+)", "took \x1b[1m1.2\x1b[0m s", "ms", 1.2},
            {"1m([0-9.]+)", "took \x1b[1m1.2\x1b[0m s", "ms", 1.2},
            {"took ([0-9]+)", "took 100 steps", "ms", 0.1},
        }));
    CAPTURE(pattern, output);
    PrintedUnit unit(name);
    const PrintedUnit::Reading reading = reading_of(pattern, output, unit);
    CHECK(reading.problem.empty());
    CHECK(reading.value == Approx(value));
}

TEST_CASE("a printed number that could be two is refused") {
    PrintedUnit none("");
    CHECK_THAT(reading_of("([0-9,]+) ms", "1,234 ms", none).problem, has("LC_ALL=C"));
    CHECK_THAT(reading_of("([0-9]+)$", "100,200,300", none).problem, has("beside the group"));
    CHECK(reading_of("took ([0-9.]+)", "took 950us", none).value == 950);
    CHECK_THAT(reading_of("took ([0-9.]+)", "took 1.9ms", none).problem,
               has("from 'us' to 'ms'; give --unit"));
    PrintedUnit time("ms");
    CHECK_THAT(reading_of("peak (.*)", "peak 3 MB", time).problem, has("cannot be given in ms"));
}

TEST_CASE("a change of unit that cannot be converted is refused") {
    const auto [first, second, name] = GENERATE(table<std::string, std::string, std::string>({
        {"1.5it/s", "2.0s/it", ""},
        {"50 seconds", "1.5 minutes", ""},
        {"950 ms", "1.2 secs", ""},
        {"950ms", "1m10.5s", ""},
        {"950\x1b[0m ms", "1.2\x1b[0m s", ""},
        {"950 ms", "2 jiffies", "ms"},
        {"950 ms", "500 qps", "ms"},
    }));
    CAPTURE(first, second);
    PrintedUnit unit(name);
    CHECK(reading_of("at ([0-9.]+)", "at " + first, unit).problem.empty());
    CHECK_FALSE(reading_of("at ([0-9.]+)", "at " + second, unit).problem.empty());
}

TEST_CASE("a plural is no other unit, and nor is a word after a space in the group") {
    PrintedUnit steps("");
    for (const char* output : {"1 step", "2 steps"})
        CHECK(reading_of("([0-9]+)", output, steps).problem.empty());
    PrintedUnit none("");
    for (const char* output : {"7 alice", "7 bob"}) CHECK(reading_of("([0-9]+ )", output, none).value == 7);
}
