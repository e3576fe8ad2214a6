#include <cmath>

#include "regress/variants/worker.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/emulated_runtime.hpp"
#include "tests/support/catch.hpp"
#include "variants/open_case.hpp"
#include "variants/tensor/elementwise.hpp"
#include "variants/tensor/host.hpp"

using namespace regress;
using namespace regress::variants;

namespace {

// Each moves a fake clock, and is interrupted for 10 ms in every seventh batch.
std::vector<Seconds> time_fakes(const std::vector<double>& seconds_a_call) {
    double now = 0;
    std::vector<Batch> batches;
    batches.reserve(seconds_a_call.size());
    for (const double seconds : seconds_a_call) {
        batches.emplace_back([&now, seconds, count = 0](std::size_t calls) mutable {
            // Reading the clock takes 100 ns, far longer than the quickest call.
            const double taken =
                1e-7 + static_cast<double>(calls) * seconds + (seconds > 0 && ++count % 7 == 0 ? 0.01 : 0);
            now += taken;
            return Seconds{taken};
        });
    }
    return time_calls(batches, {brief_batch_seconds, 0.05}, [&] { return now; });
}

// A call is as many launches as the variant's number. Without any, it leaves its output unwritten.
class Launching : public Workload {
public:
    Launching(Context& context, const Choice& choice, std::size_t& calls)
        : context_(&context),
          launches_(choice.variant),
          waits_(choice.switches.contains("waits")),
          calls_(&calls) {}

    void check() override { expect_equal(call(), {{1}, {1}}, "the output"); }

    void run(std::size_t calls) override {
        for (std::size_t i = 0; i < calls; ++i) keep(call());
        *calls_ += calls;
    }

private:
    [[nodiscard]] Tensor call() const {
        Tensor output(*context_, Shape{1});
        for (std::size_t i = 0; i < launches_; ++i) fill(output, 1);
        if (waits_) context_->stream().finish();
        return output;
    }

    Context* context_;
    std::size_t launches_;
    bool waits_;
    std::size_t* calls_;
};

struct TestTimer {
    explicit TestTimer(CacheState cache, int devices = 1)
        : timer(open_on(emulated_devices(devices),
                        [this](Context& context) -> Workloads {
                            return [&context, &own = calls[&context]](const Choice& choice) {
                                return std::make_unique<Launching>(context, choice, own);
                            };
                        }),
                cache) {}

    std::map<Context*, std::size_t> calls;
    Timer timer;
};

constexpr std::chrono::milliseconds short_timeout(1);

}  // namespace

TEST_CASE("batches hide the clock and interruptions at every speed") {
    for (const double seconds : {1e-9, 1e-6, 1e-3, 1.0}) {
        const std::vector<Seconds> times = time_fakes({seconds, 3 * seconds});
        CHECK(times[0].elapsed / seconds == Approx(1).epsilon(0.002));
        CHECK(times[1].elapsed / seconds == Approx(3).epsilon(0.002));
    }
}

TEST_CASE("a machine that keeps slowing down does not move the ratio of two variants") {
    double now = 0;
    double turns = 0;
    const auto fake = [&](double seconds) {
        return [&now, &turns, seconds](std::size_t calls) {
            const double taken =
                static_cast<double>(calls) * seconds * std::pow(1.05, std::floor(turns++ / 2));
            now += taken;
            return Seconds{taken};
        };
    };
    const std::vector<Seconds> times =
        time_calls({fake(1e-6), fake(2e-6)}, {brief_batch_seconds, 0.05}, [&] { return now; });
    CHECK(times[1].elapsed / times[0].elapsed == Approx(2));
}

TEST_CASE("work that only the host does ends the search for a device's batch") {
    double now = 0;
    const Batch host_only = [&](std::size_t calls) {
        now += 1e-6 * static_cast<double>(calls);
        return Seconds{};
    };
    CHECK(time_calls({host_only}, {lasting_batch_seconds, 0.05, true}, [&] { return now; }).front().elapsed ==
          0);
    CHECK(now < 0.1);
}

TEST_CASE("work that the compiler dropped is a failure") {
    CHECK_THROWS_WITH(time_fakes({0}), has("takes no time"));
}

TEST_CASE("a variant cannot pass its check on another's output") {
    TestTimer test(CacheState::hot);
    test.timer.add({1});
    CHECK_THROWS_WITH(test.timer.add({0}), has("is nan, not 1"));
}

TEST_CASE("device time lies between events and leaves out the flush") {
    for (const CacheState cache : {CacheState::hot, CacheState::cold}) {
        TestTimer test(cache);
        test.timer.add({1});
        test.timer.add({3});
        const std::size_t before = emulation::totals().launches;
        const std::vector<Timer::DeviceTime> times = test.timer.time_on_device();
        CHECK(times[0].seconds == Approx(emulation::launch_seconds).epsilon(1e-4));
        CHECK(times[1].seconds == Approx(3 * emulation::launch_seconds).epsilon(1e-4));
        CHECK(!times[1].has_gaps);
        CHECK(emulation::totals().lazy_loads == 0);
        // Cold, both make equally many calls, and a flush comes before each.
        if (cache == CacheState::cold)
            CHECK(emulation::totals().launches - before == test.calls.begin()->second * 3);
    }
}

TEST_CASE("work that waits for a held device cannot deadlock") {
    for (const CacheState cache : {CacheState::hot, CacheState::cold}) {
        TestTimer test(cache);
        test.timer.add({1, {{"waits", ""}}});
        test.timer.add({emulation::queue_depth + 1});
        const std::vector<Timer::DeviceTime> times = test.timer.time_on_device(short_timeout);
        CHECK(times[0].has_gaps);
        CHECK(times[1].has_gaps);
        CHECK(times[0].seconds == Approx(emulation::launch_seconds).epsilon(1e-4));
    }
}

TEST_CASE("several devices each make every call") {
    TestTimer test(CacheState::hot, 2);
    test.timer.add({2});
    CHECK(test.timer.time_end_to_end().size() == 1);
    CHECK(test.timer.time_on_device().front().seconds == Approx(2 * emulation::launch_seconds).epsilon(1e-4));
    REQUIRE(test.calls.size() == 2);
    CHECK(test.calls.begin()->second > 0);
    CHECK(test.calls.begin()->second == test.calls.rbegin()->second);
}
