#pragma once

#include <sys/types.h>

#include <vector>

#include "process/descriptor.hpp"

namespace regress {

// A second process that kills a process group should we die first, as by kill -9. Until then it shares our
// locks, so nobody takes over a folder in which a stray build still writes.
class Guardian {
public:
    // The group is read only then, so in shared memory it may change; 0 is none. The process closes the
    // descriptors `not_shared`.
    explicit Guardian(const volatile pid_t& group, const std::vector<int>& not_shared = {});
    Guardian(const Guardian&) = delete;
    Guardian& operator=(const Guardian&) = delete;
    ~Guardian();

private:
    Pipe lifeline_;
    pid_t id_;
};

}  // namespace regress
