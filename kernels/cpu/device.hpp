#pragma once

#include <cstddef>
#include <memory>

#include "kernels/cpu/processor.hpp"
#include "kernels/device.hpp"

namespace regress::cpu {

// Of the last level.
std::size_t read_cache_bytes();

// Its kernels use up to `threads` threads.
std::unique_ptr<Device> make_device(std::size_t threads, Vectors vectors = best_vectors(),
                                    std::size_t cache_bytes = read_cache_bytes());

}  // namespace regress::cpu
