#include "results/profile.hpp"

namespace regress::inline results {

double Profile::total() const {
    double sum = 0;
    for (const Stack& stack : stacks) sum += stack.amount;
    return sum;
}

std::size_t FramePlaces::place_of(const Frame& frame) {
    const auto [entry, is_new] = places_.try_emplace(frame, profile_->frames.size());
    if (is_new) profile_->frames.push_back(frame);
    return entry->second;
}

}  // namespace regress::inline results
