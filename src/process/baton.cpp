#include "process/baton.hpp"

#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace regress {
namespace {

thread_local std::mutex* baton = nullptr;

}  // namespace

void together(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::mutex own;
    std::mutex* const shared = baton != nullptr ? baton : &own;
    std::exception_ptr first;
    const auto run = [&](std::size_t index) {
        baton = shared;
        const std::lock_guard held(*shared);
        try {
            work(index);
        } catch (...) {
            if (!first) first = std::current_exception();
        }
    };
    {
        const Waiting waiting;
        std::vector<std::jthread> threads;
        threads.reserve(count);
        for (std::size_t index = 0; index < count; ++index) threads.emplace_back(run, index);
    }
    if (first) std::rethrow_exception(first);
}

Waiting::Waiting() {
    if (baton != nullptr) baton->unlock();
}

Waiting::~Waiting() {
    if (baton != nullptr) baton->lock();
}

}  // namespace regress
