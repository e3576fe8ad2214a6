#include "variants/timing.hpp"

#include "tests/support/catch.hpp"

using namespace regress;

namespace {

// Moves a fake clock, and is interrupted for 10 ms in every seventh batch.
class FakeWorkload : public Workload {
public:
    FakeWorkload(double& now, double seconds_a_call) : now_(&now), seconds_a_call_(seconds_a_call) {}
    void check() override {}
    void run(std::size_t calls) override {
        *now_ += static_cast<double>(calls) * seconds_a_call_;
        if (seconds_a_call_ > 0 && ++batches_ % 7 == 0) *now_ += 0.01;
    }

private:
    double* now_;
    double seconds_a_call_;
    int batches_ = 0;
};

std::vector<Seconds> time_fakes(const std::vector<double>& seconds_a_call) {
    double now = 0;
    std::vector<std::unique_ptr<Workload>> workloads;
    workloads.reserve(seconds_a_call.size());
    for (const double seconds : seconds_a_call)
        workloads.push_back(std::make_unique<FakeWorkload>(now, seconds));
    // Reading the clock takes 100 ns, far longer than the quickest call.
    return time_calls(workloads, [&] { return Seconds{now += 1e-7, 0}; });
}

}  // namespace

TEST_CASE("batches hide the clock and interruptions at every speed") {
    for (const double seconds : {1e-9, 1e-6, 1e-3, 1.0}) {
        const std::vector<Seconds> times = time_fakes({seconds, 3 * seconds});
        CHECK(times[0].wall / seconds == Approx(1).epsilon(0.001));
        CHECK(times[1].wall / seconds == Approx(3).epsilon(0.001));
    }
}

TEST_CASE("work that the compiler dropped is a failure") {
    CHECK_THROWS_WITH(time_fakes({0}), has("takes no time"));
}
