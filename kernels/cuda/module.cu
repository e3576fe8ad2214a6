#include <cuda_runtime.h>

#define GPU(name) cuda##name
#define REGRESS_ARGUMENT __grid_constant__
#define REGRESS_IN_PLACE(kernel) kernel
#include "kernels/gpu/entries.cuh"

namespace regress::gpu {

DeviceFacts read_facts(int index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "read the device's properties");
    return facts_from(properties, index);
}

cudaError_t allocate_pinned(void** memory, std::size_t bytes) {
    return cudaMallocHost(memory, bytes);
}

cudaError_t release_pinned(void* memory) {
    return cudaFreeHost(memory);
}

}  // namespace regress::gpu

regress::BackEnd* regress_back_end(std::uint64_t signature) {
    return regress::gpu::back_end_for(signature);
}
