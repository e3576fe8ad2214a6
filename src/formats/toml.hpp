// toml++, set up alike for the two files that include it.
#pragma once

// toml++ 3.3 asserts, or with NDEBUG assumes, that a table's heading is well formed before it goes on to
// report that it is not.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)

#include <toml++/toml.h>
