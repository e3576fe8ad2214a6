#include "formats/series.hpp"

#include <fmt/core.h>

#include <functional>

#include "tests/support/catch.hpp"
#include "util/ranges.hpp"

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
        std::vector<HistorySeries> series = series_in(text);
        REQUIRE(series.size() == 1);
        std::erase_if(series[0].points, std::mem_fn(&HistoryPoint::has_failed));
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

TEST_CASE("the commit's column wins over a version's or a build's, wherever it stands") {
    for (const char* titles : {"version,build,commit,time", "version,build,head,time"}) {
        const auto series = series_in(std::string(titles) + "\n1.5,7,abcdef1,10\n1.5,8,abcdef2,11\n");
        REQUIRE(series.size() == 1);
        CHECK(series[0].points.at(1).commit == "abcdef2");
        CHECK(series[0].points.at(1).value == 11);
    }
    CHECK(series_in("commit,hash,time\na,x,1\na,y,1\nb,z,1\n").at(0).points.at(2).commit == "b");
    CHECK(series_in("version,time\n1.0,10\n1.1,11\n").at(0).points.at(1).commit == "1.1");
}

TEST_CASE("runners are kept apart, unless nearly every commit has its own") {
    const auto two =
        series_in("commit,hostname,runner_os,time\na,old,Linux,1\nb,old,Linux,1\nc,new,Linux,2\n");
    REQUIRE(two.size() == 2);
    CHECK(two[1].platform == "new, Linux");
    const auto rented = series_in("commit,host,time\na,n1,1\nb,n2,1\nc,n3,1\nd,n4,1\ne,n5,1\n");
    REQUIRE(rented.size() == 1);
    CHECK_THAT(rented[0].notes.at(0).text(), has("'host' has a new value for most commits"));
    CHECK(series_in("commit,cpu,wall\na,1.5,2.5\nb,1.6,2.5\n").at(0).points.at(1).value == 1.6);
}

TEST_CASE("labels that take turns part a series under any title, if their levels differ") {
    const auto with = [](int gap) {
        std::string text = "commit,flavour,time\n";
        for (int at = 0; at < 12; ++at)
            text +=
                fmt::format("c{},{},{}.{}\n", at, at % 2 == 0 ? "sweet" : "sour", 100 + at % 2 * gap, at % 3);
        return series_in(text);
    };
    CHECK(with(50).at(1).id.params == Params{{"flavour", "sour"}});
    REQUIRE(with(0).size() == 1);
    CHECK(with(0)[0].labels.at("c1") == "flavour=sour");
}

TEST_CASE("github-action-benchmark's data keeps suites, repeated names and units apart") {
    const std::string text = R"(window.BENCHMARK_DATA = {"entries": {
      "Benchmark": [
        {"commit": {"id": "a"}, "date": 1000, "tool": "go", "benches": [
          {"name": "X", "value": 5, "unit": "ns/op\t 8 B/op"}, {"name": "X - ns/op", "value": 5, "unit": "ns/op"},
          {"name": "X - B/op", "value": 8, "unit": "B/op"}, {"name": "X", "value": 70, "unit": "ns/op"}]},
        {"commit": {"id": "b"}, "date": 2000, "tool": "go", "benches": [
          {"name": "X", "value": 2, "unit": "us/op"}, {"name": "X", "value": null, "unit": "ns/op"}]}],
      "Java": [
        {"commit": {"id": "a"}, "date": 1000, "tool": "jmh", "benches": [{"name": "X", "value": 9, "unit": "ops/s"}]},
        {"commit": {"id": "b"}, "date": 2000, "tool": "jmh", "benches": [{"name": "X", "value": 3, "unit": "ms/op"}]}],
      "Own": [{"commit": {"id": "a"}, "date": 1000, "tool": "customBiggerIsBetter",
               "benches": [{"name": "uptime", "value": "4", "unit": "s"}]}]}};
)";
    const auto read = [](const std::string& script) {
        return read_series_json(JsonValue::parse(json_of_history(script).value_or(""), "data.js", ""), "");
    };
    const auto series = read(text);
    CHECK(transformed(series, [](const HistorySeries& each) { return each.id.subject; }) ==
          std::vector<std::string>{"X", "X - B/op", "X #2", "Java/X", "Java/X", "Own/uptime"});
    CHECK(series[0].points.at(1).value == Approx(2e-6));
    CHECK(series[0].points.at(1).time == 2);
    CHECK(series[2].points.at(1).has_failed());
    CHECK(series[3].metric.better == Better::higher);
    CHECK(series[4].metric == Metric{"wall", "s", Better::lower});
    CHECK(series[5].metric.better == Better::higher);
    CHECK_THROWS_WITH(read(text.substr(0, text.find("\"Java\""))), has("data.js:"));
}

TEST_CASE("an asv result has its machine, its environment, its version and its catalog's unit") {
    const auto points = read_asv_points(
        JsonValue::parse(
            R"({"commit_hash": "abc", "date": 5000, "env_name": "py3", "params": {"machine": "m", "cpu": "Z80"},
            "result_columns": ["result", "params", "version"],
            "results": {"s.time_a": [[1.5, null, NaN], [["1", "2", "3"]], "v1"], "s.track_b": [[7], [], "v2"]}})",
            "", ""),
        {{"s.track_b", "items/s"}});
    REQUIRE(points.size() == 3);
    CHECK(points[1].id.subject == "s.time_a(2)");
    CHECK(points[1].points.at(0).has_failed());
    CHECK(points[0].platform == "m, Z80, py3");
    CHECK(points[0].points.at(0).definition == "v1");
    CHECK(points[0].points.at(0).value == 1.5);
    CHECK(points[2].metric == Metric{"value", "items/s", Better::higher});
}

