// The two right answers for a ninefold slowdown in a set-up that could hide it.
#pragma once

#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace regress {

inline void check_ninefold(const Ran& ran) {
    INFO(ran.out + ran.err);
    CHECK(ran.status == 1);
    CHECK(ran.number("/results/0/ratio") == Approx(9));
}

inline void check_refused(const Ran& ran, const std::string& words) {
    INFO(ran.out + ran.err);
    CHECK(ran.status == 3);
    CHECK_THAT(ran.text("/results/0/error"), has(words));
}

}  // namespace regress
