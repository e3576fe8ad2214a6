#include <fmt/core.h>

#include <cmath>

#include "report/trend_words.hpp"
#include "report/writers.hpp"
#include "tests/support/catch.hpp"
#include "workflows/history/directions.hpp"
#include "workflows/history/edits.hpp"
#include "workflows/history/history.hpp"

using namespace regress;

namespace {

// One result for each of the commits c0, c1 and so on. `level` gives its value, but for a little noise.
HistorySeries measured(const std::string& name, int commits, const std::function<double(int)>& level) {
    HistorySeries series{{name}, {"wall", "s"}};
    for (int at = 0; at < commits; ++at)
        series.points.push_back(
            {fmt::format("c{}", at), level(at) * (1 + at * 7 % 5 / 1000.0), 1000 + at, "job " + name});
    return series;
}

HistorySeries stepping(const std::string& name, int index, double ratio) {
    return measured(name, 40, [=](int at) { return at < index ? 1 : ratio; });
}

// Outside any repository.
HistoryReport trends_in(std::vector<HistorySeries> series, std::optional<std::size_t> recent = {}) {
    settings::JobOptions job;
    job.folder = "/";
    return history::find_trends(std::move(series), {}, job, {"", recent});
}

Verdict within(std::size_t commits, std::vector<HistorySeries> series) {
    return trends_in(std::move(series), commits).recent.value_or(RecentCheck{0, Verdict::failed}).verdict;
}

bool any_series(const HistorySeries& /*series*/) {
    return true;
}

}  // namespace

TEST_CASE("a move of most series is said once, and a far larger one there keeps its own line") {
    const HistoryReport report =
        trends_in({stepping("a", 20, 1.2), stepping("b", 20, 1.3), stepping("c", 20, 1.25),
                   stepping("d", 20, 9), stepping("e", 30, 1.2)});
    REQUIRE(report.shared_moves.size() == 1);
    CHECK(!report.series[3].changes.at(0).is_shared);
    CHECK_THAT(report::write_text(report, {}), has("3 of 5 series moved at c20: +20.0% to +30.0%") &&
                                                   has("d: 40 points") && has("e: 40 points") &&
                                                   !has("b: 40 points"));
}

TEST_CASE("a minority, one benchmark's metrics and other platforms' series share no move") {
    std::vector<HistorySeries> series{stepping("a", 20, 2), stepping("b", 20, 2), stepping("c", 20, 2)};
    const int kind = GENERATE(0, 1, 2);
    for (std::size_t at = 0; at < 3; ++at) {
        if (kind == 0) series.push_back(stepping(fmt::format("flat{}", at), 0, 1));
        if (kind == 1) series[at].metric.name = std::exchange(series[at].id.subject, "a");
        if (kind == 2) series[at].platform = series[at].id.subject;
    }
    CHECK(trends_in(series).shared_moves.empty());
}

TEST_CASE("a step among the results of one commit is not blamed on the code") {
    std::vector<HistorySeries> series{stepping("a", 20, 1.5), stepping("b", 20, 1.5), stepping("c", 20, 1.5)};
    // A gate measures each commit again, as the base of the next.
    for (HistorySeries& each : series) each.points.push_back({"c19", 1.5, 1019, "next job"});
    const HistoryReport report = trends_in(series);
    const TrendChange& change = report.series[0].changes.at(0);
    CHECK(change.kind == TrendKind::within_commit);
    CHECK(change.commit == "c19");
    CHECK(change.bisect.empty());
    CHECK_THAT(report::shared_sentence(report.shared_moves.at(0), report),
               has("3 of 3 series moved within c19"));

    series[0].points.back().value = 1;
    CHECK(trends_in({series[0]}).series[0].changes.at(0).bisect == "regress bisect --good c19 --bad c20");
}

TEST_CASE("definitions that take turns are two series, and one that takes over continues the series") {
    HistorySeries series = measured("a", 40, [](int at) { return at % 2 == 0 ? 1 : 5; });
    const auto [definition, options] = GENERATE(
        table<std::string, std::string>({{"other", "--build make"}, {"same", "--build 'make debug'"}}));
    for (HistoryPoint& point : series.points) {
        point.definition = point.value > 2 ? definition : "same";
        point.options = point.value > 2 ? options : "--build make";
    }
    const HistoryReport parted = trends_in({series});
    REQUIRE(parted.series.size() == 2);
    CHECK(parted.series[0].id != parted.series[1].id);
    CHECK(std::ranges::max(parted.series[0].values) < 2);
    CHECK(std::ranges::min(parted.series[1].values) > 2);

    series = stepping("a", 20, 2);
    for (HistoryPoint& point : series.points) point.definition = point.value > 1.5 ? "new" : "old";
    series.points.push_back({"c19", 2, 1019, "next job", "new"});
    CHECK(trends_in({series}).series.at(0).changes.at(0).is_redefined);
    CHECK(within(30, {series}) == Verdict::inconclusive);
}

