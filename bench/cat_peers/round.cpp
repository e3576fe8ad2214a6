// One round of run.py: on each of cat's 19 cases, cat/tuned, PyTorch's cat and a plain copy take turns in
// this process, on the same inputs and the same stream. Prints "CASE BYTES METRIC PEER SECONDS" for each.
//
//     cat-peers-round DEVICE TORCH_CAT_MODULE SEED hot|cold

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <chrono>
#include <thread>

#include "bench/cat_peers/torch_cat.hpp"
#include "bench/main.hpp"
#include "kernels/back_ends.hpp"
#include "regress/variants/worker.hpp"
#include "util/errors.hpp"
#include "variants/cat/cases.hpp"
#include "variants/cat/concatenate.hpp"
#include "variants/open_case.hpp"

namespace regress {

using namespace variants;
using namespace stats;

namespace {

enum class Peer : std::uint8_t { tuned, torch, torch_out, copy };
constexpr std::array peer_names{"tuned", "torch", "torch-out", "copy"};

using MakeTorchCat = decltype(&regress_torch_cat);

struct Problem {
    Problem(const cat::CatCase& chosen, Context& context) : axis(chosen.axis) {
        Random random(1);
        std::vector<Array> arrays;
        for (const Shape& shape : chosen.shapes())
            inputs.push_back(upload(context, arrays.emplace_back(random_array(shape, 1 << 23, random))));
        expected = cat::concatenate(arrays, axis);
        joined = upload(context, expected);
    }

    std::size_t axis;
    std::vector<Tensor> inputs;
    Array expected;
    Tensor joined;  // what the plain copy reads
};

class PeerWorkload : public Workload {
public:
    // Makes that many calls, and gives the last one's output.
    using Calls = std::function<const float*(std::size_t)>;

    PeerWorkload(std::shared_ptr<const Problem> problem, Calls calls)
        : problem_(std::move(problem)), calls_(std::move(calls)) {}

    void check() override {
        std::vector<float> got(problem_->expected.values.size());
        Stream& stream = context().stream();
        stream.copy(got.data(), calls_(1), got.size() * sizeof(float), Direction::to_host);
        stream.finish();
        if (got != problem_->expected.values) throw Failure("a peer's output is wrong");
    }

    void run(std::size_t calls) override { keep(calls_(calls)); }

    // On the CPU, the last peer's idle threads still spin, and its output fills the cache. So before each
    // batch they get time to fall asleep, and this peer makes calls that are not timed.
    void set_background(bool on) override {
        using namespace std::chrono_literals;
        if (!on || !context().facts().is_host) return;
        if (context().facts().multiprocessors > 1) std::this_thread::sleep_for(15ms);
        const auto warm = std::chrono::steady_clock::now() + 3ms;
        for (int calls = 0; calls < 2 || std::chrono::steady_clock::now() < warm; ++calls) {
            run(1);
            context().stream().finish();
        }
    }

private:
    [[nodiscard]] Context& context() const { return problem_->joined.context(); }

    std::shared_ptr<const Problem> problem_;
    Calls calls_;
};

// An output goes back to the context's cache at once. It keeps its values until the next allocation.
PeerWorkload::Calls repeated(std::function<Tensor()> call) {
    return [call = std::move(call)](std::size_t calls) {
        const float* output = nullptr;
        for (std::size_t i = 0; i < calls; ++i) output = call().data();
        return output;
    };
}

Tensor copy_of(const Tensor& source) {
    Tensor output = source.empty_like();
    source.context().stream().copy(output.data(), source.data(), output.count() * sizeof(float),
                                   Direction::within_device);
    return output;
}

PeerWorkload::Calls torch_calls(const Problem& problem, MakeTorchCat make, int device_index,
                                bool reuses_output) {
    std::vector<float*> data;
    Shape sizes;
    for (const Tensor& input : problem.inputs) {
        data.push_back(input.data());
        sizes.insert(sizes.end(), input.sizes().begin(), input.sizes().end());
    }
    const Context& context = problem.joined.context();
    const bool on_host = context.facts().is_host;
    const TorchCatProblem described{
        .gpu = on_host ? -1 : device_index,
        .stream = context.stream().native_handle(),
        .threads = on_host ? static_cast<int>(context.facts().multiprocessors) : 1,
        .inputs = data.size(),
        .rank = problem.joined.rank(),
        .data = data.data(),
        .sizes = sizes.data(),
        .axis = static_cast<std::int64_t>(problem.axis),
        .reuses_output = reuses_output};
    return [torch = std::shared_ptr<TorchCat>(make(&described))](std::size_t calls) {
        return torch->run(calls);
    };
}

PeerWorkload::Calls calls_of(Peer peer, const Problem& problem, MakeTorchCat make, int device_index) {
    if (peer == Peer::tuned)
        return repeated([&] { return cat::concatenate(cat::Method::tuned, problem.inputs, problem.axis); });
    if (peer == Peer::copy) return repeated([&] { return copy_of(problem.joined); });
    return torch_calls(problem, make, device_index, peer == Peer::torch_out);
}

void time_case(const cat::CatCase& chosen, const DeviceName& device, CacheState cache, MakeTorchCat make,
               Random& random) {
    std::size_t bytes = 0;
    const auto prepare = [&](Context& context) -> Workloads {
        const auto problem = std::make_shared<const Problem>(chosen, context);
        bytes = problem->expected.values.size() * sizeof(float);
        return [=](const Choice& choice) {
            return std::make_unique<PeerWorkload>(
                problem, calls_of(static_cast<Peer>(choice.variant), *problem, make, device.index));
        };
    };
    Timer timer(open_on(open_devices(device), prepare), cache, /*has_background=*/true);
    std::array<std::size_t, peer_names.size()> order{0, 1, 2, 3};
    for (std::size_t i = 1; i < order.size(); ++i) std::swap(order.at(i), order.at(random.below(i + 1)));
    for (const std::size_t peer : order) timer.add({peer});

    const auto print = [&](const char* metric, std::size_t place, double seconds) {
        fmt::print("{} {} {} {} {}\n", chosen.name(), bytes, metric, peer_names.at(order.at(place)), seconds);
    };
    const std::vector<Seconds> wall = timer.time_end_to_end();
    for (std::size_t place = 0; place < order.size(); ++place) print("wall", place, wall[place].elapsed);
    if (timer.is_on_host()) return;
    const std::vector<Timer::DeviceTime> on_device = timer.time_on_device();
    for (std::size_t place = 0; place < order.size(); ++place) {
        if (on_device[place].has_gaps)
            throw Failure("a peer's calls could not be queued ahead on " + chosen.name());
        print("device", place, on_device[place].seconds);
    }
}

void run(std::span<char*> arguments) {
    if (arguments.size() != 4)
        throw UsageError("usage: cat-peers-round DEVICE TORCH_CAT_MODULE SEED hot|cold");
    void* const module = dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL);
    void* const entry = module != nullptr ? dlsym(module, "regress_torch_cat") : nullptr;
    if (entry == nullptr) throw Failure(dlerror());
    keep_freed_memory();
    Random random(parse_count(arguments[2], "SEED", 0));
    const CacheState cache = std::string_view(arguments[3]) == "cold" ? CacheState::cold : CacheState::hot;
    for (const cat::CatCase& chosen : cat::cases()) {
        if (!chosen.beside_uploads)
            time_case(chosen, DeviceName::from(arguments[0]), cache, reinterpret_cast<MakeTorchCat>(entry),
                      random);
    }
}

}  // namespace
}  // namespace regress

int main(int argc, char** argv) {
    return regress::run_bench(regress::run, argc, argv);
}
