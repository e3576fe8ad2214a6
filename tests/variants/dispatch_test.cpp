#include "tests/kernels/devices.hpp"
#include "tests/kernels/emulated_runtime.hpp"
#include "tests/support/catch.hpp"
#include "variants/dispatch/convolution.hpp"
#include "variants/dispatch/history.hpp"
#include "variants/dispatch/network.hpp"

using namespace regress;
using namespace regress::stats;

namespace {

using dispatch::Class;
using dispatch::Method;
using dispatch::plain_tensor;
using dispatch::Variable;

constexpr std::array checking_methods{Method::wrapper, Method::inline_check, Method::subclass,
                                      Method::subclass_fast};

Class::Methods logging_to(std::string& log) {
    return {{dispatch::hook_name,
             [&log](const Class& self, auto function, const auto& types, const auto& arguments) {
                 log += self.name;
                 return dispatch::pass_through(self, function, types, arguments);
             }}};
}

// Forward and back, checked against the plain network.
void check_blocks(Context& context, Method method, const Shape& sizes, bool channels_last) {
    Random random(sizes[1]);
    dispatch::PlainNetwork network(2, sizes[1], random);
    const Array images = random_array(sizes, 8, random);
    const Array gradient = random_array(sizes, 8, random);
    const auto place = [&](const Array& array) {
        return channels_last ? dispatch::to_channels_last(upload(context, array)) : upload(context, array);
    };
    const dispatch::Dispatcher dispatcher = dispatch::dispatcher_for(method);
    const Variable input = dispatch::leaf(place(images), *dispatcher.type);
    dispatch::Variables weights;
    for (const Array& each : network.weights())
        weights.push_back(dispatch::leaf(upload(context, each), plain_tensor));

    const Variable output = dispatch::run_blocks(dispatcher, input, weights);
    dispatch::propagate(output, place(gradient));
    dispatcher.expect_class_of(output);
    expect_equal(output->tensor, network.forward(images), "the output");
    const auto expected = network.backward(gradient);
    expect_equal(dispatch::gradient_of(input), expected.images, "the images' gradient");
    for (std::size_t i = 0; i < weights.size(); ++i)
        expect_equal(dispatch::gradient_of(weights[i]), expected.weights[i], "a weight's gradient");
}

}  // namespace

TEST_CASE("the plain network's gradient is its slope") {
    Random random(1);
    dispatch::PlainNetwork network(2, 4, random);
    Array images = zeros({1, 4, 1, 2});
    for (float& value : images.values) value = static_cast<float>(4 * random.uniform() - 1);
    const Array direction = random_array(images.sizes, 3, random);
    const auto loss = [&](const Array& at) {
        const Array output = network.forward(at);
        double sum = 0;
        for (std::size_t i = 0; i < output.values.size(); ++i) sum += output.values[i] * direction.values[i];
        return sum;
    };
    const double here = loss(images);
    const Array gradient = network.backward(direction).images;
    CHECK(gradient.values != zeros(images.sizes).values);
    for (std::size_t i = 0; i < images.values.size(); ++i) {
        Array moved = images;
        moved.values[i] += 1.0F / 256;
        CHECK(256 * (loss(moved) - here) == Approx(gradient.values[i]).margin(0.02));
    }
}

TEST_CASE("residual blocks are right through every dispatcher and in both layouts", "[device]") {
    on_each_device(Weight::light, [](Context& context) {
        for (const Method method : {Method::direct, Method::wrapper, Method::inline_check, Method::subclass,
                                    Method::subclass_fast}) {
            for (const Shape& sizes : {Shape{1, 3, 1, 1}, Shape{3, 5, 3, 2}, Shape{2, 16, 4, 4}}) {
                CAPTURE(method, sizes);
                CHECK_NOTHROW(check_blocks(context, method, sizes, false));
                CHECK_NOTHROW(check_blocks(context, method, sizes, true));
            }
        }
    });
}

TEST_CASE("a subclass that wraps its results makes the backward pass copy") {
    Context context(emulation::back_end().open(0));
    const auto launches_of = [&](Method method) {
        const std::size_t before = emulation::totals().launches;
        check_blocks(context, method, {1, 4, 2, 2}, false);
        return emulation::totals().launches - before;
    };
    constexpr std::size_t in_place_operators = 6;
    CHECK(launches_of(Method::subclass) == launches_of(Method::direct) + 3 * in_place_operators);
    CHECK(launches_of(Method::subclass_fast) == launches_of(Method::direct));
}

TEST_CASE("every dispatcher that checks gives a call to the most derived hook") {
    Context context(emulation::back_end().open(0));
    const Tensor pair = upload(context, {{2}, {1, 2}});
    std::string log;
    const Class parent("parent", &plain_tensor, logging_to(log));
    const Class child("child", &parent);
    const Class stranger("stranger", &plain_tensor, logging_to(log));
    const auto as = [&](const Class& type) { return std::make_shared<dispatch::Object>(pair, &type); };
    for (const Method method : checking_methods) {
        CAPTURE(method);
        const dispatch::Dispatcher dispatcher = dispatch::dispatcher_for(method);
        log.clear();
        CHECK(dispatcher.add(as(plain_tensor), as(plain_tensor))->type == &plain_tensor);
        CHECK(dispatcher.add(as(plain_tensor), as(parent))->type == &parent);
        const Variable product = dispatcher.multiply(as(parent), as(child));
        CHECK(product->type == &child);
        CHECK(download(product->tensor).values == std::vector<float>{1, 4});
        CHECK(dispatcher.split(as(parent), 2).at(1)->type == &parent);
        CHECK(log == "parentchildparent");
        CHECK_THROWS_WITH(dispatcher.add(as(parent), as(stranger)), "parent does not mix with stranger");
        CHECK_THROWS_WITH(dispatcher.split(as(parent), 3), has("3 equal parts"));
        // That error left hooks on.
        CHECK(dispatcher.add(as(parent), as(parent))->type == &parent);
    }
}
