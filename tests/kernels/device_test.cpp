#include <set>

#include "kernels/back_ends.hpp"
#include "regress/variants/amd_cache.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/support/catch.hpp"
#include "variants/tensor/elementwise.hpp"
#include "variants/tensor/host.hpp"

using namespace regress;

TEST_CASE("a stream keeps its work in order", "[device]") {
    on_each_device(Weight::light, [](Context& context) {
        const Tensor total = upload(context, {{1}, {0}});
        const Tensor one = upload(context, {{1}, {1}});
        const auto start = context.device().make_event(Timed::yes);
        const auto stop = context.device().make_event(Timed::yes);
        CHECK(stop->reached());
        std::vector<int> called;
        context.stream().record(*start);
        for (int i = 0; i < 20; ++i) {
            map_into(total, {Formula::Kind::add_scaled, 2}, one, total);
            if (i % 8 == 0) context.stream().call([&called, i] { called.push_back(i); });
        }
        context.stream().record(*stop);
        stop->wait();
        CHECK(start->reached());
        CHECK(stop->seconds_since(*start) >= 0);
        CHECK(called == std::vector{0, 8, 16});
        CHECK(download(total).values[0] == (1 << 20) - 1);
    });
}

TEST_CASE("a pinned buffer is lent again only after its upload", "[device]") {
    on_each_device(Weight::light, [](Context& context) {
        constexpr std::int64_t uploads = 5 * Staging::buffers_a_size;
        Array expected = zeros({uploads});
        const Tensor received(context, expected.sizes);
        std::set<void*> buffers;
        for (std::int64_t i = 0; i < uploads; ++i) {
            context.staging().lend(sizeof(float), [&](void* pinned) {
                buffers.insert(pinned);
                *static_cast<float*>(pinned) = expected.values[i] = static_cast<float>(i);
                context.stream().copy(received.data() + i, pinned, sizeof(float), Direction::to_device);
            });
        }
        CHECK_NOTHROW(expect_equal(received, expected, "what arrived"));
        CHECK(buffers.size() <= Staging::buffers_a_size);
    });
}

TEST_CASE("cached memory is used again and poisoned for a check", "[device]") {
    on_each_device(Weight::light, [](Context& context) {
        const Array ones{{2}, {1, 1}};
        const void* const first = upload(context, ones).storage();
        const Tensor again(context, ones.sizes);
        CHECK(again.storage() == first);
        CHECK_THROWS_WITH(expect_equal(again, ones, "it"), has("element 0 of it is nan, not 1"));
    });
}

TEST_CASE("a flush on an AMD GPU covers the cache behind its L2") {
    constexpr std::size_t megabyte = 1 << 20;
    constexpr std::size_t gigabyte = 1 << 30;
    CHECK(variants::amd_last_level_cache_bytes(4 * megabyte, 192 * gigabyte) == 256 * megabyte);  // MI300X
    CHECK(variants::amd_last_level_cache_bytes(4 * megabyte, 16 * gigabyte) >= 128 * megabyte);  // RX 6900 XT
    CHECK(variants::amd_last_level_cache_bytes(2 * megabyte, 512 * megabyte) ==
          32 * megabyte);  // little memory
}

TEST_CASE("a device's name has an optional index") {
    const auto text_of = [](const char* text) {
        return DeviceName::parse(text).value_or(DeviceName{"none"}).text();
    };
    CHECK(text_of("cuda") == "cuda:0");
    CHECK(text_of("hip:12") == "hip:12");
    CHECK(text_of("cpu:0") == "cpu");
    for (const char* text : {"cuda:", "cuda:-1", "cuda:1x", "cuda:1:2", "cuda:99999999999"})
        CHECK(!DeviceName::parse(text));
}
