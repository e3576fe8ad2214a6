#pragma once

#include <sys/types.h>

#include "process/descriptor.hpp"

namespace regress {

// A second process that kills a process group should we die first, as by kill -9. Until then it shares our
// locks, so nobody takes over a folder in which a stray build still writes.
class Guardian {
public:
    explicit Guardian(pid_t group);
    Guardian(const Guardian&) = delete;
    Guardian& operator=(const Guardian&) = delete;
    ~Guardian();

private:
    Pipe lifeline_;
    pid_t id_;
};

}  // namespace regress
