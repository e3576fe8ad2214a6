#include "kernels/module.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/emulated_runtime.hpp"
#include "tests/support/catch.hpp"
#include "variants/cat/concatenate.hpp"

using namespace regress;

namespace {

void use_every_runtime_call() {
    Context context(emulation::back_end().open(0));
    const std::vector inputs{upload(context, {{1}, {1}})};
    const auto start = context.device().make_event(Timed::yes);
    const auto stop = context.device().make_event(Timed::yes);
    context.stream().call([] {});
    context.stream().record(*start);
    for (int i = 0; i < 2; ++i) cat::concatenate(cat::Method::pinned, inputs, 0);
    context.stream().record(*stop);
    stop->wait();
    stop->seconds_since(*start);
}

}  // namespace

TEST_CASE("a failure of any runtime call is reported and leaks nothing") {
    const emulation::Totals before = emulation::totals();
    use_every_runtime_call();
    const auto calls = static_cast<std::int64_t>(emulation::totals().calls - before.calls);
    REQUIRE(calls > 25);
    for (std::int64_t call = 0; call < calls; ++call) {
        CAPTURE(call);
        emulation::fail_after(call);
        CHECK_THROWS_WITH(use_every_runtime_call(),
                          has("cannot ") && has("the emulation refused (ErrorInjected)"));
        CHECK(emulation::totals().live_allocations == before.live_allocations);
    }
    emulation::fail_after(-1);
}

TEST_CASE("an absent device gives the runtime's reason") {
    CHECK_THROWS_WITH(emulation::back_end().open(emulation::device_count), has("ErrorInvalidDevice"));
}

TEST_CASE("a module from another build is refused") {
    CHECK(regress_back_end(module_signature() + 1) == nullptr);
}

TEST_CASE("one thread may use two devices in turn") {
    auto devices = emulated_devices(2);
    Context first(std::move(devices[0]));
    Context second(std::move(devices[1]));
    for (Context* context : {&first, &second, &first}) {
        const std::vector inputs(2, upload(*context, {{1}, {7}}));
        CHECK(download(cat::concatenate(cat::Method::pinned, inputs, 0)).values == std::vector<float>{7, 7});
    }
}
