#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace regress {

// A tensor's dimensions: inline up to rank five, on the heap above.
class SizesAndStrides {
public:
    static constexpr std::size_t inline_rank = 5;

    // All zero.
    explicit SizesAndStrides(std::size_t rank = 0);
    SizesAndStrides(const SizesAndStrides& other);
    SizesAndStrides& operator=(const SizesAndStrides& other);
    ~SizesAndStrides();

    [[nodiscard]] std::size_t rank() const { return rank_; }
    [[nodiscard]] bool is_inline() const { return rank_ <= inline_rank; }

    // The sizes, then the strides. Inline, each half has room for five whatever the rank.
    [[nodiscard]] std::span<const std::int64_t> block() const {
        return is_inline() ? std::span<const std::int64_t>(inline_block_)
                           : std::span<const std::int64_t>(heap_block_, 2 * rank_);
    }
    [[nodiscard]] std::span<const std::int64_t> sizes() const { return block().first(rank_); }
    [[nodiscard]] std::span<const std::int64_t> strides() const {
        return block().subspan(block().size() / 2, rank_);
    }

    void set(std::size_t axis, std::int64_t size, std::int64_t stride) {
        std::int64_t* const numbers = is_inline() ? inline_block_.data() : heap_block_;
        numbers[axis] = size;
        numbers[block().size() / 2 + axis] = stride;
    }

private:
    void copy_block(const SizesAndStrides& other);

    std::size_t rank_ = 0;
    union {
        std::array<std::int64_t, 2 * inline_rank> inline_block_;
        std::int64_t* heap_block_;
    };
};

static_assert(sizeof(SizesAndStrides) == 88);

}  // namespace regress