TEST_CASE("a history's row that says it failed has no value, whatever number stands in it") {
    const auto [title, good, bad] =
        GENERATE(table<std::string, std::string, std::string>({{"status", "ok", "failed"},
                                                               {"status", "ok", "cancelled"},
                                                               {"exit_code", "0", "137"},
                                                               {"success", "true", "false"},
                                                               {"result", "pass", "OOM"},
                                                               {"error", "", "it crashed"}}));
    const auto series =
        series_in(fmt::format("commit,{0},time_ms\na,{2},1\nb,{1},100\nc,{2},2\n", title, good, bad));
    REQUIRE(series.size() == 1);
    CHECK(transformed(series[0].points, &HistoryPoint::has_failed) == std::vector{true, false, true});
    CHECK(series[0].points[1].value == Approx(0.1));
    CHECK(series_in("commit,value\na,5 ms\nb,OOM\n").at(0).points.at(1).has_failed());
}

TEST_CASE("measurements beside a history's value are series too, but not spreads and serial numbers") {
    const std::string main = GENERATE("value", "score", "median");
    const auto series = series_in("commit,pr," + main +
                                  ",stddev,rss_kb,p99_ms,merit\n"
                                  "a,7,10,1,500,20,0.5\nb,8,11,2,900,30,0.7\nc,9,12,1,900,40,0.6\n");
    REQUIRE(transformed(series, [](const HistorySeries& each) { return each.metric.name; }) ==
            std::vector<std::string>{"value", "rss_kb", "p99_ms", "merit"});
    CHECK(series[0].id.subject == "h");
    CHECK(series[0].points.at(2).value == 12);
    CHECK(series[2].points.at(2).value == Approx(0.04));
    CHECK_THAT(series[0].notes.at(0).text(), has("'pr' was not judged"));
    CHECK(series_in("commit,value,rss_kb\na,1,500\nb,,500\n").at(0).points.at(1).has_failed());
    CHECK(series_in("commit,value,unit,rss_kb\na,1,ms,500\n").at(1).points.at(0).value == 500);
}

TEST_CASE("numbers that each commit sweeps part a history's series, and those that count up are none") {
    std::string text = "commit,pr,python,time_ms,hits\n";
    for (int at = 0; at < 16; ++at)
        text +=
            fmt::format("c{},{},3.1{},{},{}\n", at / 2, 100 + at / 2 * 3, at % 2, 50 + at % 3, at * 7 % 5);
    const auto series = series_in(text);
    CHECK(transformed(series, [](const HistorySeries& each) { return title_of(each.id); }) ==
          std::vector<std::string>{"time_ms [python=3.10]", "hits [python=3.10]", "time_ms [python=3.11]",
                                   "hits [python=3.11]"});
}

TEST_CASE("a history's times may be spelled in parts, and one that cannot be read is refused") {
    CHECK(series_in("commit,duration,rss_mb\na,1m2.5s,1\n").at(0).points.at(0).value == Approx(62.5));
    CHECK_THROWS_WITH(series_in("commit,duration,rss_mb\na,3 days 4 h,1\n"), has("h.csv:2:"));
}

TEST_CASE("versions and builds give a history its order, unless the file has one of its own") {
    const auto [rows, order] = GENERATE(table<std::string, std::string>({
        {"12,1\n11,1\n9,1\n", "9 11 12 "},
        {"1.1,1\n1.10,1\n1.2,1\n", "1.1 1.2 1.10 "},
        {"98,1\n99,1\n1,1\n2,1\n", "98 99 1 2 "},
    }));
    const auto series = series_in("build,time\n" + rows);
    std::string found;
    for (const HistoryPoint& point : series.at(0).points) found += point.commit + " ";
    CHECK(found == order);
}

TEST_CASE("units decide in a custom suite that has both times and rates") {
    const auto series =
        read_series_json(JsonValue::parse(R"({"entries": {"Benchmark": [{"commit": {"id": "a"}, "date": 1000,
        "tool": "customBiggerIsBetter", "benches": [{"name": "x", "value": 4, "unit": "ms"},
        {"name": "y", "value": 4, "unit": "req/s"}, {"name": "z", "value": 4, "unit": "points"}]}]}})",
                                          "", ""),
                         "");
    CHECK(transformed(series, [](const HistorySeries& each) { return each.metric.better; }) ==
          std::vector{Better::lower, Better::higher, Better::higher});
}

TEST_CASE("builds that count down beside the commits put the newest last") {
    for (const std::string title : {"build", "Build Number", "run_id", "PR", "pull_request"}) {
        CAPTURE(title);
        const auto first_of = [&](const std::string& rows) {
            return series_in(fmt::format("{},commit,time_ms\n{}", title, rows)).back().points.front().commit;
        };
        CHECK(first_of("11,c,1\n10,b,1\n9,a,1\n") == "a");
        CHECK(first_of("11,d,1\n,c,1\n10,b,1\n9,a,1\n") == "a");
        CHECK(first_of("9,a,1\n10,b,1\n11,c,1\n") == "a");
    }
}