TEST_CASE("only a regression that is recent and still there fails the check") {
    CHECK(within(12, {stepping("a", 30, 1.5)}) == Verdict::regressed);
    CHECK(within(5, {stepping("a", 30, 1.5)}) == Verdict::unchanged);
    CHECK(within(12, {stepping("a", 30, 0.5)}) == Verdict::unchanged);
    CHECK(within(3, {measured("a", 70, [](int at) { return 1 + at / 70.0; })}) == Verdict::regressed);
    CHECK(within(30, {measured("a", 40, [](int at) { return at >= 20 && at < 30 ? 2 : 1; })}) ==
          Verdict::unchanged);
    CHECK(within(30, {measured("a", 40, [](int at) { return at < 20 ? 1 : 3 - at / 30; })}) ==
          Verdict::regressed);
}

TEST_CASE("a check after each commit fails once the regression is confirmed, and passes none before") {
    std::vector<Verdict> verdicts;
    for (int commits = 30; commits < 35; ++commits)
        verdicts.push_back(within(1, {measured("a", commits, [](int at) { return at < 30 ? 1 : 2; })}));
    using enum Verdict;
    CHECK(verdicts == std::vector{unchanged, inconclusive, inconclusive, regressed, unchanged});
}

TEST_CASE("what could not be checked is no pass") {
    const auto flat = [](const char* name, int commits) {
        return measured(name, commits, [](int) { return 1; });
    };
    CHECK(within(5, {}) == Verdict::inconclusive);
    CHECK(within(5, {flat("new", 4)}) == Verdict::inconclusive);
    CHECK(within(5, {flat("a", 40), flat("stopped", 33)}) == Verdict::inconclusive);
    CHECK(within(5, {flat("a", 40), flat("retired", 20)}) == Verdict::unchanged);
    CHECK(within(9, {stepping("a", 33, 2), stepping("b", 33, 2), stepping("c", 33, 2)}) ==
          Verdict::inconclusive);
}

TEST_CASE("a renamed benchmark joins its new name, unless both were measured side by side") {
    std::vector<HistorySeries> series{stepping("old", 0, 1), stepping("new", 0, 1)};
    series[0].points.resize(21);
    series[1].points.erase(series[1].points.begin(), series[1].points.begin() + 20);
    for (HistorySeries& each : series) {
        for (HistoryPoint& point : each.points) {
            point.job = "today 1 " + each.id.subject;
            point.options = "--benchmark " + each.id.subject;
        }
    }
    CHECK_THROWS_WITH(history::rename_benchmark(series, any_series, "odl", "new"),
                      has("unknown benchmark 'odl'"));
    std::vector<HistorySeries> both = series;
    both[0].points.push_back(both[1].points.back());
    CHECK_THROWS_WITH(history::rename_benchmark(both, any_series, "old", "new"),
                      has("side by side at 2 commits"));

    CHECK(history::rename_benchmark(series, any_series, "old", "new") == 21);
    REQUIRE(series.size() == 1);
    CHECK(series[0].points.size() == 41);
    CHECK(series[0].points[0].options == "--benchmark new");
    CHECK(trends_in(series).series.at(0).values.size() == 40);
}

TEST_CASE("a failure is no pass until the benchmark works again, or is retired") {
    HistorySeries broken = stepping("b", 0, 1);
    broken.points.back().value = std::nan("");
    const HistoryReport report = trends_in({stepping("a", 0, 1), broken}, 10);
    CHECK(report.recent.value_or(RecentCheck()).stopped == std::vector<std::string>{"b"});
    CHECK(report.series.at(1).values.size() == 39);
    const auto longer = [](int commits) { return measured("a", commits, [](int) { return 1; }); };
    CHECK(within(3, {longer(45), broken}) == Verdict::inconclusive);
    CHECK(within(3, {longer(46), broken}) == Verdict::unchanged);
    broken.points.push_back({"c39", 1, 1039, "again", "", "--benchmark other"});
    CHECK(within(3, {broken}) == Verdict::inconclusive);
    broken.points.back().options = "";
    CHECK(within(3, {broken}) == Verdict::unchanged);
}

