#include "packages/versions.hpp"

#include <algorithm>
#include <random>

#include "tests/support/catch.hpp"

using namespace regress::packages;
using Versions = std::vector<std::string>;

TEST_CASE("releases have the order of their managers") {
    const Versions rising =
        GENERATE(Versions{"0.9", "1.0.dev3", "1.0.dev20240101", "1.0a1", "1.0b2", "1.0rc1", "1.0",
                          "1.0.post1", "1.0.1", "1.10", "2024.1", "1!0.1"},
                 Versions{"1.0.0-0", "1.0.0-alpha", "1.0.0-alpha.2", "1.0.0-alpha.10", "1.0.0-beta",
                          "1.0.0-next.1", "1.0.0-rc.1", "1.0.0", "1.0.1"},
                 Versions{"1.1.1", "1.1.1a", "1.1.1w", "1.1.2", "2024a", "2024b"});
    for (std::size_t low = 0; low < rising.size(); ++low) {
        for (std::size_t high = low + 1; high < rising.size(); ++high) {
            CAPTURE(rising[low], rising[high]);
            CHECK(std::is_lt(compare_versions(rising[low], rising[high])));
        }
    }
    CHECK(std::is_eq(compare_versions("v1.2", "1.2.0+cpu")));
}

TEST_CASE("the releases between two do not depend on the order of the index") {
    Versions all{"1.0", "1.1", "1.1.0", "1.2rc1", "1.2", "1.2+cu12", "1.3.dev5", "1.3", "1.4"};
    std::shuffle(all.begin(), all.end(), std::mt19937(GENERATE(range(0U, 20U))));
    std::erase(all, "1.1.0");
    CHECK(versions_between(all, "1.0", "1.3") == Versions{"1.1", "1.2"});
    CHECK(versions_between(all, "1.4", "1.1") == Versions{"1.3", "1.2"});
    CHECK(versions_between(all, "1.1", "1.4.dev1") == Versions{"1.2rc1", "1.2", "1.3.dev5", "1.3"});
    CHECK(versions_between(all, "1.0+cu12", "1.4+cu12") == Versions{"1.2+cu12"});
    CHECK(versions_between(all, "1.1", "1.1").empty());
}
