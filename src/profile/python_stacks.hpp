// Reads a CPython process's stacks from its memory, so the interpreter needs no flag and no module.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "profile/libdw.hpp"
#include "profile/recording.hpp"

namespace regress::profile {

struct Interpreter {
    // Innermost first. The thread is stopped, and goes by the id that its own process knows.
    std::function<std::vector<Location>(pid_t thread, bool is_first)> stack_of;
    Symbol loop;  // the function that runs byte code
};

// Absent unless the module is a CPython of a version that is known.
std::optional<Interpreter> interpreter_in(Dwfl_Module* module, pid_t process);

}  // namespace regress::profile
