// The profiler as a program of its own. It starts with every profiled run, and `regress` itself takes as long
// to load its libraries as a short run lasts.
#include <cstdio>

#include "profile/profiler.hpp"

int main(int argc, char** argv) {
    constexpr int failed = 3;
    try {
        return regress::profile::run_as_profiler({argv + std::min(argc, 2), argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "regress: %s\n", error.what());
        return failed;
    }
}
