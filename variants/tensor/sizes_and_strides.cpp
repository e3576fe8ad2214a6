#include "variants/tensor/sizes_and_strides.hpp"

#include <algorithm>

namespace regress {

SizesAndStrides::SizesAndStrides(std::size_t rank) : rank_(rank), inline_block_() {
    if (!is_inline()) heap_block_ = new std::int64_t[2 * rank_]();
}

SizesAndStrides::SizesAndStrides(const SizesAndStrides& other) {
    copy_block(other);
}

SizesAndStrides& SizesAndStrides::operator=(const SizesAndStrides& other) {
    if (this == &other) return *this;
    if (!is_inline()) delete[] heap_block_;
    rank_ = 0;
    copy_block(other);
    return *this;
}

SizesAndStrides::~SizesAndStrides() {
    if (!is_inline()) delete[] heap_block_;
}

void SizesAndStrides::copy_block(const SizesAndStrides& other) {
    if (other.is_inline()) {
        inline_block_ = other.inline_block_;
    } else {
        heap_block_ = new std::int64_t[2 * other.rank_];
        std::ranges::copy(other.block(), heap_block_);
    }
    rank_ = other.rank_;
}

}  // namespace regress
