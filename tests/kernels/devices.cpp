#include "tests/kernels/devices.hpp"

#include <cstdlib>

#include "kernels/back_ends.hpp"
#include "kernels/cpu/device.hpp"
#include "tests/kernels/emulated_runtime.hpp"
#include "tests/support/catch.hpp"

namespace regress {

void on_each_device(Weight weight, const std::function<void(Context&)>& test) {
    const auto run = [&](const std::string& name, std::unique_ptr<Device> device) {
        INFO("on " << name);
        Context context(std::move(device));
        context.poison_new_memory(true);
        test(context);
        context.stream().finish();
    };
    if (const char* name = std::getenv("REGRESS_TEST_DEVICE")) {
        run(name, std::move(open_devices(DeviceName::from(name)).front()));
        return;
    }
    run("the emulation, with small blocks", emulation::back_end().open(0));
    if (weight == Weight::light) run("the emulation, with large blocks", emulation::back_end().open(1));
    run("the CPU", cpu::make_device(1));
    // So small a cache has every output written past it, and the larger one a part.
    run("the CPU, without AVX2 or much cache", cpu::make_device(1, cpu::Vectors::baseline, 64));
    run("the CPU, with three threads", cpu::make_device(3, cpu::best_vectors(), 1 << 20));
}

std::vector<std::unique_ptr<Device>> emulated_devices(int count) {
    std::vector<std::unique_ptr<Device>> devices(count);
    for (int index = 0; index < count; ++index) devices[index] = emulation::back_end().open(index);
    return devices;
}

}  // namespace regress
