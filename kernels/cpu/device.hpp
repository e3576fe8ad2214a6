#pragma once

#include <cstddef>
#include <memory>

#include "kernels/cpu/processor.hpp"
#include "kernels/device.hpp"

namespace regress::cpu {

// Its kernels use up to `threads` threads.
std::unique_ptr<Device> make_device(std::size_t threads, Vectors vectors = best_vectors());

}  // namespace regress::cpu
