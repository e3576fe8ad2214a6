#include "results/units.hpp"

#include "tests/support/catch.hpp"

using namespace regress;

TEST_CASE("fractions read as people write them") {
    CHECK(parse_fraction("2%", "--threshold") == 0.02);
    CHECK(parse_fraction("0.02", "--threshold") == 0.02);
    CHECK(parse_fraction("150%", "--threshold") == 1.5);
    CHECK_THROWS_WITH(parse_fraction("2", "--threshold"), has("--threshold") && has("write 2% or 0.02"));
    for (const char* text : {"", "%", "-1%", "nan", "inf%", "2,5%", "2%%"}) {
        CHECK_THROWS_WITH(parse_fraction(text, "place"), has("place"));
    }
}

TEST_CASE("durations read as people write them") {
    CHECK(parse_duration("250ms", "") == 0.25);
    CHECK(parse_duration("90", "") == 90);
    CHECK(parse_duration("1h30m", "") == 5400);
    CHECK(parse_duration("2 min", "") == 120);
    for (const char* text : {"", "0", "-1s", "5 parsecs", "m"}) {
        CHECK_THROWS_WITH(parse_duration(text, "place"), has("place"));
    }
}

TEST_CASE("values are shown to three digits in a fitting unit") {
    CHECK(format_value(0.01012, "s") == "10.1 ms");
    CHECK(format_value(0.0009999, "s") == "1.00 ms");
    CHECK(format_value(3.2 * 1024 * 1024, "B") == "3.20 MiB");
    CHECK(format_value(0, "s") == "0 s");
    CHECK(format_ratio(1.059, Interval{1.021, 1.094}) == "+5.9% (+2.1% to +9.4%)");
    CHECK(format_ratio(27.1, std::nullopt) == "×27.1");
}

TEST_CASE("the direction comes from the unit") {
    CHECK(verdict_for(Change::up, Better::higher) == Verdict::improved);
    CHECK(verdict_for(Change::up, Better::lower) == Verdict::regressed);
}

TEST_CASE("the overall verdict is the gravest of the rows") {
    std::vector<Row> rows;
    CHECK_FALSE(overall_verdict(rows));
    for (const Verdict graver : {Verdict::unchanged, Verdict::improved, Verdict::inconclusive,
                                 Verdict::failed, Verdict::regressed}) {
        rows.push_back({.verdict = graver});
        CHECK(overall_verdict(rows) == graver);
    }
}
