// A GPU's clocks and what holds them back, where its driver tells.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace regress {

struct Health {
    std::optional<double> clock_mhz;
    std::optional<double> memory_clock_mhz;
    std::vector<std::string> throttled_by;
};

using HealthReader = std::function<Health()>;

// Through NVIDIA's management library. Without it, or without that device, all readings are empty.
HealthReader nvidia_health(const std::string& bus_address, const std::string& library = "libnvidia-ml.so.1");

// Through the files of Linux's amdgpu driver, which give the clocks alone.
HealthReader amd_health(std::string bus_address, const std::filesystem::path& bus = "/sys/bus/pci/devices");

HealthReader health_of(const std::string& back_end, const std::string& bus_address);

}  // namespace regress
