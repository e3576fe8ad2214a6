#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

#include "profile/recording.hpp"

namespace regress::profile {

// Gives a stopped thread's stack, innermost first. In Python, its functions stand for the interpreter's loop.
using Unwinder = std::function<std::vector<Location>(pid_t thread)>;

// Walks the stacks of one traced process, by the call frame information that compilers always emit.
Unwinder unwinder_of(pid_t process);

}  // namespace regress::profile