TEST_CASE("a series is missing only once it pauses for longer than ever before") {
    HistorySeries steady = stepping("a", 0, 1);
    HistorySeries other = stepping("b", 0, 1);
    if (GENERATE(false, true)) {
        for (HistorySeries* each : {&steady, &other}) {
            for (HistoryPoint& point : each->points) point.time = 0;
        }
    }
    other.points.pop_back();
    CHECK(within(10, {steady, other}) == Verdict::inconclusive);
    other.points.erase(other.points.begin() + 10);
    CHECK(within(10, {steady, other}) == Verdict::unchanged);
}

TEST_CASE("a time of zero or less is a failure, and a count or a difference is none") {
    const auto ending_in = [](double value, const std::string& unit,
                              const std::function<double(int)>& level) {
        HistorySeries series = stepping("a", 0, 1);
        series.metric = {"value", unit};
        for (int at = 0; at < 40; ++at) series.points[at].value = at < 34 ? level(at) : value;
        return trends_in({series}, 3);
    };
    for (const double value : {0, -1}) {
        for (const char* unit : {"s", ""}) {
            const HistoryReport report = ending_in(value, unit, [](int at) { return 100 + at % 3; });
            CHECK(report.series.at(0).changes.empty());
            CHECK(report.recent.value_or(RecentCheck()).stopped.size() == 1);
        }
    }
    CHECK(ending_in(0, "", [](int) { return 3; }).series.at(0).changes.at(0).after == 0);
    CHECK(ending_in(0, "allocs/op", [](int) { return 50; }).series.at(0).changes.at(0).after == 0);
    CHECK(ending_in(-1, "s", [](int at) { return at % 5 - 2; }).series.at(0).values.size() == 40);
    CHECK(ending_in(5, "s", [](int) { return 0; }).series.at(0).changes.at(0).index == 34);
}

TEST_CASE("a series that gains a parameter, a runner or a metric's name goes on, and shows a step there") {
    HistorySeries older = stepping("a", 30, 3);
    HistorySeries newer = older;
    older.points.resize(30);
    newer.points.erase(newer.points.begin(), newer.points.begin() + 30);
    const int kind = GENERATE(0, 1, 2, 3);
    if (kind == 0) newer.id.params["threads"] = "1";
    if (kind == 1) older.id.params["threads"] = "1";
    if (kind == 2) newer.platform = "linux";
    if (kind == 3) older.metric.name = "value";
    const HistoryReport report = trends_in({older, newer});
    REQUIRE(report.series.size() == 1);
    CHECK(report.series[0].id == newer.id);
    CHECK(report.series[0].changes.at(0).index == 30);
    CHECK(report.series[0].changes[0].is_redefined);
    CHECK(within(12, {older, newer}) == Verdict::inconclusive);

    newer.points.insert(newer.points.begin(), older.points.begin() + 20, older.points.end());
    CHECK(trends_in({older, newer}).series.size() == 2);
}

TEST_CASE("a benchmark that goes on at a worse level on a new platform is no pass") {
    const auto moving = [](double ratio) {
        HistorySeries older = stepping("a", 32, ratio);
        HistorySeries newer = older;
        older.points.resize(32);
        newer.points.erase(newer.points.begin(), newer.points.begin() + 32);
        older.platform = "old";
        newer.platform = "new";
        return std::vector{older, newer};
    };
    CHECK(within(10, moving(2)) == Verdict::inconclusive);
    CHECK(within(5, moving(2)) == Verdict::unchanged);
    CHECK(within(10, moving(1)) == Verdict::unchanged);
}

TEST_CASE("one old stall hides no greater jump") {
    const auto level = [](int at) { return at / 2 == 5 ? 3 : 1 + 3 * (at / 28); };
    CHECK(within(10, {measured("a", 30, level)}) == Verdict::inconclusive);
}

TEST_CASE("a direction that a file states gives way to --better only if all series have it") {
    HistorySeries stated = stepping("a", 20, 2);
    stated.metric = {"points", "", Better::lower};
    HistorySeries unknown = stated;
    unknown.id.subject = "b";
    stated.is_direction_stated = true;
    std::vector both{stated, unknown};
    history::apply_better(both, Better::higher, any_series);
    CHECK(both[0].metric.better == Better::lower);
    CHECK(both[1].metric.better == Better::higher);
    std::vector alone{stated};
    history::apply_better(alone, Better::higher, any_series);
    CHECK(alone[0].metric.better == Better::higher);
}

TEST_CASE("a new column beside one that goes on does not continue it") {
    HistorySeries older = stepping("a", 40, 1);
    older.metric.name = "value";
    HistorySeries newer{older.id, {"p99", "s"}, "", {older.points.back()}};
    newer.points.back().value = 3;
    CHECK(trends_in({older, newer}).series.size() == 2);
}
