#include "process/global_lock.hpp"

#include <stdexcept>
#include <thread>

#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::process;

TEST_CASE("threads that share the global lock never run at once, and their first exception comes out") {
    int inside = 0;
    int overlaps = 0;
    int ended = 0;
    const auto work = [&](std::size_t index) {
        for (int step = 0; step < 2000; ++step) {
            overlaps += inside++;
            std::this_thread::yield();
            --inside;
            const GlobalLockRelease waiting;
        }
        ++ended;
        if (index == 2) throw std::runtime_error("the third");
    };
    CHECK_THROWS_WITH(run_concurrently(4, work), "the third");
    CHECK(overlaps == 0);
    CHECK(ended == 4);
}
