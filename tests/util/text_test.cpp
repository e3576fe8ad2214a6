#include <algorithm>

#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "util/printable.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

using namespace regress;
using namespace regress::stats;

TEST_CASE("printable text keeps letters and disarms controls") {
    CHECK(printable("größe → µs") == "größe → µs");
    CHECK(printable("a\x1b[2Jb\n") == "a\\x1b[2Jb\\x0a");
    CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
    CHECK(printable("\xe2\x82") == "\\xe2\\x82");
    CHECK(printable_lines("a\tb\nc\r") == "a\tb\nc\\x0d");
}

TEST_CASE("any bytes become printable in one pass") {
    Random random(1);
    for (int trial = 0; trial < 2000; ++trial) {
        std::string bytes(random.below(12), ' ');
        for (char& byte : bytes) byte = static_cast<char>(random.below(256));
        const std::string safe = printable(bytes);
        REQUIRE(std::ranges::none_of(safe, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }));
        REQUIRE(printable(safe) == safe);
        REQUIRE(columns_of(shorten(safe, 5)) == std::min<std::size_t>(5, columns_of(safe)));
    }
}

TEST_CASE("a mistyped name gets the nearest ones") {
    const std::vector<std::string> known{"threshold", "timeout", "tag"};
    CHECK(suggest("treshold", known) == "did you mean 'threshold'?");
    CHECK(suggest("tga", known) == "did you mean 'tag'?");
    CHECK(suggest("zzzzzz", known) == "try 'threshold', 'timeout', 'tag'");
    CHECK(suggest("x", {}, "none yet") == "none yet");
}

TEST_CASE("split and join undo each other") {
    for (const std::string text : {"", ",", "a", "a,,b,"}) CHECK(join(split(text, ','), ",") == text);
    CHECK(split("a,,b", ',').size() == 3);
}
