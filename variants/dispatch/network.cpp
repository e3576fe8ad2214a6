#include "variants/dispatch/network.hpp"

#include <algorithm>
#include <array>

namespace regress::dispatch {
namespace {

// Calls `visit(weight, from, to, pixels)` with the index of each weight, and of the planes that it joins.
template <typename Visit>
void for_each_link(const Array& images, Visit visit) {
    const std::int64_t channels = images.sizes[1];
    const std::int64_t pixels = images.sizes[2] * images.sizes[3];
    for (std::int64_t image = 0; image < images.sizes[0]; ++image) {
        for (std::int64_t from = 0; from < channels; ++from) {
            for (std::int64_t to = 0; to < channels; ++to)
                visit(from * channels + to, (image * channels + from) * pixels,
                      (image * channels + to) * pixels, pixels);
        }
    }
}

// relu(sum + conv(images))
Array plain_layer(const Array& images, const Array& weights, Array sum) {
    for_each_link(images, [&](std::int64_t weight, std::int64_t from, std::int64_t to, std::int64_t pixels) {
        for (std::int64_t i = 0; i < pixels; ++i)
            sum.values[to + i] += weights.values[weight] * images.values[from + i];
    });
    for (float& value : sum.values) value = std::max(value, 0.0F);
    return sum;
}

void undo_relu(Array& gradient, const Array& output) {
    for (std::size_t i = 0; i < gradient.values.size(); ++i)
        gradient.values[i] = output.values[i] > 0 ? gradient.values[i] : 0;
}

// Adds the images' gradient to `of_images`, and returns the weights'.
Array undo_convolution(const Array& gradient, const Array& images, const Array& weights, Array& of_images) {
    Array of_weights = zeros(weights.sizes);
    for_each_link(images, [&](std::int64_t weight, std::int64_t from, std::int64_t to, std::int64_t pixels) {
        float sum = 0;
        for (std::int64_t i = 0; i < pixels; ++i) {
            of_images.values[from + i] += weights.values[weight] * gradient.values[to + i];
            sum += images.values[from + i] * gradient.values[to + i];
        }
        of_weights.values[weight] += sum;
    });
    return of_weights;
}

}  // namespace

Variable run_blocks(const Dispatcher& dispatcher, Variable images, const Variables& weights,
                    const Observer& observer) {
    const auto call = [&](auto function, const auto&... inputs) {
        if (observer) observer(std::array<const Tensor*, sizeof...(inputs)>{&inputs->tensor...});
        return function(inputs...);
    };
    for (std::size_t i = 0; i + 1 < weights.size(); i += 2) {
        const Variable inner = call(dispatcher.relu_in_place, call(dispatcher.convolve, images, weights[i]));
        const Variable outer = call(dispatcher.convolve, inner, weights[i + 1]);
        images = call(dispatcher.relu_in_place, call(dispatcher.add_in_place, outer, images));
    }
    return images;
}

PlainNetwork::PlainNetwork(std::size_t blocks, std::int64_t channels, stats::Random& random)
    : weights_(2 * blocks, zeros({channels, channels})) {
    for (Array& weights : weights_) {
        for (float& weight : weights.values) {
            // Three links a channel keep the activations about the same size.
            if (random.below(channels) < 3) weight = random.coin() ? 1 : -1;
        }
    }
}

Array PlainNetwork::forward(const Array& images) {
    activations_ = {images};
    for (std::size_t i = 0; i < weights_.size(); ++i) {
        activations_.push_back(plain_layer(activations_[i], weights_[i],
                                           i % 2 == 0 ? zeros(images.sizes) : activations_[i - 1]));
    }
    return activations_.back();
}

PlainNetwork::Gradients PlainNetwork::backward(Array gradient) const {
    std::vector<Array> of_weights(weights_.size());
    for (std::size_t end = weights_.size(); end > 0; end -= 2) {
        undo_relu(gradient, activations_[end]);
        Array of_inner = zeros(gradient.sizes);
        of_weights[end - 1] = undo_convolution(gradient, activations_[end - 1], weights_[end - 1], of_inner);
        undo_relu(of_inner, activations_[end - 1]);
        // `gradient` already holds what the shortcut passes back.
        of_weights[end - 2] = undo_convolution(of_inner, activations_[end - 2], weights_[end - 2], gradient);
    }
    return {std::move(gradient), std::move(of_weights)};
}

}  // namespace regress::dispatch
