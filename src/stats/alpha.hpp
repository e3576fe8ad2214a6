#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>

namespace regress::stats {

// The chance of a false alarm that a family of tests may take together. It can be split and moved but not
// copied, so no part of it is spent twice.
class Alpha {
public:
    explicit Alpha(double chance) : left_(chance) {}
    Alpha(Alpha&& other) noexcept : left_(std::exchange(other.left_, 0)), taken_(other.taken_) {}
    Alpha& operator=(Alpha&&) = delete;
    ~Alpha() = default;

    [[nodiscard]] double left() const { return left_; }

    // That share of what is left.
    Alpha take(double share) {
        const double part = left_ * share;
        left_ -= part;
        return Alpha(part);
    }

    // An equal share for one of the `count` tests that are still to come.
    Alpha take_one_of(std::size_t count) { return take(1 / static_cast<double>(count)); }

    // Where their number is not known: the shares 1/2, 1/6, 1/12, …, which add up to one.
    Alpha take_next() { return take_one_of(++taken_ + 1); }

    // All of it, as the level of one test.
    double spend() && {
        if (left_ <= 0) throw std::logic_error("this alpha has been spent");
        return std::exchange(left_, 0);
    }

private:
    double left_;
    std::size_t taken_ = 0;
};

}  // namespace regress::stats
