#include "settings/options.hpp"

#include "settings/specs.hpp"
#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::settings;

TEST_CASE("--help gives the defaults that hold") {
    const auto check = [](const Option& option, const std::string& words) {
        INFO(option.help);
        CHECK(option.help.find(words) != std::string_view::npos);
    };
    check(option::alpha, fmt::format("(default: {})", defaults::alpha));
    check(option::threshold, fmt::format("(default: {:g}%;", 100 * defaults::paired_threshold));
    check(option::threshold, fmt::format("stored samples {:g}%)", 100 * defaults::unpaired_threshold));
    check(option::runs, fmt::format("(default: {})", defaults::samples));
    check(option::max_runs, fmt::format("(default: {} a benchmark)", defaults::runs_for_each_benchmark));
    check(option::max_time, fmt::format("(default: {}m,", defaults::minutes));
    check(option::cache_limit, fmt::format("else {}G)", defaults::cache_gibibytes));
}
