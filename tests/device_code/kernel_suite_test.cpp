#include "device_code/kernel_suite.hpp"

#include <fmt/core.h>
#include "device_code/instructions.hpp"
#include "results/matching.hpp"
#include "tests/support/catch.hpp"
#include "util/ranges.hpp"

using namespace regress;
using namespace regress::device_code;

namespace {

// Each row as its name, then A's scratch and B's, or -1 where that side lacks it.
using Rows = std::multiset<std::tuple<std::string, double, double>>;

Rows rows_of(const std::vector<std::pair<std::string, std::size_t>>& a,
             const std::vector<std::pair<std::string, std::size_t>>& b) {
    const auto suite_with = [](const auto& scratches) {
        std::vector<Kernel> kernels;
        kernels.reserve(scratches.size());
        for (const auto& [symbol, scratch] : scratches)
            kernels.push_back({.symbol = symbol, .arch = "sm_90", .registers = 8, .scratch = scratch});
        return suite_of(kernels);
    };
    const SuiteResults before = suite_with(a);
    SuiteResults after = suite_with(b);
    follow_renames(before, after);
    Rows rows;
    for (const Pairing& pairing : pair_up(before, after, {{"scratch"}}))
        rows.emplace(pairing.row.id.subject, pairing.row.a.value_or(Series{{-1}}).samples.front(),
                     pairing.row.b.value_or(Series{{-1}}).samples.front());
    return rows;
}

}  // namespace

TEST_CASE("a kernel is matched under another name or with other parameters, where that is plain") {
    // join(float*), join(double*), glue(float*) and knit(float*)
    CHECK(rows_of({{"_Z4joinPf", 0}}, {{"_Z4joinPd", 8}}) == Rows{{"join", 0, 8}});
    CHECK(rows_of({{"_Z4joinPf", 0}}, {{"_Z4gluePf", 8}}) == Rows{{"join", 0, 8}});
    CHECK(rows_of({{"_Z4joinPf", 0}, {"_Z4joinPi", 4}}, {{"_Z4joinPd", 8}, {"_Z4joinPi", 4}}) ==
          Rows{{"join (float*)", 0, 8}, {"join (int*)", 4, 4}});
    CHECK(rows_of({{"_Z4joinPf", 0}}, {{"_Z4gluePf", 8}, {"_Z4knitPf", 0}}) ==
          Rows{{"join", 0, -1}, {"glue", -1, 8}, {"knit", -1, 0}});
}

TEST_CASE("one copy of a kernel that got worse shows, whichever it is") {
    CHECK(rows_of({{"add", 64}, {"add", 0}}, {{"add", 8}, {"add", 64}}) ==
          Rows{{"add", 64, 64}, {"add", 0, 8}});
}

TEST_CASE("instructions are counted by kind, whatever their predicates and widths") {
    const device_code::Opcodes before = device_code::opcodes_in(
        ".text.k:\n        /*0000*/                   LDC R1, c[0x0][0x28] ;\n"
        "        /*0010*/              @!P0 LDG.E.64 R2, desc[UR4][R2.64] ;\n        /*0020*/   NOP;\n");
    const device_code::Opcodes after = device_code::opcodes_in(
        "0000000000001000 <k>:\n\tv_add_f32_e32 v0, v1, v0  // 1000: 02000101\n"
        "\tbuffer_store_dword v0, off, s[0:3], 0\n\tbuffer_store_dword v1, off, s[0:3], 0\n\ts_load_dword "
        "s0, s[4:5]\n");
    CHECK(before == device_code::Opcodes{{"LDC", 1}, {"LDG", 1}});
    CHECK(transformed(device_code::changes_between(before, after),
                      [](const InstructionChange& each) {
                          return fmt::format("{} {} {}", each.change(), each.kind, each.opcode);
                      }) == std::vector<std::string>{"2 private stores buffer_store_dword",
                                                     "-1 global loads LDG",
                                                     "1 single-precision operations v_add_f32"});
}
