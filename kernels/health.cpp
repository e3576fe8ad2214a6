#include "kernels/health.hpp"

#include <dlfcn.h>

#include <array>
#include <cctype>
#include <cstdint>
#include <fstream>
#include <utility>

namespace regress {
namespace {

Health nothing_known() {
    return {};
}

// Calls a function of NVML, whose header comes only with some toolkits. They all return 0 for success.
template <typename... Arguments>
bool nvml(void* library, const char* name, Arguments... arguments) {
    void* const function = dlsym(library, name);
    return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

std::optional<double> nvidia_clock(void* library, void* device, int which) {
    unsigned mhz = 0;
    return nvml(library, "nvmlDeviceGetClockInfo", device, which, &mhz) ? std::optional<double>(mhz)
                                                                        : std::nullopt;
}

std::vector<std::string> nvidia_throttles(void* library, void* device) {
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

std::optional<double> amd_clock(const std::filesystem::path& file) {
    double hertz = 0;
    return std::ifstream(file) >> hertz ? std::optional(hertz / 1e6) : std::nullopt;
}

}  // namespace

HealthReader nvidia_health(const std::string& bus_address, const std::string& library) {
    void* const loaded = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* device = nullptr;
    if (loaded == nullptr || !nvml(loaded, "nvmlInit_v2") ||
        !nvml(loaded, "nvmlDeviceGetHandleByPciBusId_v2", bus_address.c_str(), &device)) {
        return nothing_known;
    }
    return [loaded, device] {
        constexpr int multiprocessor = 1;
        constexpr int memory = 2;
        return Health{nvidia_clock(loaded, device, multiprocessor), nvidia_clock(loaded, device, memory),
                      nvidia_throttles(loaded, device)};
    };
}

HealthReader amd_health(std::string bus_address, const std::filesystem::path& bus) {
    for (char& digit : bus_address)
        digit = static_cast<char>(std::tolower(static_cast<unsigned char>(digit)));
    std::error_code ignored;
    const std::filesystem::directory_iterator monitors(bus / bus_address / "hwmon", ignored);
    if (monitors == std::filesystem::directory_iterator()) return nothing_known;
    return [folder = monitors->path()] {
        return Health{amd_clock(folder / "freq1_input"), amd_clock(folder / "freq2_input")};
    };
}

HealthReader health_of(const std::string& back_end, const std::string& bus_address) {
    if (back_end == "cuda") return nvidia_health(bus_address);
    return back_end == "hip" ? amd_health(bus_address) : nothing_known;
}

}  // namespace regress
