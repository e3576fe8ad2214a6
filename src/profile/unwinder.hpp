#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <vector>

#include "profile/recording.hpp"

namespace regress::profile {

// Walks the stacks of traced processes, by the call frame information that compilers always emit.
class Unwinders {
public:
    // A stopped thread's, innermost first. In Python, its functions stand for the interpreter's loop.
    std::vector<Location> stack_of(pid_t process, pid_t thread);

    // It has ended, or runs another program.
    void forget(pid_t process) { walkers_.erase(process); }

private:
    class Walker;

    std::map<pid_t, std::shared_ptr<Walker>> walkers_;
};

}  // namespace regress::profile
