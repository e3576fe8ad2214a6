// Where one run spent its time, in the same words whatever the profiler.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace regress::inline results {

// PyTorch's operators stand in a stack as functions do. Beneath one is the kernel that does its work: on a
// GPU the code that it launched, and on the CPU the innermost operator that it called.
enum class FrameKind : std::uint8_t { function, operation, kernel };

struct Frame {
    std::string name;
    std::string file;      // of its source, if that is known
    std::size_t line = 0;  // where the function starts
    std::string object;    // the program or library that holds it; empty unless it is machine code
    bool is_own = true;    // the project's code, and not a library's
    FrameKind kind = FrameKind::function;

    auto operator<=>(const Frame&) const = default;
};

struct Stack {
    std::vector<std::size_t> frames;  // places in the profile's list, outermost first
    double amount = 0;
    bool is_waiting = false;
    bool is_on_device = false;
};

struct OperatorCounts {
    double calls = 0;
    double waits = 0;  // for the device
};

struct Profile {
    std::string unit = "s";  // of the amounts
    std::vector<Frame> frames;
    std::vector<Stack> stacks;
    std::map<std::string, OperatorCounts> counts;  // by name
    bool has_device = false;

    [[nodiscard]] double total() const {
        double sum = 0;
        for (const Stack& stack : stacks) sum += stack.amount;
        return sum;
    }
};

// Gives equal frames one place in a profile, which outlives it.
class FramePlaces {
public:
    explicit FramePlaces(Profile& profile) : profile_(&profile) {}

    std::size_t place_of(const Frame& frame) {
        const auto [entry, is_new] = places_.try_emplace(frame, profile_->frames.size());
        if (is_new) profile_->frames.push_back(frame);
        return entry->second;
    }

private:
    Profile* profile_;
    std::map<Frame, std::size_t> places_;
};

}  // namespace regress::inline results
