#pragma once

#include <cstdio>
#include <exception>
#include <span>

#include "results/units.hpp"

namespace regress {

inline std::size_t trials_in(std::span<char*> arguments, std::size_t by_default) {
    return arguments.empty() ? by_default : parse_count(arguments.front(), "TRIALS", 1);
}

// A benchmark's `main`: gives `run` the arguments, and reports what it throws.
inline int run_bench(void (*run)(std::span<char*>), int argc, char** argv) try {
    run(std::span(argv, argc).subspan(1));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}

}  // namespace regress
