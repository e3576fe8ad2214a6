// Reverse-mode differentiation.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "variants/dispatch/variable.hpp"

namespace regress::dispatch {

// From the gradient of an operator's result, those of its one or two inputs. The first is the one that an
// in-place operator overwrites.
using Backward = std::function<std::array<Tensor, 2>(const Tensor& gradient)>;

struct Node {
    std::array<std::shared_ptr<Node>, 2> inputs;
    Backward backward;  // empty for a leaf, which keeps its gradient
    std::uint64_t depth = 0;
    std::optional<Tensor> gradient;
};

// A variable whose gradient is wanted.
Variable leaf(const Tensor& tensor, const Class& type);

// After `propagate`. Throws Failure if none reached the leaf.
const Tensor& gradient_of(const Variable& leaf);

// Notes that the result came from these inputs. `second` may be null.
void record(Object& result, const Object& first, const Object* second, Backward backward);

// The same, where `changed` is both the result and the first input.
void record_in_place(Object& changed, const Object* second, Backward backward);

// The whole of a variable, as another class.
Variable view_as(const Variable& variable, const Class& type);

void propagate(const Variable& result, const Tensor& gradient);

}  // namespace regress::dispatch
