// The small tensor type that all families share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "variants/tensor/context.hpp"
#include "variants/tensor/sizes_and_strides.hpp"

namespace regress {

// Both have four bytes, so what only moves elements treats them alike.
enum class DType : std::uint8_t { float32, int32 };

using Shape = std::vector<std::int64_t>;
using Sizes = std::span<const std::int64_t>;

// A view of a device's memory. Copies share that memory. Strides count elements.
class Tensor {
public:
    Tensor() = default;

    // Contiguous, and not initialised. Throws Failure if kernels could not index it.
    Tensor(Context& context, Sizes sizes, DType dtype = DType::float32,
           Allocation allocation = Allocation::cached);

    [[nodiscard]] Context& context() const { return *context_; }
    [[nodiscard]] const void* storage() const { return storage_.get(); }
    [[nodiscard]] DType dtype() const { return dtype_; }

    // The first element, on the device.
    template <typename Element = float>
    [[nodiscard]] Element* data() const {
        return reinterpret_cast<Element*>(data_);
    }

    [[nodiscard]] const SizesAndStrides& dimensions() const { return dimensions_; }
    [[nodiscard]] std::size_t rank() const { return dimensions_.rank(); }
    [[nodiscard]] Sizes sizes() const { return dimensions_.sizes(); }
    [[nodiscard]] Sizes strides() const { return dimensions_.strides(); }
    [[nodiscard]] std::int64_t count() const { return count_; }
    [[nodiscard]] bool is_contiguous() const { return contiguous_; }

    // Views. Each throws Failure for arguments that do not fit.
    [[nodiscard]] Tensor narrow(std::size_t axis, std::int64_t start, std::int64_t length) const;
    [[nodiscard]] Tensor permute(const std::vector<std::size_t>& axes) const;
    [[nodiscard]] Tensor reshape(Sizes sizes) const;  // of a contiguous tensor

    // New memory for the same sizes, with the axes in the same order in it.
    [[nodiscard]] Tensor empty_like() const;

private:
    void lay_out_contiguously(Sizes sizes);
    void update_summary();

    // What a loop over many tensors reads comes first, to share a cache line.
    float* data_ = nullptr;
    std::int64_t count_ = 0;
    DType dtype_ = DType::float32;
    bool contiguous_ = true;
    SizesAndStrides dimensions_;
    Context* context_ = nullptr;
    std::shared_ptr<void> storage_;
};

}  // namespace regress
