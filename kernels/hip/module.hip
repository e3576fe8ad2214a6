// Before the runtime, whose macro __noinline__ breaks this header of libstdc++ 12.
#include <memory>

#include <hip/hip_runtime.h>

#define GPU(name) hip##name
#define REGRESS_ARGUMENT

// Through the parameter itself, hipcc 5.2 gives every thread a private copy of a table: the very regression
// that cat/spilled shows. A kernel's only argument lies at the start of this segment.
#define REGRESS_IN_PLACE(kernel) (*(decltype(&kernel))__builtin_amdgcn_kernarg_segment_ptr())

#include "kernels/gpu/entries.cuh"
#include "regress/variants/amd_cache.hpp"

namespace regress::gpu {

DeviceFacts read_facts(int index) {
    hipDeviceProp_t properties{};
    check(hipGetDeviceProperties(&properties, index), "read the device's properties");
    DeviceFacts facts = facts_from(properties, index);
    facts.cache_bytes = variants::amd_last_level_cache_bytes(facts.cache_bytes, properties.totalGlobalMem);
    return facts;
}

hipError_t allocate_pinned(void** memory, std::size_t bytes) {
    return hipHostMalloc(memory, bytes, hipHostMallocDefault);
}

hipError_t release_pinned(void* memory) {
    return hipHostFree(memory);
}

}  // namespace regress::gpu

regress::BackEnd* regress_back_end(std::uint64_t signature) {
    return regress::gpu::back_end_for(signature);
}
