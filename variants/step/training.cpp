#include "variants/step/training.hpp"

#include <algorithm>
#include <array>

#include "util/errors.hpp"
#include "variants/dispatch/convolution.hpp"
#include "variants/dispatch/history.hpp"
#include "variants/dispatch/network.hpp"
#include "variants/tensor/elementwise.hpp"

namespace regress::step {

struct Model {
    dispatch::Layout layout;
    std::vector<Tensor> samples;
    std::vector<std::uint32_t> group_sizes;
    Tensor target;
    std::vector<Tensor> parameters;  // the blocks' weights, then the embedding
    std::vector<Array> updated;
};

namespace {

constexpr std::size_t blocks = 2;
constexpr std::int64_t channels = 16;
constexpr float learning_rate = 1.0F / 1024;
constexpr std::size_t steps_in_a_profile = 128;

// a + scale × b
Array plain_add(Array a, const Array& b, float scale = 1) {
    for (std::size_t i = 0; i < a.values.size(); ++i) a.values[i] += scale * b.values[i];
    return a;
}

Tensor in_layout(const Tensor& images, dispatch::Layout layout) {
    return layout == dispatch::Layout::channels_last ? dispatch::to_channels_last(images) : images;
}

class Training : public Workload {
public:
    Training(std::shared_ptr<const Model> model, Methods methods)
        : model_(std::move(model)),
          methods_(methods),
          dispatcher_(dispatch::dispatcher_for(methods.dispatch)) {}

    void check() override {
        capture::Recorder recorder;
        const dispatch::Observer profiler = profiler_for(recorder);
        std::vector<capture::DecodedEvent> seen;
        const std::vector<Tensor> updated = step([&](capture::Inputs inputs) {
            profiler(inputs);
            seen.push_back(capture::expected_event(methods_.capture, inputs));
        });
        for (std::size_t i = 0; i < model_->updated.size(); ++i)
            expect_equal(updated.at(i), model_->updated[i], "an updated parameter",
                         dispatch::weight_tolerance);
        if (seen.empty() || recorder.decode(methods_.capture) != seen)
            throw Failure("the profile does not decode to what was recorded");
    }

    void run(std::size_t calls) override {
        for (std::size_t done = 0; done < calls; done += steps_in_a_profile) {
            capture::Recorder recorder;
            const dispatch::Observer profiler = profiler_for(recorder);
            for (std::size_t i = 0; i < std::min(calls - done, steps_in_a_profile); ++i) keep(step(profiler));
            keep(recorder);
        }
    }

private:
    [[nodiscard]] dispatch::Observer profiler_for(capture::Recorder& recorder) const {
        return [&recorder, record = capture::Recorder::recording(methods_.capture)](capture::Inputs inputs) {
            (recorder.*record)(inputs);
        };
    }

    // The updates go to new tensors, so that every step does the same work.
    [[nodiscard]] std::vector<Tensor> step(const dispatch::Observer& profiler) const {
        const Model& model = *model_;
        const Tensor& embedding = model.parameters.back();
        std::vector<const Tensor*> samples;
        samples.reserve(model.samples.size());
        for (const Tensor& sample : model.samples) samples.push_back(&sample);

        profiler(samples);
        const Tensor batch = cat::concatenate(methods_.cat, model.samples, 0);
        profiler(std::array{&embedding});
        const Tensor tiled = tile::forward(methods_.tile, embedding, model.group_sizes);
        const dispatch::Variable offsets =
            dispatch::leaf(tiled.reshape(batch.sizes()), dispatch::plain_tensor);
        dispatch::Variables weights;
        for (std::size_t i = 0; i < 2 * blocks; ++i)
            weights.push_back(dispatch::leaf(model.parameters[i], dispatch::plain_tensor));

        profiler(std::array<const Tensor*, 2>{&batch, &offsets->tensor});
        const dispatch::Variable images =
            dispatcher_.add(dispatcher_.wrap(in_layout(batch, model.layout)), offsets);
        const dispatch::Variable output = dispatch::run_blocks(dispatcher_, images, weights, profiler);
        dispatcher_.expect_class_of(output);
        // The loss is half the squared distance to the target.
        dispatch::propagate(output, add(output->tensor, model.target, -1));

        std::vector<Tensor> updated;
        updated.reserve(model.parameters.size());
        for (const dispatch::Variable& each : weights)
            updated.push_back(add(each->tensor, dispatch::gradient_of(each), -learning_rate));
        const Tensor& of_offsets = dispatch::gradient_of(offsets);
        const Tensor of_tiled =
            (of_offsets.is_contiguous() ? of_offsets : contiguous_copy(of_offsets)).reshape(tiled.sizes());
        updated.push_back(
            add(embedding, tile::gradient(methods_.tile, of_tiled, model.group_sizes), -learning_rate));
        return updated;
    }

    std::shared_ptr<const Model> model_;
    Methods methods_;
    dispatch::Dispatcher dispatcher_;
};

}  // namespace

std::shared_ptr<const Model> make_model(Context& context, Size size) {
    stats::Random random(1);
    const auto model = std::make_shared<Model>(Model{size.layout});
    std::vector<Array> samples(size.batch);
    model->group_sizes.resize(size.batch / 2);
    for (Array& sample : samples) {
        sample = random_array({1, channels, size.side, size.side}, 4, random);
        model->samples.push_back(upload(context, sample));
        ++model->group_sizes[random.below(model->group_sizes.size())];
    }
    const Array batch = cat::concatenate(samples, 0);
    const Array target = random_array(batch.sizes, 4, random);
    const Array embedding = random_array({size.batch / 2, channels * size.side * size.side}, 4, random);
    model->target = in_layout(upload(context, target), size.layout);

    dispatch::PlainNetwork network(blocks, channels, random);
    const Array tiled = tile::forward(embedding, model->group_sizes);
    auto [of_images, gradients] =
        network.backward(plain_add(network.forward(plain_add(batch, tiled)), target, -1));
    gradients.push_back(tile::gradient({tiled.sizes, of_images.values}, model->group_sizes));
    for (std::size_t i = 0; i < gradients.size(); ++i) {
        const Array& parameter = i < network.weights().size() ? network.weights()[i] : embedding;
        model->parameters.push_back(upload(context, parameter));
        model->updated.push_back(plain_add(parameter, gradients[i], -learning_rate));
    }
    return model;
}

std::unique_ptr<Workload> training(std::shared_ptr<const Model> model, Methods methods) {
    return std::make_unique<Training>(std::move(model), methods);
}

}  // namespace regress::step
