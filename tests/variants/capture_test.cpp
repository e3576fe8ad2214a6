#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "variants/capture/recorder.hpp"

using namespace regress;
using namespace regress::capture;

namespace {

std::vector<Tensor> random_inputs(Random& random) {
    std::vector<Tensor> inputs;
    for (std::size_t count = random.below(5); count > 0; --count) {
        std::vector<std::int64_t> sizes(random.below(10));
        std::vector<std::int64_t> strides(sizes.size());
        for (std::int64_t& size : sizes) size = static_cast<std::int64_t>(random.next());
        for (std::int64_t& stride : strides) stride = static_cast<std::int64_t>(random.next());
        inputs.push_back({&random, static_cast<std::uint8_t>(random.next()), 1, {sizes, strides}});
    }
    return inputs;
}

// Mixed ranks, so that block ends fall at every place within a tensor.
template <Method method>
void check_round_trip() {
    Random random(1);
    Recorder recorder;
    std::vector<DecodedEvent> expected;
    for (int event = 0; event < 3000; ++event) {
        const std::vector<Tensor> inputs = random_inputs(random);
        recorder.record<method>(inputs);
        expected.push_back(expected_event(method, inputs));
    }
    CHECK((recorder.decode(method) == expected));
}

template <Method method>
std::size_t bytes_for_rank(std::size_t rank) {
    const std::vector<std::int64_t> numbers(rank, 2);
    const Tensor tensor{nullptr, 0, 0, {numbers, numbers}};
    Recorder recorder;
    recorder.record<method>({&tensor, 1});
    constexpr std::size_t tags_and_metadata = 18;
    return recorder.bytes() - tags_and_metadata;
}

}  // namespace

TEST_CASE("what each capture method records decodes to what went in") {
    check_round_trip<Method::sizes_only>();
    check_round_trip<Method::elementwise>();
    check_round_trip<Method::object_copy>();
    check_round_trip<Method::one_memcpy>();
    check_round_trip<Method::two_memcpy>();
}

TEST_CASE("each capture method stores what it says") {
    CHECK(bytes_for_rank<Method::sizes_only>(2) == 16);
    CHECK(bytes_for_rank<Method::elementwise>(2) == 32);
    CHECK(bytes_for_rank<Method::two_memcpy>(2) == 32);
    CHECK(bytes_for_rank<Method::one_memcpy>(2) == 80);
    CHECK(bytes_for_rank<Method::object_copy>(2) == 88);
    CHECK(bytes_for_rank<Method::object_copy>(6) == 88 + 96);
}
