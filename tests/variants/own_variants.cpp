// A user's program for own_programs_test.py, whose variants go wrong in every way.
#include <cstdlib>
#include <list>
#include <numeric>
#include <queue>
#include <thread>

#include "tests/kernels/emulated_runtime.hpp"

// The rest of what regress/variants.hpp asks of a GPU's runtime.
// NOLINTBEGIN(readability-identifier-naming): these are the runtime's names
namespace regress::emulation {

constexpr unsigned StreamDefault = 0;

struct DeviceProperties {
    std::string name = "a host emulation";
    int l2CacheSize = 64;
    std::size_t totalGlobalMem = 1024;
};

namespace {

// A user's stream is the only one, and is known once they have launched on it.
Stream_t last_stream = nullptr;

Error_t GetDeviceProperties(DeviceProperties* /*properties*/, int /*index*/) {
    return Success;
}

Error_t MemsetAsync(void* memory, int /*value*/, std::size_t bytes, Stream_t stream) {
    last_stream = stream;
    return MemcpyAsync(memory, static_cast<char*>(memory) + bytes / 2, bytes / 2, MemcpyDeviceToDevice,
                       stream);
}

Error_t DeviceSynchronize() {
    return last_stream != nullptr ? StreamSynchronize(last_stream) : Success;
}

}  // namespace
}  // namespace regress::emulation
// NOLINTEND(readability-identifier-naming)

#define REGRESS_GPU(name) regress::emulation::name
#define REGRESS_GPU_BACK_END "emulated"
#define REGRESS_GPU_PROPERTIES regress::emulation::DeviceProperties
#include "regress/variants.hpp"

namespace {

using regress::Case;
using Numbers = std::vector<int>;

struct Opaque {
    int value;
};

struct Table {
    std::string name;
    Numbers input;
    Numbers output;
    std::queue<int> waiting;
};

struct Tagged {
    Numbers data;
    union {
        int whole;
        float real;
    };
};

void add_faulty(regress::Suite& suite) {
    suite.family("faults")
        .variant("right", [] { return 1; })
        .variant("long", [] { return 1L; })
        .variant("wrong", [] { return 2; })
        .variant("throws", []() -> int { throw std::runtime_error("out of luck"); })
        .variant("crashes", []() -> int { std::abort(); });
    suite.family("hang").variant("right", [] { return 1; }).variant("hangs", [] { return pause(); });
}

void add_checked(regress::Suite& suite) {
    suite.family("close")
        .tolerance(0.01)
        .variant("exact", [] { return std::vector{1.0, 100.0}; })
        .variant("near", [] { return std::list{1.0F, 100.5F}; })
        .variant("far", [] { return std::vector{1.0, 102.0}; })
        .variant("short", [] { return std::vector{1.0}; });
    suite.family("own")
        .check([](const Opaque& expected, const Opaque& got) { return got.value % 2 == expected.value; })
        .variant("one", [] { return Opaque{1}; })
        .variant("odd", [] { return Opaque{3}; })
        .variant("even", [] { return Opaque{2}; });
    suite.family("opaque").variant("a", [] { return std::vector{Opaque{1}}; }).variant("b", [] {
        return std::vector{Opaque{1}};
    });
    suite.family("moved").unchecked().variant("a", [] { return std::make_unique<int>(1); }).variant("b", [] {
    });
    const auto use_up = [](Numbers& numbers) {
        if (std::exchange(numbers.front(), 0) != 1) throw std::runtime_error("the input was used before");
    };
    suite.family("fresh")
        .fresh_inputs([] { return Numbers{1, 2}; })
        .variant("a", use_up)
        .variant("b", use_up)
        .variant("idle", [](Numbers& /*numbers*/) {});
    suite.family("shared")
        .unchecked()
        .inputs([] { return Table{"numbers", {1, 2}, {0, 0}, std::queue<int>({1})}; })
        .variant("writes", [](Table& table) { table.output = table.input; })
        .variant("spoils", [=](Table& table) { use_up(table.input); })
        .variant("drains", [](Table& table) { table.waiting.pop(); });
    suite.family("rows")
        .unchecked()
        .inputs([] { return std::vector<Numbers>(2, {1, 2}); })
        .variant("spoils", [=](std::vector<Numbers>& rows) { use_up(rows.front()); });
    suite.family("tagged").inputs([] { return Tagged{}; }).variant("a", [](Tagged& tagged) {
        return tagged.data.size();
    });
}

// Its counter is exact, so verdicts on it are too.
void add_counted(regress::Suite& suite) {
    const auto cost = [](std::size_t factor) {
        return [factor](std::size_t& size, Case& chosen) {
            chosen.count("cost", static_cast<double>(size * factor * (chosen.text("slow") == "on" ? 3 : 1)));
            return size;
        };
    };
    suite.family("counted")
        .cases({"small"})
        .long_cases({"large"})
        .axis("n", {10, 20})
        .switch_between("idle", {"off", "on"})
        .switch_between("slow", {"off", "on"})
        .counter("cost")
        .throughput("B", [](const Case& chosen) { return chosen.number("n"); })
        .inputs([](const Case& chosen) { return chosen.number("n") * (chosen.name() == "large" ? 100 : 1); })
        .variant("once", cost(1))
        .variant("twice", cost(2));
}

// The emulation's clock charges a fixed time for each copy.
void add_on_gpu(regress::Suite& suite) {
    using regress::variants::check_gpu;
    namespace gpu = regress::emulation;
    const auto allocate = [](const Case& chosen) {
        gpu::last_stream = chosen.stream();
        void* memory = nullptr;
        check_gpu(gpu::Malloc(&memory, 2), "allocate");
        return std::shared_ptr<char>(static_cast<char*>(memory), gpu::Free);
    };
    const auto copies = [](int count) {
        return [count](std::shared_ptr<char>& memory, const Case& chosen) {
            for (int copy = 0; copy < count; ++copy)
                check_gpu(gpu::MemcpyAsync(memory.get(), memory.get() + 1, 1, gpu::MemcpyDeviceToDevice,
                                           chosen.stream()),
                          "copy");
        };
    };
    suite.family("copy")
        .on_gpu()
        .unchecked()
        .inputs(allocate)
        .variant("once", copies(1))
        .variant("thrice", copies(3));
}

}  // namespace

int main(int argc, char** argv) try {
    regress::Suite suite;
    add_faulty(suite);
    add_checked(suite);
    add_counted(suite);
    add_on_gpu(suite);
    return suite.main(argc, argv);
} catch (...) {
    return EXIT_FAILURE;
}
