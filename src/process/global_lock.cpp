#include "process/global_lock.hpp"

#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace regress::process {
namespace {

thread_local std::mutex* global_lock = nullptr;

}  // namespace

void run_concurrently(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::mutex own;
    std::mutex* const shared = global_lock != nullptr ? global_lock : &own;
    std::exception_ptr first;
    const auto run = [&](std::size_t index) {
        global_lock = shared;
        const std::lock_guard held(*shared);
        try {
            work(index);
        } catch (...) {
            if (!first) first = std::current_exception();
        }
    };
    {
        const GlobalLockRelease waiting;
        std::vector<std::jthread> threads;
        threads.reserve(count);
        for (std::size_t index = 0; index < count; ++index) threads.emplace_back(run, index);
    }
    if (first) std::rethrow_exception(first);
}

GlobalLockRelease::GlobalLockRelease() {
    if (global_lock != nullptr) global_lock->unlock();
}

GlobalLockRelease::~GlobalLockRelease() {
    if (global_lock != nullptr) global_lock->lock();
}

}  // namespace regress::process
