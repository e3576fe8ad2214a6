#include "kernels/cpu/thread_pool.hpp"

#include <chrono>
#include <utility>

#include "process/cpus.hpp"

namespace regress::cpu {
namespace {

// Linux often wakes a thread on its waker's core, and takes milliseconds to move it to an idle one.
void leave_core(int core) {
    if (process::current_cpu() != core) return;
    process::Cpus others = process::allowed_cpus();
    others.erase(core);
    const process::ScopedAffinity for_a_moment(others);
}

}  // namespace

ThreadPool::~ThreadPool() {
    announce(State::dismissed, helpers_.size());
    for (Helper& helper : helpers_) {
        if (helper.thread.joinable()) helper.thread.join();
    }
}

void ThreadPool::run(std::size_t parts, const Work& work) {
    if (parts <= 1) {
        work(0);
        return;
    }
    while (helpers_.size() < parts - 1) {
        Helper& helper = helpers_.emplace_back();
        helper.thread = std::thread(&ThreadPool::serve, this, std::ref(helper), helpers_.size());
    }
    work_ = &work;
    callers_core_ = process::current_cpu();
    announce(State::offered, parts - 1);

    std::exception_ptr error = attempt(0);
    for (std::size_t part = 1; part < parts; ++part) {
        Helper& helper = helpers_[part - 1];
        State offered = State::offered;
        if (helper.state.compare_exchange_strong(offered, State::idle)) helper.error = attempt(part);
        while (helper.state != State::idle) std::this_thread::yield();
        if (helper.error) error = std::exchange(helper.error, nullptr);
    }
    if (error) std::rethrow_exception(error);
}

void ThreadPool::announce(State state, std::size_t helpers) {
    {
        const std::scoped_lock lock(mutex_);
        for (std::size_t i = 0; i < helpers; ++i) helpers_[i].state = state;
    }
    announced_.notify_all();
}

void ThreadPool::serve(Helper& helper, std::size_t part) {
    while (helper.state != State::dismissed) {
        await_work(helper);
        leave_core(callers_core_);
        State offered = State::offered;
        if (!helper.state.compare_exchange_strong(offered, State::taken)) continue;
        helper.error = attempt(part);
        helper.state = State::idle;
    }
}

// Waking from sleep takes as long as a small job, and jobs come in runs, so stay awake for a moment first.
void ThreadPool::await_work(const Helper& helper) {
    const auto wanted = [&] { return helper.state != State::idle; };
    const auto bedtime = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (std::chrono::steady_clock::now() < bedtime) {
        if (wanted()) return;
        std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    announced_.wait(lock, wanted);
}

std::exception_ptr ThreadPool::attempt(std::size_t part) const {
    try {
        (*work_)(part);
        return nullptr;
    } catch (...) {
        return std::current_exception();
    }
}

}  // namespace regress::cpu
