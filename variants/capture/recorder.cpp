#include "variants/capture/recorder.hpp"

#include <algorithm>
#include <array>

namespace regress::capture {
namespace {

std::vector<std::int64_t> to_vector(std::span<const std::int64_t> numbers) {
    return {numbers.begin(), numbers.end()};
}

}  // namespace

template <Method method>
void Recorder::record(Inputs inputs) {
    for (const Tensor* tensor : inputs) {
        const SizesAndStrides& dimensions = tensor->dimensions();
        tags_.append(Tag::tensor);
        metadata_.append({tensor->storage(), tensor->dtype(), tensor->context().facts().is_host,
                          static_cast<std::uint32_t>(dimensions.rank())});
        if constexpr (method == Method::sizes_only) {
            for (const std::int64_t size : dimensions.sizes()) numbers_.append(size);
        } else if constexpr (method == Method::elementwise) {
            for (const std::int64_t size : dimensions.sizes()) numbers_.append(size);
            for (const std::int64_t stride : dimensions.strides()) numbers_.append(stride);
        } else if constexpr (method == Method::object_copy) {
            objects_.append(dimensions);
        } else if constexpr (method == Method::one_memcpy) {
            numbers_.append_all(dimensions.block());
        } else {
            numbers_.append_all(dimensions.sizes());
            numbers_.append_all(dimensions.strides());
        }
    }
    tags_.append(Tag::end_of_event);
}

Recorder::Record Recorder::recording(Method method) {
    constexpr std::array members{
        &Recorder::record<Method::sizes_only>, &Recorder::record<Method::elementwise>,
        &Recorder::record<Method::object_copy>, &Recorder::record<Method::one_memcpy>,
        &Recorder::record<Method::two_memcpy>};
    return members.at(static_cast<std::size_t>(method));
}

std::vector<DecodedEvent> Recorder::decode(Method method) const {
    std::size_t next_number = 0;
    const auto take_numbers = [&](std::size_t rank) {
        std::vector<std::int64_t> numbers(rank);
        for (std::size_t i = 0; i < rank; ++i) numbers[i] = numbers_[next_number + i];
        next_number += method == Method::one_memcpy ? std::max(rank, SizesAndStrides::inline_rank) : rank;
        return numbers;
    };

    std::vector<DecodedEvent> events(1);
    for (std::size_t tag = 0, tensor = 0; tag < tags_.size(); ++tag) {
        if (tags_[tag] == Tag::end_of_event) {
            events.emplace_back();
            continue;
        }
        const Metadata& metadata = metadata_[tensor];
        DecodedTensor& decoded =
            events.back().emplace_back(DecodedTensor{metadata.storage, metadata.dtype, metadata.on_host});
        if (method == Method::object_copy) {
            decoded.sizes = to_vector(objects_[tensor].sizes());
            decoded.strides = to_vector(objects_[tensor].strides());
        } else {
            decoded.sizes = take_numbers(metadata.rank);
            if (method != Method::sizes_only) decoded.strides = take_numbers(metadata.rank);
        }
        ++tensor;
    }
    events.pop_back();
    return events;
}

std::size_t Recorder::bytes() const {
    std::size_t total = tags_.bytes() + metadata_.bytes() + numbers_.bytes() + objects_.bytes();
    for (std::size_t i = 0; i < objects_.size(); ++i) {
        if (!objects_[i].is_inline()) total += objects_[i].block().size_bytes();
    }
    return total;
}

DecodedEvent expected_event(Method method, Inputs inputs) {
    DecodedEvent event;
    for (const Tensor* tensor : inputs) {
        event.push_back({tensor->storage(), tensor->dtype(), tensor->context().facts().is_host,
                         to_vector(tensor->sizes())});
        if (method != Method::sizes_only) event.back().strides = to_vector(tensor->strides());
    }
    return event;
}

}  // namespace regress::capture
