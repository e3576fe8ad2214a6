#include "variants/capture/family.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "stats/random.hpp"
#include "util/errors.hpp"
#include "variants/capture/recorder.hpp"

namespace regress::capture {
namespace {

constexpr std::array<std::size_t, 6> ranks{1, 2, 4, 5, 6, 8};
constexpr std::size_t most_inputs = 8;
constexpr const char* bytes_per_event = "bytes_per_event";

// A profile of this many events fills several blocks of every list, so their allocation is in the time.
constexpr std::size_t events_in_a_profile = 2048;
constexpr std::size_t distinct_events = 16;

struct CaptureCase {
    std::size_t rank;
    std::size_t inputs;
};

CaptureCase case_at(std::size_t index) {
    return {ranks.at(index / most_inputs), index % most_inputs + 1};
}

Tensor random_tensor(std::size_t rank, Context& context, stats::Random& random) {
    Shape sizes(rank);
    for (std::int64_t& size : sizes) size = static_cast<std::int64_t>(1 + random.below(4));
    std::vector<std::size_t> axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    std::swap(axes.front(), axes[random.below(rank)]);
    return Tensor(context, sizes, random.coin() ? DType::float32 : DType::int32).permute(axes);
}

class Events {
public:
    Events(CaptureCase chosen, Context& context)
        : inputs_(chosen.inputs), tensors_(distinct_events * chosen.inputs) {
        stats::Random random(81824);
        for (Tensor& tensor : tensors_) {
            tensor = random_tensor(chosen.rank, context, random);
            pointers_.push_back(&tensor);
        }
    }

    Inputs operator[](std::size_t event) const {
        return Inputs(pointers_).subspan(event % distinct_events * inputs_, inputs_);
    }

private:
    std::size_t inputs_;
    std::vector<Tensor> tensors_;
    std::vector<const Tensor*> pointers_;
};

class Profiling : public Workload {
public:
    Profiling(std::shared_ptr<const Events> events, Method method)
        : events_(std::move(events)), method_(method) {}

    void check() override {
        Recorder recorder;
        record(recorder, events_in_a_profile);
        const std::vector<DecodedEvent> decoded = recorder.decode(method_);
        for (std::size_t event = 0; event < events_in_a_profile; ++event) {
            if (decoded.size() != events_in_a_profile ||
                decoded[event] != expected_event(method_, (*events_)[event])) {
                throw Failure(fmt::format("event {} does not decode to what was recorded", event));
            }
        }
    }

    void run(std::size_t calls) override {
        for (std::size_t done = 0; done < calls; done += events_in_a_profile) {
            Recorder recorder;
            record(recorder, std::min(calls - done, events_in_a_profile));
            keep(recorder);
        }
    }

    Values counters() override {
        Recorder recorder;
        record(recorder, distinct_events);
        return {{bytes_per_event, static_cast<double>(recorder.bytes()) / distinct_events}};
    }

private:
    void record(Recorder& recorder, std::size_t count) const {
        const Recorder::Record record_event = Recorder::recording(method_);
        for (std::size_t event = 0; event < count; ++event) (recorder.*record_event)((*events_)[event]);
    }

    std::shared_ptr<const Events> events_;
    Method method_;
};

Workloads prepare(std::size_t case_index, Context& context) {
    return [events =
                std::make_shared<const Events>(case_at(case_index), context)](const measure::Choice& choice) {
        return std::make_unique<Profiling>(events, static_cast<Method>(choice.variant));
    };
}

std::vector<measure::Case> cases() {
    std::vector<measure::Case> all;
    for (std::size_t index = 0; index < ranks.size() * most_inputs; ++index) {
        const auto [rank, inputs] = case_at(index);
        all.push_back({fmt::format("rank{}-inputs{}", rank, inputs),
                       inputs == 2 && (rank == 2 || rank == 4 || rank == 6)});
    }
    return all;
}

}  // namespace

Family family() {
    return {{.name = "capture",
             .summary = "how a profiler records sizes and strides",
             .reach = measure::Reach::host,
             .variants = {{"sizes-only", "appends the sizes one by one"},
                          {"elementwise", "appends sizes and strides one by one"},
                          {"object-copy", "copies the whole sizes-and-strides object"},
                          {"one-memcpy", "copies the inline block at once"},
                          {"two-memcpy", "one memcpy for the sizes, one for the strides"}},
             .cases = cases(),
             .counters = {{bytes_per_event, "B"}}},
            prepare};
}

}  // namespace regress::capture
