#pragma once

#include <sys/types.h>

#include <vector>

namespace regress::process {

// While it lives, what a child leaves behind becomes our own child, even a daemon in a session of its own.
// At its end all of those are killed: one that side A started would otherwise slow side B, or serve it.
class Subreaper {
public:
    Subreaper();
    Subreaper(const Subreaper&) = delete;
    Subreaper& operator=(const Subreaper&) = delete;
    ~Subreaper();

    // Lets those that are still running live on, and gives their ids.
    std::vector<pid_t> spare_strays();

private:
    std::vector<pid_t> spared_;
    int was_subreaper_ = 0;
};

}  // namespace regress::process
