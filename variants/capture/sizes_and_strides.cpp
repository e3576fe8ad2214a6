#include "variants/capture/sizes_and_strides.hpp"

#include <algorithm>

namespace regress::capture {

SizesAndStrides::SizesAndStrides(std::span<const std::int64_t> sizes, std::span<const std::int64_t> strides)
    : rank_(sizes.size()), inline_block_() {
    if (!is_inline()) heap_block_ = new std::int64_t[2 * rank_];
    std::int64_t* block = is_inline() ? inline_block_.data() : heap_block_;
    std::ranges::copy(sizes, block);
    std::ranges::copy(strides, block + std::max(rank_, inline_rank));
}

SizesAndStrides::SizesAndStrides(const SizesAndStrides& other) : rank_(other.rank_) {
    if (is_inline()) {
        inline_block_ = other.inline_block_;
    } else {
        heap_block_ = new std::int64_t[2 * rank_];
        std::ranges::copy(other.block(), heap_block_);
    }
}

SizesAndStrides::~SizesAndStrides() {
    if (!is_inline()) delete[] heap_block_;
}

}  // namespace regress::capture
