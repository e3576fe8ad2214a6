#pragma once

#include <sys/types.h>

namespace regress {

// Has a process group killed should we die while this lives, as by kill -9. One Guardian, started by the
// first of these, keeps watch for all, so a run pays nothing for it. One may live at a time.
class Sentinel {
public:
    Sentinel();
    Sentinel(const Sentinel&) = delete;
    Sentinel& operator=(const Sentinel&) = delete;
    ~Sentinel() { watch(0); }

    void watch(pid_t group) { *group_ = group; }

private:
    volatile pid_t* group_;  // in memory that the other process shares
};

}  // namespace regress
