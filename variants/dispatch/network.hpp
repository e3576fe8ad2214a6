// A chain of residual blocks: x → relu(x + conv(relu(conv(x)))), with the sum and both relus in place.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "variants/dispatch/dispatcher.hpp"
#include "variants/tensor/host.hpp"

namespace regress::dispatch {

// Sees the inputs of each operator, as a profiler does.
using Observer = std::function<void(std::span<const Tensor* const> inputs)>;

// Two weights a block.
Variable run_blocks(const Dispatcher& dispatcher, Variable images, const Variables& weights,
                    const Observer& observer = {});

// The same on the host, by plain loops.
class PlainNetwork {
public:
    // The weights are -1, 0 and 1. Whole inputs then stay whole, and no rounding can tip a relu over.
    PlainNetwork(std::size_t blocks, std::int64_t channels, stats::Random& random);

    [[nodiscard]] const std::vector<Array>& weights() const { return weights_; }

    Array forward(const Array& images);

    struct Gradients {
        Array images;
        std::vector<Array> weights;
    };

    // Of the last forward pass.
    [[nodiscard]] Gradients backward(Array gradient) const;

private:
    std::vector<Array> weights_;
    std::vector<Array> activations_;  // the input of each convolution, then the output
};

// A weight's gradient sums thousands of products, which may round.
inline constexpr float weight_tolerance = 1e-5F;

}  // namespace regress::dispatch
