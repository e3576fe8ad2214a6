// The part of a profiler that records the inputs of each operator call (PyTorch pull request 81824).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "variants/capture/append_only_list.hpp"
#include "variants/capture/sizes_and_strides.hpp"

namespace regress::capture {

// How a tensor's dimensions are saved: the variants of this family.
enum class Method : std::uint8_t { sizes_only, elementwise, object_copy, one_memcpy, two_memcpy };

struct Tensor {
    const void* storage;
    std::uint8_t dtype;
    std::uint8_t device;
    SizesAndStrides dimensions;
};

struct DecodedTensor {
    const void* storage = nullptr;
    std::uint8_t dtype = 0;
    std::uint8_t device = 0;
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> strides;  // empty under Method::sizes_only

    bool operator==(const DecodedTensor&) const = default;
};

using DecodedEvent = std::vector<DecodedTensor>;

// What decoding must give for a call with these inputs.
DecodedEvent expected_event(Method method, std::span<const Tensor> inputs);

class Recorder {
public:
    // All events of one recorder use the same method.
    template <Method method>
    void record(std::span<const Tensor> inputs);

    [[nodiscard]] std::vector<DecodedEvent> decode(Method method) const;

    // What the events occupy, in the lists and on the heap.
    [[nodiscard]] std::size_t bytes() const;

private:
    enum class Tag : std::uint8_t { tensor, end_of_event };

    struct Metadata {
        const void* storage;
        std::uint8_t dtype;
        std::uint8_t device;
        std::uint32_t rank;
    };

    AppendOnlyList<Tag> tags_;
    AppendOnlyList<Metadata> metadata_;
    AppendOnlyList<std::int64_t> numbers_;
    AppendOnlyList<SizesAndStrides> objects_;
};

}  // namespace regress::capture
