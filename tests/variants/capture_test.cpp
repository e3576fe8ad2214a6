#include "kernels/cpu/device.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "variants/capture/recorder.hpp"

using namespace regress;
using namespace regress::stats;

TEST_CASE("what each capture method records decodes to what went in") {
    using capture::Method;
    Context context(cpu::make_device(1));
    Random random(1);
    // Mixed ranks, so that block ends fall at every place within a tensor.
    std::vector<Tensor> tensors(100);
    for (Tensor& tensor : tensors) {
        Shape sizes(random.below(10));
        for (std::int64_t& size : sizes) size = static_cast<std::int64_t>(1 + random.below(3));
        tensor = Tensor(context, sizes, random.coin() ? DType::float32 : DType::int32);
    }
    for (const Method method : {Method::sizes_only, Method::elementwise, Method::object_copy,
                                Method::one_memcpy, Method::two_memcpy}) {
        capture::Recorder recorder;
        std::vector<capture::DecodedEvent> expected;
        for (int event = 0; event < 3000; ++event) {
            std::vector<const Tensor*> inputs(random.below(5));
            for (const Tensor*& input : inputs) input = &tensors[random.below(tensors.size())];
            (recorder.*capture::Recorder::recording(method))(inputs);
            expected.push_back(capture::expected_event(method, inputs));
        }
        CHECK((recorder.decode(method) == expected));
    }
}

TEST_CASE("each capture method stores what it says") {
    using capture::Method;
    Context context(cpu::make_device(1));
    const auto bytes_for = [&](Method method, std::size_t rank) {
        const Tensor tensor(context, Shape(rank, 2));
        capture::Recorder recorder;
        (recorder.*capture::Recorder::recording(method))(std::array{&tensor});
        constexpr std::size_t tags_and_metadata = 18;
        return recorder.bytes() - tags_and_metadata;
    };
    CHECK(bytes_for(Method::sizes_only, 2) == 16);
    CHECK(bytes_for(Method::elementwise, 2) == 32);
    CHECK(bytes_for(Method::two_memcpy, 2) == 32);
    CHECK(bytes_for(Method::one_memcpy, 2) == 80);
    CHECK(bytes_for(Method::object_copy, 2) == 88);
    CHECK(bytes_for(Method::object_copy, 6) == 88 + 96);
}
