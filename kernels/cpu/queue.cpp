#include "kernels/cpu/queue.hpp"

#include <array>
#include <chrono>
#include <cstring>
#include <new>
#include <thread>
#include <utility>

#include "kernels/cpu/run.hpp"

namespace regress::cpu {
namespace {

class QueueEvent : public Event {
public:
    explicit QueueEvent(Timed timed) : timed_(timed) {}
    ~QueueEvent() override { QueueEvent::wait(); }

    bool reached() override { return pending_ == 0; }

    void wait() override {
        if (pending_ > 0) queue_->finish();
    }

    double seconds_since(Event& earlier) override {
        return std::chrono::duration<double>(time_ - static_cast<QueueEvent&>(earlier).time_).count();
    }

    void expect_in(Stream& queue) {
        if (queue_ != &queue) wait();
        queue_ = &queue;
        ++pending_;
    }

    void reach() {
        --pending_;
        if (timed_ == Timed::yes) time_ = std::chrono::steady_clock::now();
    }

private:
    Timed timed_;
    Stream* queue_ = nullptr;
    std::size_t pending_ = 0;
    std::chrono::steady_clock::time_point time_;
};

class Queue : public Stream {
public:
    Queue(std::unique_ptr<Processor> processor, UploadEngine& uploads)
        : processor_(std::move(processor)), uploads_(&uploads) {}
    ~Queue() override { Queue::finish(); }

    void copy(void* to, const void* from, std::size_t bytes, Direction direction) override {
        if (bytes == 0) return;
        if (direction == Direction::to_device) {
            push([=](Queue& queue) { queue.uploads_->upload(to, from, bytes); });
        } else {
            push([=](Queue& /*queue*/) { std::memcpy(to, from, bytes); });
        }
    }

    void launch(std::size_t kernel, const void* arguments, kernels::Grid grid) override {
        static constexpr auto launchers =
            kernels::table_of([](auto type) { return &Queue::push_kernel<typename decltype(type)::type>; });
        (this->*launchers.at(kernel))(arguments, grid);
        // A large kernel gains nothing by waiting, and what it reads is still in the cache.
        constexpr std::size_t many_threads = 1 << 16;
        if (std::size_t{grid.blocks} * grid.lanes * grid.rows >= many_threads) finish();
    }

    void record(Event& event) override {
        auto* const own = static_cast<QueueEvent*>(&event);
        own->expect_in(*this);
        push([own](Queue& /*queue*/) { own->reach(); });
    }

    void call(std::function<void()> function) override {
        finish();
        function();
    }

    void finish() override {
        const std::size_t count = std::exchange(count_, 0);
        used_ = 0;
        for (std::size_t i = 0; i < count; ++i) commands_[i].run(*this, commands_[i].arguments);
    }

private:
    static constexpr std::size_t alignment = 16;

    struct Command {
        void (*run)(Queue&, const std::byte*);
        const std::byte* arguments;
    };

    template <typename Kernel>
    struct Launch {
        Kernel kernel;
        kernels::Grid grid;

        void operator()(Queue& queue) const { run(kernel, grid, *queue.processor_); }
    };

    template <typename Kernel>
    void push_kernel(const void* arguments, kernels::Grid grid) {
        new (reserve<Launch<Kernel>>()) Launch<Kernel>{*static_cast<const Kernel*>(arguments), grid};
    }

    template <typename Action>
    void push(const Action& action) {
        new (reserve<Action>()) Action(action);
    }

    template <typename Action>
    std::byte* reserve() {
        static_assert(std::is_trivially_destructible_v<Action> && alignof(Action) <= alignment);
        constexpr std::size_t size = (sizeof(Action) + alignment - 1) / alignment * alignment;
        if (count_ == commands_.size() || used_ + size > arguments_.size()) finish();
        std::byte* const place = &arguments_[used_];
        used_ += size;
        commands_[count_++] = {[](Queue& queue, const std::byte* bytes) {
                                   (*std::launder(reinterpret_cast<const Action*>(bytes)))(queue);
                               },
                               place};
        return place;
    }

    std::unique_ptr<Processor> processor_;
    UploadEngine* uploads_;
    std::array<Command, 16> commands_{};
    std::size_t count_ = 0;
    alignas(alignment) std::array<std::byte, 3 * kernels::most_argument_bytes> arguments_{};
    std::size_t used_ = 0;
};

}  // namespace

void UploadEngine::upload(void* to, const void* from, std::size_t bytes) {
    const std::uint64_t ticket = next_ticket_++;
    while (now_serving_ != ticket) std::this_thread::yield();
    std::memcpy(to, from, bytes);
    ++now_serving_;
}

std::unique_ptr<Stream> make_queue(std::unique_ptr<Processor> processor, UploadEngine& uploads) {
    return std::make_unique<Queue>(std::move(processor), uploads);
}

std::unique_ptr<Event> make_queue_event(Timed timed) {
    return std::make_unique<QueueEvent>(timed);
}

}  // namespace regress::cpu
