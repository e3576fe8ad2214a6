// What kernels/cuda/module.cu is to CUDA.
#include "tests/kernels/emulated_runtime.hpp"

using regress::emulation::dim3;

#define GPU(name) regress::emulation::name
#include "kernels/cpu/device.hpp"
#include "kernels/cpu/run.hpp"
#include "kernels/gpu/back_end.hpp"

namespace regress::gpu {
namespace {

#ifdef REGRESS_EMULATE_QUICKLY
// Whole jobs run on the module, and one thread after another would take a thousand times as long as a GPU.
template <typename Kernel>
void run_grid(const void* arguments, kernels::Grid grid) {
    thread_local cpu::Processor processor{.vectors = cpu::best_vectors(),
                                          .cache_bytes = cpu::read_cache_bytes()};
    cpu::run(*static_cast<const Kernel*>(arguments), grid, processor);
}
#else
template <typename Kernel>
void run_grid(const void* arguments, kernels::Grid grid) {
    const Kernel& kernel = *static_cast<const Kernel*>(arguments);
    for (kernels::Index row = grid.rows; row-- > 0;) {
        for (kernels::Index block = grid.blocks; block-- > 0;) {
            for (kernels::Index lane = grid.lanes; lane-- > 0;) kernel({grid, block, lane, row});
        }
    }
}
#endif

}  // namespace

const void* entry_of(std::size_t kernel) {
    static constexpr auto functions = kernels::table_of([](auto type) {
        using Kernel = typename decltype(type)::type;
        return emulation::Function{run_grid<Kernel>, sizeof(Kernel)};
    });
    return &functions.at(kernel);
}

DeviceFacts read_facts(int index) {
    // So that the nodes of a test cluster have different models.
    const char* node = std::getenv("SLURMD_NODENAME");
    // NOLINTBEGIN(readability-identifier-naming): these are the runtime's names
    const struct {
        std::string name;
        int multiProcessorCount;
        kernels::Index maxThreadsPerBlock;
        int l2CacheSize;
    } properties{"a host emulation, for tests" + (node != nullptr ? std::string(" on ") + node : ""),
                 index == 0 ? 3 : 1, emulation::most_lanes(index), 4096};
    // NOLINTEND(readability-identifier-naming)
    return facts_from(properties, index);
}

emulation::Error_t allocate_pinned(void** memory, std::size_t bytes) {
    return emulation::MallocHost(memory, bytes);
}

emulation::Error_t release_pinned(void* memory) {
    return emulation::FreeHost(memory);
}

}  // namespace regress::gpu

regress::BackEnd* regress_back_end(std::uint64_t signature) {
    return regress::gpu::back_end_for(signature);
}

regress::BackEnd& regress::emulation::back_end() {
    return *regress_back_end(module_signature());
}
