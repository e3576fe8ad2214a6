#include "measure/catalog.hpp"

#include "measure/worker_protocol.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"

namespace regress::measure {
namespace {

const std::string small_catalog =
    "a library's warning\nprotocol\t2\nback-end\tcuda\ndevice\tcuda\tSome "
    "GPU\nfamily\tsum\t\t0\nvariant\tloop\n"
    "case\tn=1\ncounter\tbytes\tB\tlower\nswitch\tmode\ta\tb\n";

Sample sample_of(const variants::Reading& reading) {
    const std::string output = "protocol 2\n" + variants::write_reading(reading) + "end of answer\n";
    return read_replies(output, 1).value_or(std::vector<std::vector<Sample>>()).at(0).at(0);
}

}  // namespace

TEST_CASE("a catalog may leave out what has a default") {
    const Catalog catalog = read_catalog(small_catalog);
    CHECK(catalog.back_ends.at(1).models == std::vector<std::string>{"Some GPU"});
    CHECK(catalog.families.at(0).cases.at(0).is_short);
    CHECK(catalog.select("sum/loop+mode=b", "test").choices.at(0).switches.at("mode") == "b");
}

TEST_CASE("a catalog that will not do is refused with its line") {
    const std::map<std::string, std::string> problems{{"protocol\t3", "upgrade"},
                                                      {"protocol\t1", "build the program again"},
                                                      {"variant\tloop", "given before"},
                                                      {"variant\ta/b", "without any of '/+'"},
                                                      {"case\t--", "no name"},
                                                      {"case\tx\tyes", "neither true nor false"},
                                                      {"counter\twall", "name of a metric"},
                                                      {"switch\tlone", "a switch needs"},
                                                      {"device\thip\tx", "no such back-end"},
                                                      {"family\tnext\t\t9", "from 0 to 3"},
                                                      {"family\tnext", "without a variant"}};
    for (const auto& [line, problem] : problems)
        CHECK_THROWS_WITH(read_catalog(small_catalog + line), has(problem));
    CHECK_THROWS_WITH(read_catalog("usage: bench [N]\n"), has("lists no variants"));
}

TEST_CASE("a damaged catalog is read or refused, and nothing else") {
    stats::Random random(1);
    std::size_t refused = 0;
    for (int trial = 0; trial < 500; ++trial) {
        std::string text = small_catalog;
        for (int edit = 0; edit < 3; ++edit)
            text[random.below(text.size())] = std::string_view("\t\n/-9x")[random.below(6)];
        try {
            for (const FamilyInfo& family : read_catalog(text).families)
                REQUIRE_FALSE(family.variants.empty());
        } catch (const Failure&) {
            ++refused;
        }
    }
    CHECK(refused > 0);
}

TEST_CASE("both ends of the protocol agree") {
    const std::vector<WorkerRequest> requests{{"a case", "cuda:1", 2, true, true, {"f/a", "f/b+k=v"}},
                                              {"x", "cpu", 1, false, false, {"f/a"}, 64}};
    CHECK(write_requests(variants::read_requests(write_requests(requests))) == write_requests(requests));

    CHECK(write_requests({requests.back()}).front() == "2");
    CHECK_THROWS_WITH(variants::read_requests({"1", "x", "cpu", "1", "hot", "host-time", "f/a"}),
                      has("protocol 2"));

    const variants::Reading reading{{{"wall", 0.1 + 0.2}, {"cpu", -1}}, {{"bytes", 7}}, {"two\nlines"}, true};
    const Sample sample = sample_of(reading);
    CHECK(sample.values == Values{{"wall", 0.1 + 0.2}});
    CHECK(sample.gaps.at("cpu") == "-1");
    CHECK(sample.counters == reading.counters);
    CHECK(sample.notes.texts() == std::vector<std::string>{"two lines"});
    CHECK(sample.several_cores);
    CHECK_FALSE(sample.answer);
}

}  // namespace regress::measure
