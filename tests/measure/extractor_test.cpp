#include "measure/extractor.hpp"

#include "stats/random.hpp"
#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::measure;
using namespace regress::stats;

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
        REQUIRE(extractor.finish() == std::vector<std::string>{"12345"});
    }
}

TEST_CASE("patterns match by line and empty matches do not count") {
    Extractor anchored(Regex("^([0-9]+)$", ""));
    anchored.add("1\n22\nx 3\n");
    CHECK(anchored.finish() == std::vector<std::string>{"22"});
    Extractor optional(Regex("([0-9]*)", ""));
    optional.add("7 and more\n");
    CHECK(optional.finish() == std::vector<std::string>{"7"});
    CHECK_THROWS_WITH(Regex("(", "--extract"), has("--extract: '('"));
}

TEST_CASE("a number is taken whole unless the pattern says so") {
    const auto found = [](const std::string& pattern, std::string_view output) {
        Extractor extractor(Regex(pattern, "--extract"));
        extractor.add(output);
        return extractor.finish().at(0);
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
