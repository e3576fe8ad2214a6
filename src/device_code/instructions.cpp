#include "device_code/instructions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "util/environment.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::device_code {
namespace {

// By the tables of NVIDIA's CUDA Binary Utilities in capitals, and of LLVM's AMDGPU instruction syntax. The
// first that fits counts. Up to gfx90a and on gfx10, HIP reaches private memory through a buffer.
std::string_view kind_of(const std::string& opcode) {
    const auto starting = [](std::string_view pattern) { return Regex(fmt::format(R"(\A(?:{}))", pattern)); };
    static const std::vector<std::pair<Regex, std::string_view>> kinds{
        {starting("ATOM|RED$|REDG|.*atomic"), "atomics"},
        {starting("LDL|scratch_load|buffer_load"), "private loads"},
        {starting("STL|scratch_store|buffer_store"), "private stores"},
        {starting("SHFL|VOTE|MATCH|REDUX|ds_(?:b?permute|swizzle)|v_(?:read|write|perm)(?:first)?lane"),
         "exchanges between threads"},
        {starting("LDS|STS|ds_"), "shared memory accesses"},
        {starting("U?LDC|s_(?:buffer_)?load"), "constant loads"},
        {starting("LD$|LDG(?:STS)?$|UTMALDG|(?:global|flat)_load"), "global loads"},
        {starting("ST$|STG|UTMASTG|(?:global|flat)_store"), "global stores"},
        {starting("TEX|TLD|TXD|SULD|SUST|image_"), "texture accesses"},
        {starting("BAR|MEMBAR|FENCE|WARPSYNC|s_barrier"), "barriers"},
        {starting("DEPBAR|s_wait"), "waits for memory"},
        {starting("CALL|CAL$|s_swappc|s_call"), "calls"},
        {starting("BR[AX]|JM[PX]|BSSY|BSYNC|BREAK|EXIT|RET|s_c?branch|s_setpc|s_endpgm"), "branches"},
        {starting(".*MMA|v_s?mfma|v_s?wmma"), "matrix operations"},
        {starting("U?[FI]2[FI]|FRND|v_cvt"), "conversions"},
        {starting("MUFU|v_(?:rcp|rsq|sqrt|exp|log|sin|cos|div)_"), "divisions and special functions"},
        {starting("D(?:ADD|MUL|FMA|SET|MNMX)|.*_f64"), "double-precision operations"},
        {starting("H(?:ADD|MUL|FMA|SET|MNMX)|.*_b?f16"), "half-precision operations"},
        {starting("U?F(?:ADD|MUL|FMA|SET|SEL|MNMX|CHK)|.*_f32"), "single-precision operations"},
        {starting("U?(?:MOV|SEL|PRMT)|C?S2U?R|R2UR|[sv]_(?:mov|cndmask|cselect|accvgpr)"), "moves"},
        {starting("[UV]?I|U?(?:LEA|LOP|PLOP|SH[FLR]|POPC|FLO|BREV|BMSK|SGXT)|XMAD|BF[EI]|[sv]_"),
         "integer operations"}};
    const auto found =
        std::ranges::find_if(kinds, [&](const auto& kind) { return kind.first.is_in(opcode); });
    return found != kinds.end() ? found->second : "other instructions";
}

}  // namespace

std::vector<std::vector<std::string>> disassemblers_for(const Kernel& kernel, const fs::path& image) {
    const auto below = [](const char* variable, const char* usual, const char* program) {
        const std::string folder = own_variable(variable);
        return (fs::path(folder.empty() ? usual : folder) / program).string();
    };
    if (kernel.arch.starts_with("sm_"))
        return transformed(
            std::vector<std::string>{"nvdisasm", below("CUDA_HOME", "/usr/local/cuda", "bin/nvdisasm")},
            [&](const std::string& program) -> std::vector<std::string> {
                return {program, "-c", "-ndf", "-fun", std::to_string(kernel.number), image};
            });
    std::vector<std::string> programs{"llvm-objdump",
                                      below("ROCM_PATH", "/opt/rocm", "llvm/bin/llvm-objdump")};
    for (int version = 24; version > 13; --version)
        programs.push_back(fmt::format("llvm-objdump-{}", version));
    return transformed(programs, [&](const std::string& program) -> std::vector<std::string> {
        return {program, "--mcpu=" + kernel.arch.substr(0, kernel.arch.find(':')),
                "--disassemble-symbols=" + kernel.symbol, image};
    });
}

// nvdisasm prints "/*0010*/ @!P0 STL.128 [R1], R4 ;", and llvm-objdump "\tv_mov_b32_e32 v0, 0 // 0010:
// 7E000280". What does nothing is mostly padding.
Opcodes opcodes_in(std::string_view listing) {
    static const Regex instruction(
        R"((?m)^\s+/\*[0-9a-f]+\*/\s+(?:\{\s+)?(?:@\S+\s+)?([A-Z][A-Z0-9_]*)|^\t([a-z]\w+?)(?:_e32|_e64)?\s)");
    Opcodes opcodes;
    for (const Regex::Groups& found : instruction.find_all(listing))
        ++opcodes[std::string(found[1].empty() ? found[2] : found[1])];
    for (const char* idle : {"NOP", "s_nop", "s_code_end"}) opcodes.erase(idle);
    return opcodes;
}

std::vector<InstructionChange> changes_between(const Opcodes& a, const Opcodes& b) {
    std::map<std::string, InstructionChange> by_opcode;
    for (const auto& [opcode, count] : a) by_opcode[opcode].a = count;
    for (const auto& [opcode, count] : b) by_opcode[opcode].b = count;
    std::map<std::string_view, InstructionChange> by_kind;
    for (const auto& [opcode, own] : by_opcode) {
        InstructionChange& kind = by_kind[kind_of(opcode)];
        kind.a += own.a;
        kind.b += own.b;
    }
    for (const auto& [opcode, own] : by_opcode) {
        InstructionChange& kind = by_kind.at(kind_of(opcode));
        if (kind.opcode.empty() || (own.change() - by_opcode.at(kind.opcode).change()) * kind.change() > 0)
            kind.opcode = opcode;
    }
    std::vector<InstructionChange> changes;
    for (const auto& [kind, change] : by_kind) {
        if (change.a != change.b) changes.emplace_back(change).kind = kind;
    }
    std::ranges::stable_sort(changes, std::greater(),
                             [](const InstructionChange& each) { return std::abs(each.change()); });
    return changes;
}

}  // namespace regress::device_code
