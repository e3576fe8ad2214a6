#include "process/sliced_slots.hpp"

#include <future>
#include <memory>

#include "process/global_lock.hpp"

namespace regress::process {
namespace {

// Where the two threads' launches meet. The global lock guards it.
class Rendezvous {
public:
    explicit Rendezvous(const Slicing& slicing) : slicing_(&slicing) {}

    Outcome launch(std::size_t side, const Command& command, const LaunchOptions& options) {
        if (waiting_ != nullptr) return launch_both(side, command, options);
        if (is_alone_) return own_slot().launch(command, options);

        Request request{&command, &options};
        std::future<std::optional<Outcome>> answer = request.answer.get_future();
        waiting_ = &request;
        {
            const GlobalLockRelease released;
            answer.wait();
        }
        std::optional<Outcome> outcome = answer.get();
        return outcome ? std::move(*outcome) : own_slot().launch(command, options);
    }

    void leave() {
        is_alone_ = true;
        if (waiting_ != nullptr) std::exchange(waiting_, nullptr)->answer.set_value(std::nullopt);
    }

private:
    struct Request {
        const Command* command;
        const LaunchOptions* options;
        std::promise<std::optional<Outcome>> answer;  // absent if the other side has left
    };

    Outcome launch_both(std::size_t side, const Command& command, const LaunchOptions& options) {
        Request& other = *std::exchange(waiting_, nullptr);
        std::array commands{other.command, other.command};
        std::array all_options{other.options, other.options};
        commands.at(side) = &command;
        all_options.at(side) = &options;
        try {
            std::array<Outcome, 2> outcomes = launch_sliced(commands, all_options, *slicing_);
            other.answer.set_value(std::move(outcomes.at(1 - side)));
            return std::move(outcomes.at(side));
        } catch (...) {
            other.answer.set_exception(std::current_exception());
            throw;
        }
    }

    const Slicing* slicing_;
    Request* waiting_ = nullptr;
    bool is_alone_ = false;
};

class SlicedSlot : public Slot {
public:
    SlicedSlot(Rendezvous& rendezvous, std::size_t side) : rendezvous_(&rendezvous), side_(side) {}
    SlicedSlot(const SlicedSlot&) = delete;
    SlicedSlot& operator=(const SlicedSlot&) = delete;
    ~SlicedSlot() override { rendezvous_->leave(); }

    Outcome launch(const Command& command, const LaunchOptions& options) override {
        return rendezvous_->launch(side_, command, options);
    }
    [[nodiscard]] int cpu() const override { return current_cpu(); }
    [[nodiscard]] std::string node() const override { return ""; }
    [[nodiscard]] std::size_t serial() const override { return 0; }

private:
    Rendezvous* rendezvous_;
    std::size_t side_;
};

}  // namespace

void run_in_slices(const Slicing& slicing, const std::function<void(std::size_t, Slot&)>& work) {
    Rendezvous rendezvous(slicing);
    run_concurrently(2, [&](std::size_t side) {
        SlicedSlot slot(rendezvous, side);
        work(side, slot);
    });
}

}  // namespace regress::process
