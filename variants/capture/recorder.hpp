// The part of a profiler that records the inputs of each operator call (PyTorch pull request 81824).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "variants/capture/append_only_list.hpp"
#include "variants/tensor/tensor.hpp"

namespace regress::capture {

// How a tensor's dimensions are saved, in the order of the family's variants.
enum class Method : std::uint8_t { sizes_only, elementwise, object_copy, one_memcpy, two_memcpy };

using Inputs = std::span<const Tensor* const>;

struct DecodedTensor {
    const void* storage = nullptr;
    DType dtype = DType::float32;
    bool on_host = false;
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> strides;  // empty under Method::sizes_only

    bool operator==(const DecodedTensor&) const = default;
};

using DecodedEvent = std::vector<DecodedTensor>;

// What decoding must give for a call with these inputs.
DecodedEvent expected_event(Method method, Inputs inputs);

class Recorder {
public:
    using Record = void (Recorder::*)(Inputs);

    // The member that records one event. All events of one recorder use the same method.
    static Record recording(Method method);

    [[nodiscard]] std::vector<DecodedEvent> decode(Method method) const;

    // What the events occupy, in the lists and on the heap.
    [[nodiscard]] std::size_t bytes() const;

private:
    template <Method method>
    void record(Inputs inputs);

    enum class Tag : std::uint8_t { tensor, end_of_event };

    struct Metadata {
        const void* storage;
        DType dtype;
        bool on_host;
        std::uint32_t rank;
    };

    AppendOnlyList<Tag> tags_;
    AppendOnlyList<Metadata> metadata_;
    AppendOnlyList<std::int64_t> numbers_;
    AppendOnlyList<SizesAndStrides> objects_;
};

}  // namespace regress::capture
