#include "kernels/cpu/thread_pool.hpp"

#include <latch>
#include <stdexcept>

#include "stats/random.hpp"
#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::stats;

TEST_CASE("a pool runs each part exactly once") {
    cpu::ThreadPool pool;
    Random random(1);
    for (int job = 0; job < 500; ++job) {
        std::vector<int> runs(1 + random.below(5));
        pool.run(runs.size(), [&](std::size_t part) { ++runs[part]; });
        REQUIRE(runs == std::vector(runs.size(), 1));
    }
}

TEST_CASE("a pool runs its parts at once and hands on their errors") {
    cpu::ThreadPool pool;
    std::latch all_started(3);
    const auto work = [&](std::size_t part) {
        all_started.arrive_and_wait();
        if (part == 2) throw std::runtime_error("part 2");
    };
    CHECK_THROWS_WITH(pool.run(3, work), "part 2");
    CHECK_NOTHROW(pool.run(3, [](std::size_t /*part*/) {}));
}
