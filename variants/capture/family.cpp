#include "variants/capture/family.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "results/errors.hpp"
#include "stats/random.hpp"
#include "variants/capture/recorder.hpp"

namespace regress::capture {
namespace {

constexpr std::array<std::size_t, 6> ranks{1, 2, 4, 5, 6, 8};
constexpr std::size_t most_inputs = 8;
constexpr const char* bytes_per_event = "bytes_per_event";

// A profile of this many events fills several blocks of every list, so their allocation is in the time.
constexpr std::size_t events_in_a_profile = 2048;
constexpr std::size_t distinct_events = 16;

struct Shape {
    std::size_t rank;
    std::size_t inputs;
};

Shape shape_of(std::size_t case_index) {
    return {ranks.at(case_index / most_inputs), case_index % most_inputs + 1};
}

Tensor random_tensor(std::size_t rank, const void* storage, Random& random) {
    std::vector<std::int64_t> sizes(rank);
    std::vector<std::int64_t> strides(rank);
    std::int64_t stride = 1;
    for (std::size_t axis = rank; axis-- > 0;) {
        sizes[axis] = static_cast<std::int64_t>(2 + random.below(62));
        strides[axis] = stride;
        stride *= sizes[axis];
    }
    return {storage,
            static_cast<std::uint8_t>(random.below(12)),
            static_cast<std::uint8_t>(random.below(4)),
            {sizes, strides}};
}

template <Method method>
class Profiling : public Workload {
public:
    explicit Profiling(Shape shape) : inputs_(shape.inputs), storages_(distinct_events * shape.inputs) {
        Random random(81824);
        tensors_.reserve(storages_.size());
        for (const char& storage : storages_) tensors_.push_back(random_tensor(shape.rank, &storage, random));
    }

    void check() override {
        Recorder recorder;
        record(recorder, events_in_a_profile);
        const std::vector<DecodedEvent> decoded = recorder.decode(method);
        for (std::size_t event = 0; event < events_in_a_profile; ++event) {
            if (decoded.size() != events_in_a_profile ||
                decoded[event] != expected_event(method, inputs_of(event))) {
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
    [[nodiscard]] std::span<const Tensor> inputs_of(std::size_t event) const {
        return std::span(tensors_).subspan(event % distinct_events * inputs_, inputs_);
    }

    void record(Recorder& recorder, std::size_t events) const {
        for (std::size_t event = 0; event < events; ++event) recorder.record<method>(inputs_of(event));
    }

    std::size_t inputs_;
    std::vector<char> storages_;  // only their addresses are recorded
    std::vector<Tensor> tensors_;
};

template <Method method>
std::unique_ptr<Workload> prepare(std::size_t case_index) {
    return std::make_unique<Profiling<method>>(shape_of(case_index));
}

std::vector<Case> cases() {
    std::vector<Case> all;
    for (std::size_t index = 0; index < ranks.size() * most_inputs; ++index) {
        const auto [rank, inputs] = shape_of(index);
        all.push_back({fmt::format("rank{}-inputs{}", rank, inputs),
                       inputs == 2 && (rank == 2 || rank == 4 || rank == 6)});
    }
    return all;
}

}  // namespace

Family family() {
    return {
        .name = "capture",
        .summary = "how a profiler records sizes and strides",
        .variants = {{"sizes-only", "appends the sizes one by one", prepare<Method::sizes_only>},
                     {"elementwise", "appends sizes and strides one by one", prepare<Method::elementwise>},
                     {"object-copy", "copies the whole sizes-and-strides object",
                      prepare<Method::object_copy>},
                     {"one-memcpy", "copies the inline block at once", prepare<Method::one_memcpy>},
                     {"two-memcpy", "one memcpy for the sizes, one for the strides",
                      prepare<Method::two_memcpy>}},
        .cases = cases(),
        .counters = {{bytes_per_event, "B"}}};
}

}  // namespace regress::capture
