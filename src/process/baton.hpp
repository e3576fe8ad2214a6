// Waiting for several things at once, from code that is written to wait for one. The threads pass a baton,
// and only its holder runs, so they share state as freely as the steps of one thread do.
#pragma once

#include <cstddef>
#include <functional>

namespace regress {

// Calls work(0) to work(count - 1), each on a thread. When all have ended, it throws the first exception of
// any.
void together(std::size_t count, const std::function<void(std::size_t)>& work);

// Lets the others run while it lives. Outside `together` it does nothing.
class Waiting {
public:
    Waiting();
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
    ~Waiting();
};

}  // namespace regress
