#include "variants/open_case.hpp"

#include "kernels/cpu/thread_pool.hpp"

namespace regress {
namespace {

class ContextQueue : public variants::Queue {
public:
    explicit ContextQueue(std::unique_ptr<Device> device)
        : context_(std::move(device)),
          start_(context_.device().make_event(Timed::yes)),
          stop_(context_.device().make_event(Timed::yes)) {}

    Context& context() { return context_; }

    [[nodiscard]] bool is_host() const override { return context_.facts().is_host; }
    void finish() override { context_.stream().finish(); }
    void flush_cache() override { context_.flush_cache(); }
    void call(std::function<void()> function) override { context_.stream().call(std::move(function)); }
    void record_start() override { context_.stream().record(*start_); }
    void record_stop() override { context_.stream().record(*stop_); }
    double seconds_from_start_to_stop() override { return stop_->seconds_since(*start_); }
    void set_checking(bool on) override { context_.poison_new_memory(on); }

private:
    Context context_;
    std::unique_ptr<Event> start_;
    std::unique_ptr<Event> stop_;
};

}  // namespace

variants::OpenCase open_on(std::vector<std::unique_ptr<Device>> devices,
                           const std::function<Workloads(Context&)>& prepare) {
    variants::OpenCase open;
    std::vector<Workloads> workloads;
    for (std::unique_ptr<Device>& device : devices) {
        auto queue = std::make_unique<ContextQueue>(std::move(device));
        workloads.push_back(prepare(queue->context()));
        open.queues.push_back(std::move(queue));
    }
    open.workload_for = [all = std::move(workloads)](std::size_t queue, const measure::Choice& choice) {
        return all[queue](choice);
    };
    open.on_every_queue = [drivers = std::make_shared<cpu::ThreadPool>(), count = devices.size()](
                              const variants::OpenCase::Work& work) { drivers->run(count, work); };
    return open;
}

}  // namespace regress
