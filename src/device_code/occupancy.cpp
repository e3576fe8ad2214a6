#include "device_code/occupancy.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

namespace regress::device_code {
namespace {

constexpr std::size_t kibibyte = 1024;

std::size_t groups_for(std::size_t amount, std::size_t unit) {
    return (amount + unit - 1) / unit;
}

std::size_t rounded_up(std::size_t amount, std::size_t unit) {
    return groups_for(amount, unit) * unit;
}

double share_of(std::size_t warps, std::size_t most) {
    return static_cast<double>(std::min(warps, most)) / static_cast<double>(most);
}

struct Multiprocessor {
    std::size_t warps;
    std::size_t blocks;
    std::size_t shared_kibibytes;
};

// As the toolkit's cuda_occupancy.h computes it, with all of the shared memory carved out.
std::optional<Occupancy> on_nvidia(const Kernel& kernel, std::size_t threads) {
    static const std::map<long, Multiprocessor> known{
        {50, {64, 32, 64}},   {52, {64, 32, 96}},   {53, {64, 32, 64}},   {60, {64, 32, 64}},
        {61, {64, 32, 96}},   {62, {64, 32, 64}},   {70, {64, 32, 96}},   {72, {64, 32, 96}},
        {75, {32, 16, 64}},   {80, {64, 32, 164}},  {86, {48, 16, 100}},  {87, {48, 16, 164}},
        {89, {48, 24, 100}},  {90, {64, 32, 228}},  {100, {64, 32, 228}}, {101, {48, 24, 228}},
        {103, {64, 32, 228}}, {110, {48, 24, 228}}, {120, {48, 24, 100}}, {121, {48, 24, 100}}};
    const long version = std::strtol(kernel.arch.c_str() + 3, nullptr, 10);
    if (!known.contains(version)) return std::nullopt;
    const Multiprocessor unit = known.at(version);
    const std::size_t warps = groups_for(threads, kernel.warp);
    const std::size_t partitions = version == 60 ? 2 : 4;
    const std::size_t by_registers =
        64 * kibibyte / partitions /
        rounded_up(std::max<std::size_t>(kernel.registers, 1) * kernel.warp, 256) * partitions / warps;
    // The system takes some of each block's, which from sm_90 on a cubin counts among the kernel's own.
    const std::size_t reserved = version < 80 || (version >= 90 && kernel.shared > 0) ? 0 : kibibyte;
    const std::size_t shared = rounded_up(kernel.shared + reserved, version < 80 ? 256 : 128);
    return Occupancy{
        share_of(by_registers * warps, unit.warps),
        shared == 0 ? 1 : share_of(unit.shared_kibibytes * kibibyte / shared * warps, unit.warps),
        share_of(std::min(unit.blocks, unit.warps / warps) * warps, unit.warps), threads};
}

// Of four SIMDs. From gfx10 on that is a pair of compute units, and the registers are those of a wave of 32.
struct ComputeUnit {
    std::size_t waves_a_simd;
    std::size_t registers;
    std::size_t granule;
    std::size_t shared_kibibytes;
    std::size_t blocks;
};

std::optional<ComputeUnit> compute_unit_of(const std::string& name) {
    static const std::set<std::string> with_more_registers{"gfx1100", "gfx1101", "gfx1151", "gfx1200",
                                                           "gfx1201"};
    constexpr std::size_t length_up_to_gfx9 = 6;
    if (name == "gfx950") return ComputeUnit{8, 512, 8, 160, 16};
    if (name == "gfx90a" || name.starts_with("gfx94")) return ComputeUnit{8, 512, 8, 64, 16};
    if (name.size() == length_up_to_gfx9 && (name.starts_with("gfx8") || name.starts_with("gfx90")))
        return ComputeUnit{10, 256, 4, 64, 16};
    if (name.starts_with("gfx101")) return ComputeUnit{20, 1024, 8, 128, 32};
    if (with_more_registers.contains(name)) return ComputeUnit{16, 1536, 24, 128, 32};
    if (name.starts_with("gfx103") || name.starts_with("gfx110") || name.starts_with("gfx115"))
        return ComputeUnit{16, 1024, 16, 128, 32};
    return std::nullopt;
}

std::size_t waves_by_scalars(std::size_t registers) {
    for (const auto& [most, waves] : {std::pair<std::size_t, std::size_t>(80, 10), {88, 9}, {100, 8}}) {
        if (registers <= most) return waves;
    }
    return 7;
}

// As LLVM's remark on a kernel's resources computes it.
std::optional<Occupancy> on_amd(const Kernel& kernel, std::size_t threads) {
    constexpr std::size_t simds = 4;
    const std::optional<ComputeUnit> unit = compute_unit_of(kernel.arch.substr(0, kernel.arch.find(':')));
    if (!unit || (kernel.warp != 32 && kernel.warp != 64)) return std::nullopt;
    const bool is_rdna = unit->waves_a_simd > 10;
    const std::size_t halves = is_rdna && kernel.warp == 64 ? 2 : 1;
    std::size_t by_registers = unit->registers / halves /
                               rounded_up(std::max<std::size_t>(kernel.registers, 1), unit->granule / halves);
    if (!is_rdna) by_registers = std::min(by_registers, waves_by_scalars(kernel.scalar_registers));
    const std::size_t most = simds * unit->waves_a_simd;
    const std::size_t waves = groups_for(threads, kernel.warp);
    return Occupancy{
        share_of(simds * by_registers, most),
        kernel.shared == 0 ? 1 : share_of(unit->shared_kibibytes * kibibyte / kernel.shared * waves, most),
        waves == 1 ? 1 : share_of(std::min(unit->blocks, most / waves) * waves, most), threads};
}

}  // namespace

double Occupancy::share() const {
    return std::min({by_registers, by_shared, by_blocks});
}

std::optional<Occupancy> occupancy_of(const Kernel& kernel) {
    constexpr std::size_t usual_threads = 256;
    constexpr std::size_t most_threads = 1024;
    const std::size_t threads = kernel.threads > 0 ? std::min(kernel.threads, most_threads) : usual_threads;
    return kernel.arch.starts_with("sm_") ? on_nvidia(kernel, threads) : on_amd(kernel, threads);
}

}  // namespace regress::device_code
