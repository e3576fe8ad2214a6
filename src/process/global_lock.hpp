// Lets code that is written to wait for one thing wait for several. The threads share one global lock, which
// a thread releases only while it waits. So they can share state as freely as one thread can.
#pragma once

#include <boost/core/noncopyable.hpp>
#include <cstddef>
#include <functional>

namespace regress::process {

// Calls work(0) to work(count - 1), each on a thread. When all have ended, it throws the first exception of
// any.
void run_concurrently(std::size_t count, const std::function<void(std::size_t)>& work);

// Releases the global lock while it lives. Outside `run_concurrently` it does nothing.
class GlobalLockRelease : boost::noncopyable {
public:
    GlobalLockRelease();
    ~GlobalLockRelease();
};

}  // namespace regress::process
