#include "store/baselines.hpp"

#include <cmath>

#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"

using namespace regress;
using namespace regress::stats;
using namespace regress::store;

namespace {

std::string fixture() {
    return read_file(REGRESS_SOURCE "/tests/fixtures/releases/93b896a/baseline.json");
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_CASE("a baseline keeps every bit of its samples") {
    const Sandbox box;
    const Baselines baselines(box.project());
    Random random(1);
    Series series{.counters = {{"bytes", 3}}};
    for (int i = 0; i < 100; ++i) series.samples.push_back(random.uniform() * 1e-7);
    const Row row{{"family/\"one\"", "größe", "cpu", {{"n", "a\nb"}}}, {"wall", "s"}, series};
    baselines.save("v1.0 beta", {.platform = "here", .benchmarks = {{}}, .report = {.rows = {row}}});

    const Row loaded = baselines.load("v1.0 beta").snapshots.at(0).report.rows.at(0);
    CHECK(loaded.id == row.id);
    CHECK(loaded.a.value_or(Series()).samples == series.samples);
    CHECK(loaded.a.value_or(Series()).counters == series.counters);
    CHECK(baselines.names() == std::vector<std::string>{"v1.0 beta"});
}

TEST_CASE("a newer or damaged baseline is refused and left untouched") {
    const Sandbox box;
    const Baselines baselines(box.project());
    const auto refuses = [&](const std::string& content, const std::string& message) {
        write_file(baselines.path_of("x"), content);
        CHECK_THROWS_WITH(baselines.load("x"), has(message));
        CHECK_THROWS_AS(baselines.save("x", {}), FileError);
        CHECK(read_file(baselines.path_of("x")) == content);
    };
    refuses(replaced(fixture(), "\"baseline_version\": 2", "\"baseline_version\": 99"),
            "x.json:2: this baseline has format version 99");
    refuses(replaced(fixture(), "\"samples\": [", "\"samples\": [-1,"), ".results[0].a.samples[0] is -1");
    refuses("{\n\n<<<<<<< HEAD", "x.json:3: not valid JSON");
    refuses("", "x.json:1:");
    refuses(std::string(100'000, '['), "nested too deeply");
}

TEST_CASE("a baseline cut anywhere is an error in that file") {
    const Sandbox box;
    const Baselines baselines(box.project());
    const std::string whole = fixture();
    for (std::size_t size = 1; size + 2 < whole.size(); size += 37) {
        write_file(baselines.path_of("x"), whole.substr(0, size));
        REQUIRE_THROWS_AS(baselines.load("x"), FileError);
    }
}

TEST_CASE("a baseline name cannot leave its folder") {
    for (const char* name : {"", "../x", "a/b", ".hidden", "a\nb"}) {
        CHECK_THROWS_WITH(Baselines("/").path_of(name), has("cannot name a baseline"));
    }
}

TEST_CASE("a baseline of format version 2 opens whole") {
    const Baseline baseline = Baselines("/").load(REGRESS_SOURCE "/tests/fixtures/baseline-v2.json");
    REQUIRE(baseline.snapshots.size() == 2);
    const Snapshot& snapshot = snapshot_on(baseline, "small");
    CHECK(snapshot.revision.size() == 40);
    CHECK(snapshot.started > 0);
    CHECK(snapshot.benchmarks.at(0).options.at("build") == std::vector<std::string>{"true"});
    CHECK(snapshot.report.rows.at(0).benchmark == "parser");
    CHECK(snapshot.drifts.at(0).at(0) == Approx(std::log(1.1)));
}

TEST_CASE("recording on another platform keeps a baseline of an earlier release") {
    const Sandbox box;
    const Baselines baselines(box.project());
    write_file(baselines.path_of("old"), fixture());
    Snapshot other = baselines.load("old").snapshots.at(0);
    other.platform = "other";
    CHECK(!baselines.save("old", other));
    const Snapshot kept = baselines.load("old").snapshots.at(1);
    CHECK(kept.platform == "test");
    CHECK(kept.benchmarks.at(0).options == other.benchmarks.at(0).options);
    CHECK(kept.report.rows.at(0).a.value_or(Series()).samples == std::vector<double>(5, 100));
    CHECK_FALSE(kept.benchmarks.at(0).is_whole);
}
