#include <fmt/core.h>

#include "device_code/containers.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/files.hpp"

using namespace regress;

namespace {

constexpr const char* by_nvcc = "nvcc -O2 -arch=sm_90";
constexpr const char* by_hipcc = "hipcc -O2 --offload-arch=gfx90a -x hip";

bool has_compiler(const Sandbox& box, const std::string& compile) {
    return box.run("command -v " + compile.substr(0, compile.find(' '))).status == 0;
}

// Each thread copies the table if it writes to it. The tile takes shared memory.
void write_kernels(const Sandbox& box, bool copies, int tile = 64) {
    box.write("k.cu", fmt::format(R"(
        #ifdef __HIPCC__
        #include <hip/hip_runtime.h>
        #endif
        struct Table {{ float of[512]; }};
        __global__ void join(float* out, Table table) {{
            {}
            out[1] = table.of[blockIdx.x];
        }}
        __global__ void __launch_bounds__(128) tile(float* x) {{
            __shared__ float own[{}];
            own[threadIdx.x] = x[threadIdx.x];
            __syncthreads();
            x[0] = own[blockIdx.x];
        }})",
                                  copies ? "table.of[threadIdx.x] += out[0];" : "", tile));
}

}  // namespace

TEST_CASE("a table that each thread copies shows without a GPU, in a comparison, a bisect and a gate") {
    const Sandbox box;
    const std::string compile = GENERATE(by_nvcc, by_hipcc);
    if (is_skipped(has_compiler(box, compile) ? "" : "it takes that compiler")) return;
    box.write("regress.toml",
              fmt::format("build = '{} -c k.cu -o k.o'\n[[benchmark]]\nkernels = '*.o'\n", compile));
    write_kernels(box, false);
    const std::string good = box.commit("Start");
    write_kernels(box, true);
    const std::string culprit = box.commit("Copy");
    write_kernels(box, true, 9000);
    box.commit("Widen");

    const Ran compared = box.run("regress compare --rev HEAD~2 --rev HEAD");
    CHECK(compared.status == 1);
    CHECK_THAT(compared.out, has("it now keeps 2,0") &&
                                 has(" bytes a thread in private memory, and did not before") &&
                                 has("bytes of shared memory are the limit"));
    const Ran bisected = box.run("regress bisect --format json --filter join --good " + good);
    REQUIRE(bisected.size("/culprits") == 1);
    CHECK(bisected.text("/culprits/0/commit") == culprit);
    CHECK(box.run(bisected.text("/culprits/0/check")).status == 1);
    CHECK(box.run(bisected.text("/command")).text("/culprits/0/commit") == culprit);
    CHECK(box.run("regress ci --against HEAD~").status == 1);
    CHECK(box.run("regress ci --against HEAD~ --metric scratch").status == 0);
    CHECK(box.run("regress compare --rev HEAD --rev HEAD~2 --format json").text("/verdict") == "improved");
    box.shell("regress record old --rev " + good);
    CHECK(box.run("regress compare --baseline old --metric scratch").status == 1);
    CHECK(box.run("regress compare --baseline old --stored").status == 1);
}

TEST_CASE("kernels are the same in each kind of file that holds them") {
    const Sandbox box;
    if (is_skipped(has_compiler(box, by_nvcc) ? "" : "it takes nvcc")) return;
    write_kernels(box, true);
    box.shell(
        fmt::format("mkdir -p cache/1; {0} -cubin k.cu -o cache/1/k.cubin; echo text > cache/1/k.ptx; {0} "
                    "-fatbin -Xfatbin -compress-all k.cu;"
                    "{0} -c -Xfatbin -compress-all --compress-mode=speed -Xcompiler -fPIC k.cu; ar rc k.a "
                    "k.o; c++ -shared k.o -o k.so",
                    by_nvcc));
    for (const char* other : {"k.fatbin", "k.o", "k.a", "k.so"}) {
        CAPTURE(other);
        const Ran ran = box.run(
            fmt::format("regress compare --kernels cache --kernels {} --metric scratch --metric registers "
                        "--metric shared --metric code --format json",
                        other));
        CHECK(ran.text("/verdict") == "unchanged");
        CHECK(ran.size("/results") == 8);
    }
}

TEST_CASE("a file without machine code, or a damaged one, is never a pass") {
    const Sandbox box;
    if (is_skipped(has_compiler(box, by_nvcc) ? "" : "it takes nvcc")) return;
    write_kernels(box, false);
    box.shell(fmt::format(
        "{} -c k.cu; nvcc -arch=compute_90 -code=compute_90 -c k.cu -o ptx.o; head -c 3000 k.o > cut.o",
        by_nvcc));
    for (const auto& [glob, reason] : {std::pair("ptx.o", "only PTX"),
                                       {"'[kc]*.o'", "cut.o cannot be read"},
                                       {"k.cu", "holds no kernel"},
                                       {"absent", "matches no file"}}) {
        const Ran ran = box.run(fmt::format("regress compare --kernels k.o --kernels {}", glob));
        CHECK(ran.status == 3);
        CHECK_THAT(ran.out + ran.err, has(reason));
    }
    box.commit("Start");
    const Ran shared = box.run("regress compare --rev HEAD --build 'cp k.o ~/' --kernels ~/k.o");
    CHECK(shared.status == 3);
    CHECK_THAT(shared.err, has("outside its checkout"));
}

