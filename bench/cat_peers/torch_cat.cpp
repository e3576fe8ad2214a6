#include "torch_cat.hpp"

#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/StreamGuard.h>

#include <vector>

namespace regress {
namespace {

// PyTorch calls an AMD GPU CUDA too.
c10::Device device_of(const TorchCatProblem& problem) {
    return problem.gpu < 0 ? c10::Device(c10::kCPU)
                           : c10::Device(c10::kCUDA, static_cast<c10::DeviceIndex>(problem.gpu));
}

// Inference mode leaves out autograd's dispatch, so this is the quickest that a caller can have at::cat.
class AtenCat : public TorchCat {
public:
    // The id of a stream that PyTorch did not make is its address.
    explicit AtenCat(const TorchCatProblem& problem)
        : stream_(c10::Stream::UNSAFE, device_of(problem), reinterpret_cast<c10::StreamId>(problem.stream)),
          axis_(problem.axis),
          reuses_output_(problem.reuses_output) {
        const c10::InferenceMode inference;
        at::set_num_threads(problem.threads);
        const auto options = at::TensorOptions(at::kFloat).device(device_of(problem));
        for (std::size_t i = 0; i < problem.inputs; ++i)
            inputs_.push_back(
                at::from_blob(problem.data[i], {problem.sizes + i * problem.rank, problem.rank}, options));
    }

    const float* run(std::size_t calls) override {
        const c10::InferenceMode inference;
        const c10::StreamGuard on_our_stream(stream_);
        for (std::size_t i = 0; i < calls; ++i) {
            if (reuses_output_ && output_.defined()) {
                at::cat_out(output_, inputs_, axis_);
            } else {
                output_.reset();  // first, so that the allocator hands the same memory back
                output_ = at::cat(inputs_, axis_);
            }
        }
        return output_.data_ptr<float>();
    }

private:
    c10::Stream stream_;
    std::int64_t axis_;
    bool reuses_output_;
    std::vector<at::Tensor> inputs_;
    at::Tensor output_;
};

}  // namespace
}  // namespace regress

regress::TorchCat* regress_torch_cat(const regress::TorchCatProblem* problem) {
    return new regress::AtenCat(*problem);
}
