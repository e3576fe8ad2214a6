// PyTorch's cat as a module, which run.py compiles against whichever PyTorch is installed. That may use
// another C++ library than we do, so no standard type crosses this interface.
#pragma once

#include <cstddef>
#include <cstdint>

namespace regress {

struct TorchCatProblem {
    int gpu;       // its index, or -1 for the CPU
    void* stream;  // the GPU runtime's
    int threads;
    std::size_t inputs;
    std::size_t rank;
    float* const* data;         // of each input, on the device
    const std::int64_t* sizes;  // `rank` for each input
    std::int64_t axis;
    bool reuses_output;  // as with `out=`
};

class TorchCat {
public:
    TorchCat() = default;
    TorchCat(const TorchCat&) = delete;
    TorchCat& operator=(const TorchCat&) = delete;
    virtual ~TorchCat() = default;

    // Queues that many calls, and gives the last one's output.
    virtual const float* run(std::size_t calls) = 0;
};

}  // namespace regress

// The caller owns the result.
extern "C" regress::TorchCat* regress_torch_cat(const regress::TorchCatProblem* problem);
