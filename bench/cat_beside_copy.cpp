// Prints the bytes of a case's output, then three times in seconds: cat/tuned alone, and then cat/tuned and a
// plain copy of as many bytes, in turns.
//
//     cat-beside-copy DEVICE CASE

#include <fmt/core.h>

#include <algorithm>

#include "bench/main.hpp"
#include "kernels/back_ends.hpp"
#include "results/errors.hpp"
#include "text/spelling.hpp"
#include "variants/table.hpp"
#include "variants/tensor/host.hpp"
#include "variants/timing/rig.hpp"

namespace regress {
namespace {

class Copying : public Workload {
public:
    Copying(Context& context, std::int64_t floats) {
        Random random(1);
        values_ = random_array({floats}, 1 << 23, random);
        source_ = upload(context, values_);
    }

    void check() override { expect_equal(copy(), values_, "the copy"); }

    void run(std::size_t calls) override {
        for (std::size_t i = 0; i < calls; ++i) keep(copy());
    }

private:
    [[nodiscard]] Tensor copy() const {
        Tensor output = source_.empty_like();
        source_.context().stream().copy(output.data(), source_.data(), output.count() * sizeof(float),
                                        Direction::within_device);
        return output;
    }

    Array values_;
    Tensor source_;
};

void run(std::span<char*> arguments) {
    if (arguments.size() != 2) throw UsageError("usage: cat-beside-copy DEVICE CASE");
    const std::string device = arguments[0];
    const std::string case_name = arguments[1];
    const Selection tuned = select_variants("cat/tuned", "cat-beside-copy");
    const std::vector<std::string> names = names_of(tuned.family->cases);
    const std::size_t case_index = std::ranges::find(names, case_name) - names.begin();
    if (case_index == names.size())
        throw UsageError(fmt::format("unknown case '{}'; {}", case_name, suggest(case_name, names)));

    std::int64_t bytes = 0;
    const auto prepare = [&](Context& context) -> Workloads {
        return [&, of_cat = tuned.family->prepare(case_index, context)](
                   const Choice& choice) -> std::unique_ptr<Workload> {
            if (choice == tuned.choices.front()) return of_cat(choice);
            return std::make_unique<Copying>(context, bytes / sizeof(float));
        };
    };
    Rig rig(open_devices(DeviceName::from(device)), prepare, CacheState::hot);
    rig.add(tuned.choices.front());
    const double alone = rig.time_end_to_end().front().elapsed;
    bytes = static_cast<std::int64_t>(rig.counters(0).at("output_bytes"));
    rig.add({});
    const std::vector<Seconds> times = rig.time_end_to_end();
    fmt::print("{} {} {} {}\n", bytes, alone, times[0].elapsed, times[1].elapsed);
}

}  // namespace
}  // namespace regress

int main(int argc, char** argv) {
    return regress::run_bench(regress::run, argc, argv);
}
