// Which functions a row's change lies in.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/interval.hpp"
#include "results/kernel_change.hpp"

namespace regress::inline results {

// Time that is `moved` went to or came from another function, as after a rename.
enum class FunctionVerdict : std::uint8_t { regressed, improved, moved, unchanged, inconclusive };

inline std::string_view name_of(FunctionVerdict verdict) {
    constexpr std::array names{"regressed", "improved", "moved", "unchanged", "inconclusive"};
    return names.at(static_cast<std::size_t>(verdict));
}

// The part of a function's change that lies in a library's function which it calls.
struct Callee {
    std::string name;
    double change = 0;
    std::string package;  // if it lies in an installed one
};

// The function of the project whose calls have most of the change, where that says more than the callee.
struct Caller {
    std::string name;
    std::string file;
    std::size_t line = 0;
    bool is_edited = false;
};

// They add up to an operator's change.
struct DeviceParts {
    double device = 0;
    double launching = 0;  // while the device was idle
    double waiting = 0;    // for the runtime or for other devices, while this one computed nothing
};

struct OperatorChange {
    std::optional<std::array<double, 2>> calls;  // in a run of A and of B
    std::vector<std::string> kernels_came;
    std::vector<std::string> kernels_went;
    std::optional<DeviceParts> parts;
};

// How often in a run an operator waits for the device.
struct WaitChange {
    std::string name;
    double a = 0;
    double b = 0;
};

// Its amounts are means over the runs, in the explanation's unit.
struct FunctionChange {
    std::string name;  // in brackets if it is no function of the project
    std::string file;
    std::size_t line = 0;
    double a = 0;
    double b = 0;
    std::optional<Interval> interval;  // of the change; absent unless that was tested
    double share = 0;  // of the row's change, or where its unit is another, of that of the profiles
    FunctionVerdict verdict = FunctionVerdict::inconclusive;
    std::vector<Callee> via;            // the largest first
    std::vector<std::string> includes;  // functions that it took over from, whose time is counted here
    bool is_edited = false;
    bool is_waiting = false;  // most of the change is time in which the program did not run
    bool is_spread =
        false;  // its amounts include the functions that it calls, apart from those that are listed
    std::optional<Caller> caller;
    std::optional<OperatorChange> as_operator;

    [[nodiscard]] double change() const { return b - a; }
    [[nodiscard]] bool is_a_function() const { return !name.starts_with('['); }
    [[nodiscard]] bool has_changed() const {
        return verdict == FunctionVerdict::regressed || verdict == FunctionVerdict::improved;
    }
};

// The time spent in the last of these frames, and below it in stacks that are too small to list.
struct StackChange {
    std::vector<std::string> frames;  // outermost first
    double a = 0;
    double b = 0;
};

struct Hunk {
    std::string file;
    std::size_t line = 0;  // its first changed line in the newer file
    std::string patch;
    bool is_blamed = false;  // it touches a function that has changed
};

struct Explanation {
    std::string
        method;  // "sampling", "operators", "profile" for those of another profiler, or "code" without any
    std::string unit = "s";
    bool is_per_operation = false;          // rather than for a run
    std::size_t profiles = 0;               // of each side
    double explained = 0;                   // the share of the functions that have changed
    std::vector<FunctionChange> functions;  // the largest change first
    std::vector<StackChange> stacks;
    std::vector<Hunk> diff;             // from A to B
    std::vector<WaitChange> waits;      // only those that grew
    std::vector<KernelChange> kernels;  // the worst first
};

inline constexpr const char* unattributed = "[unattributed]";

}  // namespace regress::inline results
