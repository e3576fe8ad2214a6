#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace regress::capture {

// A chain of fixed blocks. Elements never move, so a profiler can append without a pause to grow.
template <typename Element>
class AppendOnlyList {
public:
    static constexpr std::size_t block_size = 1024;

    AppendOnlyList() = default;
    AppendOnlyList(const AppendOnlyList&) = delete;
    AppendOnlyList& operator=(const AppendOnlyList&) = delete;

    ~AppendOnlyList() {  // NOLINT(modernize-use-equals-default): it has a body
        for (Element* block : blocks_) {
            std::destroy(block, block == blocks_.back() ? next_ : block + block_size);
            std::allocator<Element>().deallocate(block, block_size);
        }
    }

    void append(const Element& element) {
        if (next_ == end_) [[unlikely]]
            add_block();
        std::construct_at(next_, element);
        ++next_;
    }

    // One memcpy, unless the elements cross the end of a block.
    void append_all(std::span<const Element> elements)
        requires std::is_trivially_copyable_v<Element>
    {
        if (!elements.empty() && std::ssize(elements) <= end_ - next_) [[likely]] {
            std::memcpy(next_, elements.data(), elements.size_bytes());
            next_ += elements.size();
            return;
        }
        for (const Element& element : elements) append(element);
    }

    [[nodiscard]] std::size_t size() const { return blocks_.size() * block_size - (end_ - next_); }
    [[nodiscard]] std::size_t bytes() const { return size() * sizeof(Element); }

    const Element& operator[](std::size_t index) const {
        return blocks_[index / block_size][index % block_size];
    }

private:
    [[gnu::noinline]] void add_block() {
        blocks_.push_back(std::allocator<Element>().allocate(block_size));
        next_ = blocks_.back();
        end_ = next_ + block_size;
    }

    std::vector<Element*> blocks_;
    Element* next_ = nullptr;
    Element* end_ = nullptr;
};

}  // namespace regress::capture
