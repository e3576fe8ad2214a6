#include "store/history.hpp"

#include <cmath>

#include "formats/series.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/files.hpp"

using namespace regress;
using namespace regress::formats;
using namespace regress::store;

TEST_CASE("a history keeps any text and every bit, and each point once") {
    const Sandbox box;
    const std::string hostile = "'); DROP TABLE results; --\n\"";
    const std::vector<HistorySeries> series{
        {{hostile, "", "cuda:0", {{"n", hostile}}},
         {"rate", "img/s", Better::higher},
         hostile,
         {{"a", 0.1 + 0.2, 5, "one", "d", hostile}, {"a", 1e-300, 5, "two"}}}};
    HistoryFile history(box.project() / "new/h.sqlite", Database::Access::shared);
    CHECK(history.read().empty());
    CHECK(history.add(series) == 2);
    CHECK(history.add(read_series_json(JsonValue::parse(write_export(series), "", ""), "")) == 0);
    CHECK(write_export(history.read()) == write_export(series));
}

TEST_CASE("a history and an export of format version 1 open whole") {
    const Sandbox box;
    box.write("h.sqlite", read_file(REGRESS_SOURCE "/tests/fixtures/history-v1.sqlite"));
    const std::vector<HistorySeries> stored =
        HistoryFile(box.project() / "h.sqlite", Database::Access::existing).read();
    REQUIRE(stored.size() == 1);
    CHECK(stored[0].platform == "small");
    CHECK(stored[0].points.at(1).value == 110);
    CHECK(stored[0].points.at(1).options == "--benchmark parser");
    const JsonValue exported =
        JsonValue::parse(read_file(REGRESS_SOURCE "/tests/fixtures/history-v1.json"), "", "");
    CHECK(write_export(read_series_json(exported, "")) == write_export(stored));
}

TEST_CASE("the first failure takes a history and its export to version 2, and all else stays") {
    const Sandbox box;
    const std::string release = GENERATE("93b896a", "30ecefa");
    box.write("h.sqlite",
              read_file(REGRESS_SOURCE "/tests/fixtures/releases/" + release + "/history.sqlite"));
    const auto version = [&] { return Database(box.project() / "h.sqlite", "").run("PRAGMA user_version"); };
    HistoryFile history(box.project() / "h.sqlite", Database::Access::shared);
    std::vector<HistorySeries> series = history.read();
    series.at(0).points.push_back({"b", 7, 5, "one"});
    CHECK(history.add(series) == 1);
    CHECK(version() == 1);
    CHECK_THAT(write_export(series), has(R"("history_version": 1)"));

    series[0].points.push_back({"c", std::nan(""), 6, "two"});
    const std::string text = write_export(series);
    CHECK_THAT(text, has(R"("history_version": 2)") && has(R"("value": null)"));
    CHECK(history.add(read_series_json(JsonValue::parse(text, "", ""), "")) == 1);
    CHECK(history.add(series) == 0);
    CHECK(version() == 2);
    CHECK(write_export(history.read()) == text);
}

TEST_CASE("a newer history, another database and other files are refused untouched") {
    const Sandbox box;
    const auto refuses = [&](const std::string& file, const std::string& message) {
        const std::string before = box.fingerprint();
        CHECK_THROWS_WITH(HistoryFile(box.project() / file, Database::Access::shared).add({}), has(message));
        CHECK(box.fingerprint() == before);
    };
    HistoryFile(box.project() / "newer", Database::Access::shared).add({});
    Database(box.project() / "newer", "").run("PRAGMA user_version = 3");
    refuses("newer", "upgrade regress");
    Database(box.project() / "other", "").run("CREATE TABLE mine (x)");
    refuses("other", "not a history");
    box.write("text", std::string(500, 'x'));
    refuses("text", "not a database");
}
