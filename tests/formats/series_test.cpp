#include "formats/series.hpp"

#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::formats;

namespace {

std::vector<HistorySeries> series_in(const std::string& text) {
    return read_series_csv(SourceText(text, "h.csv"), "h");
}

}  // namespace

TEST_CASE("a CSV of commit and value reads the same however it was saved") {
    for (const char* text :
         {"abc,1.5\ndef,2.25\n", "commit,value\r\nabc,1.5\r\ndef,2.25",
          "\xEF\xBB\xBFSHA;Time\nabc;1,5\n\ndef;2,25\n", "abc 1.5\ndef 2.25\n",
          "Nightly runs,\nvalue,commit\n1.5,abc\n2.25,def\n",
          "# made by hand\n\"abc\"\t\"1.5\"\n\"def\"\t\"2.25\"\n",
          "id,ms\nabc,1.5\nxyz,\ndef,2.25\nuvw,NaN\n", "commit,author,time\nabc,Test,1.5\ndef,Test,2.25\n"}) {
        INFO(text);
        const std::vector<HistorySeries> series = series_in(text);
        REQUIRE(series.size() == 1);
        REQUIRE(series[0].points.size() == 2);
        CHECK(series[0].points[0].commit == "abc");
        CHECK(series[0].points[0].value == 1.5);
        CHECK(series[0].points[1].value == 2.25);
    }
}

TEST_CASE("a CSV may hold several series, units and dates") {
    const auto tall = series_in(
        "date,commit,benchmark,value,unit\n2024-01-02,1234567,a,2,ms\n2024-01-02,1234567,b,5,img/"
        "s\n2024-01-01T01:00:00+01:00,89,a,3,us\n");
    REQUIRE(tall.size() == 2);
    CHECK(tall[0].points.at(0).value == Approx(3e-6));
    CHECK(tall[0].points.at(0).time == 1704067200);
    CHECK(tall[1].metric.better == Better::higher);

    const auto wide = series_in("commit,parse (ms),print (ms)\nabc,1,2\ndef,3,\n");
    REQUIRE(wide.size() == 2);
    CHECK(wide[0].id.subject == "parse (ms)");
    CHECK(wide[0].points.at(1).value == Approx(0.003));
    CHECK(wide[1].points.size() == 1);
}

TEST_CASE("a bad row of a history's CSV is an error at its line") {
    CHECK_THROWS_WITH(series_in("a,1\nb,fast\n"), has("h.csv:2: 'fast' is not a number"));
    CHECK_THROWS_WITH(series_in("commit,value\na,fast\nb,1\n"), has("h.csv:2: 'fast' is not a number"));
    CHECK_THROWS_WITH(series_in("a,1\nb\n"), has("h.csv:2: this row lacks"));
    CHECK_THROWS_WITH(series_in("commit,value\na,1\nb,1,234\n"),
                      has("h.csv:3: this row has a cell too many"));
    CHECK_THROWS_WITH(series_in("a,1 ms\nb,1 MB\n"), has("h.csv:2: 'MB' is not the unit"));
}

TEST_CASE("a history's dates give its order, however they are spelled") {
    const auto [newer, older] = GENERATE(table<std::string, std::string>({
        {"2025-01-13 10:00:00", "2025-01-02 10:00:00"},
        {"1/13/2025 10:00 AM", "1/2/2025 10:00 AM"},
        {"13/01/25 10:00", "02/01/25 10:00"},
        {"13.01.2025 10:00", "02.01.2025 10:00"},
        {"\"Jan 13, 2025 11:00 +0100\"", "2 January 2025 10:00"},
        {"Mon Jan 13 05:00:00 2025 -0500", "Thu Jan 2 10:00:00 2025 +0000"},
    }));
    const auto series = series_in("date,value\n" + newer + ",150\n" + older + ",100.5\n");
    REQUIRE(series.at(0).points.size() == 2);
    CHECK(series[0].points[0].value == 100.5);
    CHECK(series[0].points[0].time == 1735812000);
    CHECK(series[0].points[1].time == 1736762400);
}

TEST_CASE("dates that leave the order open are refused") {
    CHECK_THROWS_WITH(series_in("commit,date,value\na,1/2/2025,1\nb,2/1/2025,1\n"),
                      has("h.csv:2: '1/2/2025' could start with"));
    CHECK_THROWS_WITH(series_in("commit,date,value\na,2025-02-01,1\nb,soon,1\nc,2025-01-01,1\n"),
                      has("h.csv:3: 'soon' is no date"));
}

TEST_CASE("with dates that cannot be read, a history keeps the file's order and says so") {
    const auto series = series_in("commit,date,latency\n,,ms\na,week 1,1\nb,week 2,2\n");
    CHECK(series.at(0).points.at(1).value == Approx(0.002));
    REQUIRE(series[0].notes.size() == 2);
    CHECK_THAT(series[0].notes[0].text(), has("h.csv:3: 'week 1' is no date"));
    CHECK(series[0].notes[1].text() == "The column 'latency (ms)' was judged.");
}

TEST_CASE("branches and parameters part a history's series, and a size by commit is a value") {
    const auto branches = series_in("commit,branch,latency\na,main,1\nb,topic,5\nc,main,1\n");
    REQUIRE(branches.size() == 2);
    CHECK(branches[1].id.params == Params{{"branch", "topic"}});
    const auto threads = series_in("commit,threads,time\na,1,8\na,4,2\nb,1,8\nb,4,3\n");
    REQUIRE(threads.size() == 2);
    CHECK(threads[1].points.at(1).value == 3);
    CHECK(series_in("commit,size,time\na,100,8\nb,120,8\n").at(0).points.at(1).value == 120);
}
