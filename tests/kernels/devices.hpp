#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "variants/tensor/context.hpp"

namespace regress {

// The emulation takes a long time over blocks of a real size, so a large test does without them.
enum class Weight : std::uint8_t { light, heavy };

// Runs the test on the emulated GPU and on several kinds of CPU, or else on $REGRESS_TEST_DEVICE alone.
// New memory is poisoned. Tests that use this have the tag [device].
void on_each_device(Weight weight, const std::function<void(Context&)>& test);

// The first `count` emulated GPUs.
std::vector<std::unique_ptr<Device>> emulated_devices(int count = 1);

}  // namespace regress
