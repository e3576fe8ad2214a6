#include "store/cache.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/files.hpp"

using namespace regress;
using namespace regress::process;
using namespace regress::store;

namespace {

void shelve_record_of_version_1(const Sandbox& box) {
    box.write("cache/builds/key/record.json",
              read_file(REGRESS_SOURCE "/tests/fixtures/cache-record-v1.json"));
    box.write("cache/builds/key/tree/program", "built");
}

CacheEntry claim_any_build(const Sandbox& box, const std::string& key = "key", Hold hold = Hold::alone) {
    return Cache(box.project() / "cache")
        .claim_build(
            key, hold, [](const CacheEntry& entry) { return entry.record().has_value(); }, Backoff());
}

}  // namespace

TEST_CASE("a cached build's record of version 1 opens whole") {
    const Sandbox box;
    shelve_record_of_version_1(box);
    const CacheRecord record = claim_any_build(box).record().value_or(CacheRecord{});
    CHECK(record.project == "/srv/project");
    CHECK(record.title == "0ae9a3144d Cost 12");
    CHECK(record.commit == "0ae9a3144d7b988eb42904a950cba1a729dc1aad");
    CHECK(record.inputs_digest == "4d9995957a783f5f26ab");
    CHECK(record.digest == "19d2c0b7a2e5d005999c");
    CHECK(record.error.empty());
    CHECK(record.seconds == 0.0035383910000064134);
    CHECK(record.bytes == 16384);
    CHECK_FALSE(record.unfinished);
    CHECK(box.shell("cat cache/builds/key/tree/program") == "built");
}

TEST_CASE("a cached build whose record is of another version is built again") {
    const Sandbox box;
    shelve_record_of_version_1(box);
    box.shell(R"(sed -i 's/"record_version": 1/"record_version": 99/' cache/builds/key/record.json)");
    const CacheEntry entry = claim_any_build(box);
    CHECK_FALSE(entry.record());
    CHECK(std::filesystem::is_empty(entry.folder()));
}

TEST_CASE("a build that a job has for itself is not given to another, which gets a copy") {
    const Sandbox box;
    const std::string key = "0123456789";
    CacheEntry first = claim_any_build(box, key);
    first.keep({.title = "first"});
    {
        CacheEntry second = claim_any_build(box, key);
        CHECK_FALSE(second.record());
        CHECK(second.folder().native().size() == first.folder().native().size());
        second.keep({.title = "second"});
    }
    CHECK(claim_any_build(box, key).record().value_or(CacheRecord{}).title == "second");
    first.share();
    CHECK(claim_any_build(box, key, Hold::shared).folder() == first.folder());
}
