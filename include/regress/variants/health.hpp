#pragma once

#include <dlfcn.h>

#include <array>
#include <cctype>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <utility>

#include "protocol.hpp"

// A GPU's clocks and what holds them back, where its driver tells.
namespace regress::variants {

struct Health {
    std::optional<double> clock_mhz = {};
    std::optional<double> memory_clock_mhz = {};
    std::vector<std::string> throttled_by = {};

    // The first device's clocks stay.
    void add_to(Reading& reading, const std::string& device) const {
        if (clock_mhz) reading.counters.emplace("clock_mhz", *clock_mhz);
        if (memory_clock_mhz) reading.counters.emplace("memory_clock_mhz", *memory_clock_mhz);
        for (const std::string& reason : throttled_by)
            reading.notes.push_back(std::string("In some runs ")
                                        .append(device)
                                        .append(" was throttled by ")
                                        .append(reason)
                                        .append("."));
    }
};

using HealthReader = std::function<Health()>;

namespace detail {

inline Health nothing_known() {
    return {};
}

// Calls a function of NVML, whose header comes only with some toolkits. They all return 0 for success.
template <typename... Arguments>
bool nvml(void* library, const char* name, Arguments... arguments) {
    void* const function = dlsym(library, name);
    return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

inline std::optional<double> nvidia_clock(void* library, void* device, int which) {
    unsigned mhz = 0;
    return nvml(library, "nvmlDeviceGetClockInfo", device, which, &mhz) ? std::optional<double>(mhz)
                                                                        : std::nullopt;
}

inline std::vector<std::string> nvidia_throttles(void* library, void* device) {
    // The other bits are an idle device and clocks that someone chose.
    constexpr std::array<std::pair<std::uint64_t, const char*>, 4> meanings{{{0x4, "its power cap"},
                                                                             {0x8, "a hardware slowdown"},
                                                                             {0x20 | 0x40, "heat"},
                                                                             {0x80, "the power supply"}}};
    std::uint64_t bits = 0;
    if (!nvml(library, "nvmlDeviceGetCurrentClocksEventReasons", device, &bits))
        nvml(library, "nvmlDeviceGetCurrentClocksThrottleReasons", device, &bits);  // its older name
    std::vector<std::string> reasons;
    for (const auto& [mask, meaning] : meanings) {
        if ((bits & mask) != 0) reasons.emplace_back(meaning);
    }
    return reasons;
}

inline std::optional<double> amd_clock(const std::filesystem::path& file) {
    double hertz = 0;
    return std::ifstream(file) >> hertz ? std::optional(hertz / 1e6) : std::nullopt;
}

}  // namespace detail

// Through NVIDIA's management library. Without it, or without that device, all readings are empty.
inline HealthReader nvidia_health(const std::string& bus_address,
                                  const std::string& library = "libnvidia-ml.so.1") {
    void* const loaded = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* device = nullptr;
    if (loaded == nullptr || !detail::nvml(loaded, "nvmlInit_v2") ||
        !detail::nvml(loaded, "nvmlDeviceGetHandleByPciBusId_v2", bus_address.c_str(), &device)) {
        return detail::nothing_known;
    }
    return [loaded, device] {
        constexpr int multiprocessor = 1;
        constexpr int memory = 2;
        return Health{detail::nvidia_clock(loaded, device, multiprocessor),
                      detail::nvidia_clock(loaded, device, memory), detail::nvidia_throttles(loaded, device)};
    };
}

// Through the files of Linux's amdgpu driver, which give the clocks alone.
inline HealthReader amd_health(std::string bus_address,
                               const std::filesystem::path& bus = "/sys/bus/pci/devices") {
    for (char& digit : bus_address)
        digit = static_cast<char>(std::tolower(static_cast<unsigned char>(digit)));
    std::error_code ignored;
    const std::filesystem::directory_iterator monitors(bus / bus_address / "hwmon", ignored);
    if (monitors == std::filesystem::directory_iterator()) return detail::nothing_known;
    return [folder = monitors->path()] {
        return Health{detail::amd_clock(folder / "freq1_input"), detail::amd_clock(folder / "freq2_input")};
    };
}

inline HealthReader health_of(const std::string& back_end, const std::string& bus_address) {
    return back_end == "hip" ? amd_health(bus_address) : nvidia_health(bus_address);
}

}  // namespace regress::variants
