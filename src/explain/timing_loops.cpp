#include "explain/timing_loops.hpp"

#include <algorithm>

#include "util/ranges.hpp"

namespace regress::explain {
namespace {

bool is_timing_loop(const Frame& frame) {
    static const Regex native(
        R"(\A(?:benchmark::internal::BenchmarkInstance::Run|benchmark::RunSpecifiedBenchmarks)"
        R"(|Catch::Benchmark::Chronometer::measure|Catch::Benchmark::Detail::BenchmarkFunction::model::call)"
        R"(|criterion::.*Bencher::iter\w*|criterion::routine::.*(?:bench|warm_up)|test::bench::(?:ns_iter_inner|iter))"
        R"(|testing\.\(\*B\)\.runN|regress::(?:Variant|variants::)Timer::(?:host_batch|time_end_to_end))\z)");
    static const Regex python(
        R"((?:regress_variants\.py _call_on_each|pytest_benchmark/fixture\.py .*runner|timeit\.py (?:Timer\.)?timeit)\z)");
    return native.is_in(frame.name) || python.is_in(frame.file + ' ' + frame.name);
}

}  // namespace

bool scale_to_one_operation(Profile& profile, double time_of_one, const std::optional<Regex>& own_loop) {
    const std::vector<bool> is_loop = transformed(profile.frames, [&](const Frame& frame) {
        return own_loop ? own_loop->is_in(frame.name) : is_timing_loop(frame);
    });
    const auto is_untimed = [&](const Stack& stack) {
        return stack.amount <= 0 ||
               std::ranges::none_of(stack.frames, [&](std::size_t frame) { return is_loop[frame]; });
    };
    if (std::ranges::all_of(profile.stacks, is_untimed)) return false;
    // Nothing shows who has called an operator on a thread without Python, as that of a GPU's backward pass.
    const auto is_unplaced = [&](const Stack& stack) {
        return !stack.frames.empty() && profile.frames[stack.frames.front()].kind == FrameKind::operation;
    };
    std::erase_if(profile.stacks,
                  [&](const Stack& stack) { return is_untimed(stack) && !is_unplaced(stack); });
    profile.counts.clear();
    const double factor = time_of_one / profile.total();
    for (Stack& stack : profile.stacks) stack.amount *= factor;
    return true;
}

}  // namespace regress::explain
