#include "regress/variants/health.hpp"

#include <unistd.h>

#include <fstream>

#include "tests/support/catch.hpp"

using namespace regress::variants;

TEST_CASE("NVIDIA's library gives clocks and reasons for throttling") {
    const Health health = nvidia_health("0000:3B:00.0", REGRESS_FAKE_NVML)();
    CHECK(health.clock_mhz == 1410);
    CHECK(health.memory_clock_mhz == 2619);
    CHECK(health.throttled_by == std::vector<std::string>{"its power cap", "heat"});

    CHECK(!nvidia_health("0000:00:00.0", REGRESS_FAKE_NVML)().clock_mhz);
    CHECK(!nvidia_health("0000:3B:00.0", "no-such-library.so")().clock_mhz);
}

TEST_CASE("AMD's driver gives clocks in files") {
    const std::filesystem::path bus =
        std::filesystem::temp_directory_path() / ("regress-bus-" + std::to_string(getpid()));
    const std::filesystem::path monitor = bus / "0000:3b:00.0/hwmon/hwmon4";
    std::filesystem::create_directories(monitor);
    std::ofstream(monitor / "freq1_input") << "1700000000\n";
    const Health health = amd_health("0000:3B:00.0", bus)();
    CHECK(health.clock_mhz == 1700);
    CHECK(!health.memory_clock_mhz);
    CHECK(!amd_health("0000:00:00.0", bus)().clock_mhz);
    std::filesystem::remove_all(bus);
}
