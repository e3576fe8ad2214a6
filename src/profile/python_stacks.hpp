#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/recording.hpp"

namespace regress::profile {

// Reads a CPython process's stacks from its memory, so the interpreter needs no flag and no module.
class PythonStacks {
public:
    // Where the fields that lead to a function's name lie in CPython's structures.
    struct Offsets {
        std::uint64_t first_interpreter;         // in the runtime
        std::uint64_t first_thread;              // in an interpreter
        std::uint64_t next_thread;               // in a thread
        std::uint64_t thread_id;                 // 0 where a thread does not hold the kernel's id
        std::uint64_t frame;                     // the innermost
        std::optional<std::uint64_t> in_cframe;  // where `frame` leads to a structure that holds the frame
        std::uint64_t previous;                  // in a frame
        std::uint64_t code;
        std::uint64_t owner;  // 0 where all frames are of Python code
        std::uint64_t file;   // in a code object
        std::uint64_t name;
        std::uint64_t first_line;
        std::uint64_t ascii_text;  // in a string
    };

    // `runtime` is the address of _PyRuntime in Python 3.MINOR. Absent for a version that is not known.
    static std::optional<PythonStacks> open(pid_t process, int minor, std::uint64_t runtime);

    // Innermost first. The thread is stopped.
    std::vector<Location> stack_of(pid_t thread);

private:
    PythonStacks(pid_t process, std::uint64_t runtime, Offsets offsets)
        : process_(process), runtime_(runtime), offsets_(offsets) {}

    [[nodiscard]] std::uint64_t word_at(std::uint64_t address) const;
    [[nodiscard]] std::uint64_t state_of(pid_t thread) const;
    [[nodiscard]] std::string string_at(std::uint64_t address) const;
    const Location& function_of(std::uint64_t code);

    pid_t process_;
    std::uint64_t runtime_;
    Offsets offsets_;
    // By the addresses of the code and its file's name, since freed code leaves its address to other code.
    std::map<std::pair<std::uint64_t, std::uint64_t>, Location> functions_;
};

}  // namespace regress::profile
