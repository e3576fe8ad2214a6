#include "variants/dispatch/convolution.hpp"
#include "variants/dispatch/history.hpp"
#include "variants/dispatch/network.hpp"
#include "variants/dispatch/workloads.hpp"

namespace regress::dispatch {
namespace {

constexpr std::size_t residual_blocks = 3;
constexpr std::int64_t residual_channels = 16;
constexpr std::int64_t residual_side = 12;

struct Chain {
    Tensor images;
    std::vector<Tensor> weights;
    Tensor output_gradient;
    Array output;
    PlainNetwork::Gradients gradients;
};

class ResidualPasses : public Workload {
public:
    ResidualPasses(Method method, std::shared_ptr<const Chain> chain)
        : dispatcher_(dispatcher_for(method)), chain_(std::move(chain)) {}

    void check() override {
        const Pass made = pass();
        dispatcher_.expect_class_of(made.output);
        expect_equal(made.output->tensor, chain_->output, "the output");
        expect_equal(gradient_of(made.images), chain_->gradients.images, "the images' gradient");
        for (std::size_t i = 0; i < made.weights.size(); ++i)
            expect_equal(gradient_of(made.weights[i]), chain_->gradients.weights[i], "a weight's gradient",
                         weight_tolerance);
    }

    void run(std::size_t calls) override {
        for (std::size_t i = 0; i < calls; ++i) keep(pass());
    }

private:
    struct Pass {
        Variable images;
        Variables weights;
        Variable output;
    };

    // Only the images are of the subclass: it spreads from them.
    [[nodiscard]] Pass pass() const {
        Pass made{leaf(chain_->images, *dispatcher_.type)};
        for (const Tensor& weights : chain_->weights) made.weights.push_back(leaf(weights, plain_tensor));
        made.output = run_blocks(dispatcher_, made.images, made.weights);
        propagate(made.output, chain_->output_gradient);
        return made;
    }

    Dispatcher dispatcher_;
    std::shared_ptr<const Chain> chain_;
};

}  // namespace

Workloads residual_passes(Context& context, Layout layout) {
    const auto place = [&](const Array& array) {
        const Tensor tensor = upload(context, array);
        return layout == Layout::channels_last ? to_channels_last(tensor) : tensor;
    };
    stats::Random random(79321);
    PlainNetwork network(residual_blocks, residual_channels, random);
    const Array images =
        random_array({residual_batch, residual_channels, residual_side, residual_side}, 8, random);
    const Array output_gradient = random_array(images.sizes, 8, random);

    const auto chain =
        std::make_shared<Chain>(Chain{place(images), {}, place(output_gradient), network.forward(images)});
    chain->gradients = network.backward(output_gradient);
    for (const Array& weights : network.weights()) chain->weights.push_back(upload(context, weights));
    return [chain](const measure::Choice& choice) {
        return std::make_unique<ResidualPasses>(static_cast<Method>(choice.variant), chain);
    };
}

}  // namespace regress::dispatch
