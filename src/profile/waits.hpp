// What a blocked thread is waiting for.
#pragma once

#include <sys/types.h>

#include <map>

#include "profile/stalls.hpp"

namespace regress::profile {

// `parents` has the parent of each traced process.
Wait wait_of(pid_t thread, pid_t process, const std::map<pid_t, pid_t>& parents);

}  // namespace regress::profile
