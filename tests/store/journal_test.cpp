#include "store/journal.hpp"

#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/files.hpp"

using namespace regress;
using namespace regress::stats;
using namespace regress::store;

TEST_CASE("a journal gives back each pair exactly, once and in order") {
    const Sandbox box;
    const std::filesystem::path file = box.project() / "journal.sqlite";
    const std::vector<Journal::PairKey> keys{
        {"it's", "a", "b"}, {"it's", "b", "a"}, {"\"; DROP TABLE pairs; --\xff", "a", ""}};
    std::map<Journal::PairKey, std::vector<double>> values;
    Random random(1);
    for (int opening = 0; opening < 3; ++opening) {
        Journal journal(file);
        for (int i = 0; i < 20; ++i) {
            const Journal::PairKey& key = keys[random.below(keys.size())];
            journal.add_pair(key, {.a = {{{"wall", values[key].emplace_back(random.uniform())}}}, .runs = 2});
        }
    }
    Journal journal(file);
    CHECK(journal.earlier_runs() == 120);
    for (const auto& [key, expected] : values) {
        std::vector<double> taken;
        while (journal.holds_pair(key)) taken.push_back(journal.take_pair(key).a.values.at("wall"));
        CHECK(taken == expected);
    }
}

TEST_CASE("a journal of format 2 opens whole") {
    const Sandbox box;
    box.shell(R"(cp "$SOURCE/tests/fixtures/journal-v2.sqlite" journal.sqlite)");
    Journal journal(box.project() / "journal.sqlite");
    CHECK(journal.earlier_runs() == 18);
    const LoggedPair pair = journal.take_pair({"echo {value}", "10", "12"});
    CHECK(pair.b.values.at("value") == 12);
    CHECK(pair.order != Order::unknown);
}

TEST_CASE("a journal of another format is refused untouched") {
    const Sandbox box;
    const std::filesystem::path file = box.project() / "journal.sqlite";
    const std::string version = GENERATE("1", "3");
    Database(file, "").run("PRAGMA user_version = " + version);
    const std::string before = read_file(file);
    CHECK_THROWS_WITH(Journal(file), has("format version " + version) &&
                                         has(version == "3" ? "upgrade regress" : "--fresh"));
    CHECK(read_file(file) == before);
}
