#include "device_code/occupancy.hpp"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;
using namespace regress::device_code;

TEST_CASE("occupancy on NVIDIA is what the toolkit's calculator gives") {
    const Sandbox box;
    if (is_skipped(box.run("command -v nvcc").status == 0 ? "" : "it takes nvcc")) return;
    // Each line: the architecture, registers, shared bytes, threads, and the share that the calculator gives.
    box.write("calculate.cpp", R"(
        #include <cuda_occupancy.h>
        #include <cstdio>
        #include <initializer_list>
        int main() {
            const int devices[][3] = {{70, 2048, 96}, {75, 1024, 64}, {80, 2048, 164}, {86, 1536, 100}, {89, 1536, 100},
                                      {90, 2048, 228}, {100, 2048, 228}, {120, 1536, 100}};
            for (const int* each : devices) for (int registers : {8, 32, 33, 41, 64, 97, 168, 255})
            for (int shared : {0, 100, 7000, 20000, 49152}) for (int threads : {32, 96, 256, 1000}) {
                cudaOccDeviceProp device;
                device.computeMajor = each[0] / 10, device.computeMinor = each[0] % 10;
                device.maxThreadsPerBlock = 1024, device.maxThreadsPerMultiprocessor = each[1];
                device.regsPerBlock = device.regsPerMultiprocessor = 65536, device.warpSize = 32, device.numSms = 1;
                device.sharedMemPerBlock = 49152, device.sharedMemPerMultiprocessor = each[2] * 1024;
                device.reservedSharedMemPerBlock = each[0] >= 80 ? 1024 : 0;
                device.sharedMemPerBlockOptin = each[2] * 1024 - device.reservedSharedMemPerBlock;
                cudaOccFuncAttributes kernel;
                kernel.maxThreadsPerBlock = 1024, kernel.numRegs = registers, kernel.sharedSizeBytes = shared;
                cudaOccDeviceState state;
                cudaOccResult result;
                if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, 0)) return 1;
                std::printf("%d %d %d %d %f\n", each[0], registers, shared, threads,
                            result.activeBlocksPerMultiprocessor * ((threads + 31) / 32) * 32.0 / each[1]);
            }
        })");
    std::istringstream lines(box.shell("nvcc -cudart none calculate.cpp -o calculate && ./calculate"));
    int count = 0;
    int version = 0;
    double share = 0;
    for (Kernel kernel; lines >> version >> kernel.registers >> kernel.shared >> kernel.threads >> share;
         ++count) {
        kernel.arch = fmt::format("sm_{}", version);
        if (version >= 90 && kernel.shared > 0) kernel.shared += 1024;  // as a cubin has it
        CAPTURE(kernel.arch, kernel.registers, kernel.shared, kernel.threads);
        REQUIRE(occupancy_of(kernel).value_or(Occupancy()).share() == Approx(share).margin(1e-5));
    }
    CHECK(count == 8 * 8 * 5 * 4);
}

TEST_CASE("occupancy on AMD follows the registers, the local memory and the size of a block") {
    const auto waves = [](const Kernel& kernel, double most) {
        return std::ceil(occupancy_of(kernel).value_or(Occupancy{0}).share() * most - 1e-9);
    };
    CHECK(waves({.arch = "gfx906", .registers = 42, .scalar_registers = 44, .warp = 64}, 10) == 5);
    CHECK(waves({.arch = "gfx906", .registers = 4, .scalar_registers = 90, .warp = 64}, 10) == 8);
    CHECK(waves({.arch = "gfx90a:xnack-", .registers = 42, .warp = 64}, 8) == 8);
    CHECK(waves({.arch = "gfx90a", .registers = 130, .warp = 64}, 8) == 3);
    CHECK(waves({.arch = "gfx90a", .registers = 3, .shared = 20000, .warp = 64}, 8) == 3);
    CHECK(waves({.arch = "gfx1030", .registers = 130}, 16) == 7);
    CHECK(waves({.arch = "gfx1100", .registers = 130}, 16) == 10);
    CHECK_FALSE(occupancy_of({.arch = "gfx9000", .registers = 8}));
    CHECK_FALSE(occupancy_of({.arch = "sm_999", .registers = 8}));
}
