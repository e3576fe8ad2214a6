// One source for nvcc and hipcc. REGRESS_GPU(Malloc) is cudaMalloc under the one, and hipMalloc under the
// other.
#include <numeric>
#include <regress/variants.hpp>
#include <vector>

using regress::variants::check_gpu;

__global__ void double_each(float* output, const float* input, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) output[i] = 2 * input[i];
}

__global__ void double_by_fours(float4* output, const float4* input, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) output[i] = make_float4(2 * input[i].x, 2 * input[i].y, 2 * input[i].z, 2 * input[i].w);
}

struct Buffers {
    // The output starts as zeros, so that a kernel which writes nothing cannot pass its check.
    explicit Buffers(unsigned its_count) : count(its_count) {
        std::vector<float> values(count);
        std::iota(values.begin(), values.end(), 1.0F);
        for (float** buffer : {&input, &output}) check_gpu(REGRESS_GPU(Malloc)(buffer, bytes()), "allocate");
        check_gpu(REGRESS_GPU(Memcpy)(input, values.data(), bytes(), REGRESS_GPU(MemcpyHostToDevice)),
                  "upload");
        check_gpu(REGRESS_GPU(Memset)(output, 0, bytes()), "clear");
    }
    Buffers(const Buffers&) = delete;
    ~Buffers() {
        for (float* buffer : {input, output}) static_cast<void>(REGRESS_GPU(Free)(buffer));
    }

    std::size_t bytes() const { return count * sizeof(float); }

    unsigned count;
    float* input = nullptr;
    float* output = nullptr;
};

std::vector<float> download(const Buffers& buffers) {
    std::vector<float> values(buffers.count);
    check_gpu(
        REGRESS_GPU(Memcpy)(values.data(), buffers.output, buffers.bytes(), REGRESS_GPU(MemcpyDeviceToHost)),
        "download");
    return values;
}

constexpr unsigned lanes = 256;

void one_by_one(const Buffers& buffers, const regress::Case& chosen) {
    double_each<<<buffers.count / lanes, lanes, 0, chosen.stream()>>>(buffers.output, buffers.input,
                                                                      buffers.count);
}

void by_fours(const Buffers& buffers, const regress::Case& chosen) {
    double_by_fours<<<buffers.count / 4 / lanes, lanes, 0, chosen.stream()>>>(
        reinterpret_cast<float4*>(buffers.output), reinterpret_cast<const float4*>(buffers.input),
        buffers.count / 4);
}

int main(int argc, char** argv) {
    regress::Suite suite;
    suite.family("double")
        .on_gpu()
        .axis("n", {1 << 12, 1 << 22})
        .inputs([](const regress::Case& chosen) { return Buffers(chosen.number<unsigned>("n")); })
        .result(download)
        .variant("scalar", one_by_one)
        .variant("vector", by_fours);
    return suite.main(argc, argv);
}
