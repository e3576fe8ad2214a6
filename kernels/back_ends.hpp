// Finds and loads back ends. Each but the CPU's is a module, regress-NAME.so, so that one program starts on a
// machine with no GPU runtime. Modules lie beside the program, in ../lib/regress, or in $REGRESS_MODULES.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/device.hpp"
#include "results/row.hpp"

namespace regress {

// cpu, cuda and hip, then any other that $REGRESS_MODULES holds. Loads nothing.
std::vector<std::string> back_end_names();

std::optional<std::filesystem::path> find_module(const std::string& name);

// The versions of a module's runtime and driver, in words. Throws Failure if it cannot be loaded.
std::string versions_of(const std::string& back_end);

// The model of each of a module's devices. Throws Failure with the reason if it has none.
std::vector<std::string> models_of(const std::string& back_end);

// `count` devices, from that one on. The CPU is as many devices as are asked for, which share its cores.
std::vector<std::unique_ptr<Device>> open_devices(const DeviceName& first, std::size_t count = 1);

}  // namespace regress