TEST_CASE("GPU code with any bytes changed is read or refused") {
    const Sandbox box;
    const std::string compile =
        GENERATE(std::string(by_nvcc) + " -fatbin", std::string(by_hipcc) + " --genco");
    if (is_skipped(has_compiler(box, compile) ? "" : "it takes that compiler")) return;
    write_kernels(box, true);
    box.shell(compile + " k.cu -o whole");
    REQUIRE(device_code::contents_of(box.project() / "whole").kernels.size() == 2);
    const std::string whole = read_file(box.project() / "whole");
    stats::Random random(1);
    int refused = 0;
    for (int trial = 0; trial < 300; ++trial) {
        std::string bytes = whole;
        for (int count = 0; count < 20; ++count)
            bytes[random.below(bytes.size())] = static_cast<char>(random.next());
        box.write("changed", bytes);
        try {
            const device_code::Contents contents = device_code::contents_of(box.project() / "changed");
            CHECK(contents.kernels.size() <= 3);
        } catch (const device_code::Damaged&) {
            ++refused;
        }
    }
    CHECK(refused > 10);
}

TEST_CASE("a kernel that changed has its instructions compared, also behind a timed row") {
    const Sandbox box;
    const auto [compile, disassembler] =
        GENERATE(std::pair(by_nvcc, "nvdisasm"), std::pair(by_hipcc, "llvm-objdump-15"));
    const std::string path = "PATH=$PATH:" REGRESS_SOURCE "/build-tools/nvdisasm/bin; ";
    if (is_skipped(has_compiler(box, compile) && box.run(path + "command -v " + disassembler).status == 0
                       ? ""
                       : "it takes that compiler and scripts/deps --kernels"))
        return;
    for (const bool copies : {false, true}) {
        write_kernels(box, copies);
        box.shell(fmt::format("{} -c k.cu -o {}.o", compile, copies));
    }
    const Ran compared =
        box.run(path + "regress compare --kernels false.o --kernels true.o --report ~/r.json");
    CHECK_THAT(compared.out, has("private stores 0 → "));
    CHECK(box.run("regress report ~/r.json").out == compared.out);

    const Ran timed = box.run(path +
                              "regress explain --extract 'took ([0-9]+)' --report ~/r.json "
                              "--run 'cksum false.o; echo took 1' --run 'cksum true.o; echo took 2'");
    CHECK_THAT(timed.out, has("The kernel join (") && has("it keeps 0 → 2,0") && has("private stores 0 → "));
    CHECK(box.run("cat ~/r.json").size("/results/0/explanation/kernels") == 1);

    box.write("bin/nvdisasm", "#!/bin/sh\nexit 1\n");
    const Ran without = box.run(
        "chmod +x bin/*; R=$(command -v regress); PATH=$PWD/bin CUDA_HOME=/ ROCM_PATH=/ "
        "$R compare --kernels false.o --kernels true.o");
    CHECK(without.status == 1);
    CHECK_THAT(without.out, has("instructions were not compared"));
}

TEST_CASE("a stack whose size is not known, or not yet, is never a pass") {
    const Sandbox box;
    if (is_skipped(has_compiler(box, by_nvcc) ? "" : "it takes nvcc")) return;
    box.write("k.cu", R"(
        __global__ void grows(float* x, int n) { float* t = (float*)alloca(4 * n); for (int i = 0; i < n; ++i) t[i] = x[i]; x[0] = t[int(x[1])]; }
        __device__ __noinline__ float f(float* x, int n) { float t[99]; for (int i = 0; i < 99; ++i) t[i] = x[i]; return n ? f(t, n - 1) + t[n] : 0; }
        __global__ void recurs(float* x, int n) { x[0] = f(x, n); }
        __device__ __noinline__ float g(float* x, int n) { float t[99]; for (int i = 0; i < 99; ++i) t[i] = x[i]; return t[n]; }
        __global__ void fixed(float* x, int n) { x[0] = g(x, n); })");
    box.shell(fmt::format("{0} -cubin k.cu; {0} -dc k.cu; {0} -dlink k.o -o linked.o", by_nvcc));
    for (const auto& [kernel, status] : {std::pair("grows", 3), {"recurs", 3}, {"fixed", 0}})
        CHECK(box.run(fmt::format("regress compare --kernels k.cubin --kernels k.cubin --filter {}", kernel))
                  .status == status);
    CHECK_THAT(box.run("regress compare --kernels k.o --kernels k.o").err, has("relocatable device code"));
    CHECK(box.run("regress compare --kernels '*.o' --kernels linked.o --filter fixed").status == 0);
}
