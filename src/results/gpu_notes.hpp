// The kinds of note on kernels and operators.
#pragma once

#include "results/note_kinds.hpp"

namespace regress::note {

// clang-format off
inline constexpr Kind<Text>
    not_disassembled{"The kernels' instructions were not compared, as {}."};
inline constexpr Kind<Text, Text>
    runtime_not_seen{"{} could not be seen, as {}."},
    kernels_not_read{"The kernels of {} were not compared, as {}."};
inline constexpr Kind<Number, Number>
    kernels_left_out{"The code of {} kernels differs, and {} are listed. --kernels compares them all."};
// clang-format on

}  // namespace regress::note
