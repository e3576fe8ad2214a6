// Makes a GPU function of each kernel. Left alone, a compiler may copy the arguments for each thread, so the
// including file has defined REGRESS_ARGUMENT, which qualifies them, and REGRESS_IN_PLACE, which reaches
// them.
#pragma once

#include "kernels/gpu/back_end.hpp"

namespace regress::gpu {

template <typename Kernel>
__global__ void entry(const REGRESS_ARGUMENT Kernel kernel) {
    const Kernel& arguments = REGRESS_IN_PLACE(kernel);
    arguments(kernels::Thread{{gridDim.x, blockDim.x, gridDim.y}, blockIdx.x, threadIdx.x, blockIdx.y});
}

template <typename... Kernel>
const void* entry_among(const std::tuple<Kernel...>* /*list*/, std::size_t number) {
    static const std::array<const void*, sizeof...(Kernel)> entries{
        reinterpret_cast<const void*>(&entry<Kernel>)...};
    return entries.at(number);
}

const void* entry_of(std::size_t kernel) {
    return entry_among(static_cast<const kernels::List*>(nullptr), kernel);
}

}  // namespace regress::gpu
