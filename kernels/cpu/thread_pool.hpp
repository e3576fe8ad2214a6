#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace regress::cpu {

// Runs the parts of a job at once. Threads start when they are first needed.
class ThreadPool {
public:
    using Work = std::function<void(std::size_t part)>;

    ThreadPool() = default;
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool();

    // The caller does part 0. Each other part goes to the same thread every time, whose cache still holds its
    // data, unless that thread is so late that the caller gets there first. Rethrows what a part throws.
    void run(std::size_t parts, const Work& work);

private:
    enum class State : std::uint8_t { idle, offered, taken, dismissed };

    struct alignas(64) Helper {
        std::atomic<State> state = State::idle;
        std::exception_ptr error;
        std::thread thread;
    };

    void serve(Helper& helper, std::size_t part);
    void await_work(const Helper& helper);
    void announce(State state, std::size_t helpers);
    [[nodiscard]] std::exception_ptr attempt(std::size_t part) const;

    std::deque<Helper> helpers_;
    const Work* work_ = nullptr;
    std::atomic<int> callers_core_ = -1;
    std::mutex mutex_;
    std::condition_variable announced_;
};

}  // namespace regress::cpu
