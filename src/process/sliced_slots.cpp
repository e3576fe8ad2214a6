#include "process/sliced_slots.hpp"

#include <algorithm>
#include <boost/core/noncopyable.hpp>
#include <csignal>
#include <future>
#include <set>
#include <thread>

#include "process/global_lock.hpp"
#include "process/launched.hpp"
#include "process/proc_files.hpp"
#include "process/signals.hpp"
#include "process/strays.hpp"

namespace regress::process {
namespace {

constexpr double seconds_a_turn = 0.005;
constexpr double seconds_between_looks = 0.001;

// A command that is stopped between its turns, with all that it has started.
class SlicedRun : boost::noncopyable {
public:
    SlicedRun(const Command& command, const LaunchOptions& options, std::size_t lane, double patience,
              double* waits)
        : command_(&command),
          options_(&options),
          substitution_(options.substitutes),
          watchdog_(lane),
          patience_(patience),
          waits_(waits) {}
    ~SlicedRun() { signal_other_groups(SIGKILL); }

    [[nodiscard]] bool has_ended() const { return has_ended_; }

    void take_turn(double length) {
        if (has_ended_) return;
        const bool is_first = !launched_;
        Launched& launched = launched_ ? *launched_ : launched_.emplace(*command_, *options_, watchdog_);
        Child* child = launched.child();
        if (child == nullptr) {
            has_ended_ = true;
            return;
        }
        const double start = is_first ? 0 : child->age();
        signal_all(*child, SIGCONT);
        for (double now = child->age() - start; !launched.has_ended(seconds_ + now);
             now = child->age() - start) {
            if (now >= length) {
                if (stop_unless_waiting(*child, now)) {
                    seconds_ += child->age() - start;
                    return;
                }
                length = now + seconds_between_looks;
            }
            const double pause = std::min(length, options_->timeout.value_or(never) - seconds_) - now;
            launched.wait(waits_ != nullptr ? std::min(pause, seconds_between_looks) : pause);
            if (waits_ != nullptr) count_wait(*child, seconds_ + child->age() - start);
        }
        seconds_ += child->age() - start;
        has_ended_ = true;
        signal_other_groups(SIGKILL);
        other_groups_.clear();
        watchdog_.watch_also({});
        launched.reap();
    }

    Outcome outcome() { return launched_ ? launched_->outcome(seconds_) : Outcome(); }

private:
    // Only the clock decides when to look: a command is not waiting at the moment when its output wakes us.
    void count_wait(const Child& child, double seconds) {
        if (seconds - last_look_ < seconds_between_looks) return;
        // A look that comes late says little of the time before it.
        const double since = std::min(seconds - std::exchange(last_look_, seconds), seconds_a_turn);
        if (Descendants(child.group()).runnable_threads == 0) *waits_ += since;
    }

    // A sleep or a read would go on while it is stopped, and go uncounted. So it keeps its turn meanwhile,
    // unless that lasts so long that it may be waiting for the other side.
    bool stop_unless_waiting(const Child& child, double seconds_in_turn) {
        const Descendants all(child.group());
        if (all.runnable_threads == 0 && seconds_in_turn < patience_) return false;
        if (seconds_in_turn >= patience_) patience_ = 0;

        std::erase_if(other_groups_, [](pid_t group) { return kill(-group, 0) != 0; });
        for (const pid_t id : all.processes) {
            const pid_t group = getpgid(id);
            if (group > 0 && group != child.group() && group != getpgrp()) other_groups_.insert(group);
        }
        watchdog_.watch_also(other_groups_);
        signal_all(child, SIGSTOP);
        return true;
    }

    void signal_all(const Child& child, int number) const {
        child.signal_group(number);
        signal_other_groups(number);
    }

    void signal_other_groups(int number) const {
        for (const pid_t group : other_groups_) kill(-group, number);
    }

    const Command* command_;
    const LaunchOptions* options_;
    Substitution substitution_;
    SharedWatchdog watchdog_;
    std::optional<Launched> launched_;
    std::set<pid_t> other_groups_;
    double patience_;
    double* waits_;
    double last_look_ = 0;
    double seconds_ = 0;
    bool has_ended_ = false;
};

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

std::array<Outcome, 2> launch_sliced(const std::array<const Command*, 2>& commands,
                                     const std::array<const LaunchOptions*, 2>& options,
                                     const Slicing& slicing) {
    catch_signals();
    // The watchdog's process must be there before the subreaper, which would take it for a stray.
    const SharedWatchdog started_first;
    const Subreaper strays;
    const auto waits_of = [&](std::size_t side) {
        return slicing.waits != nullptr ? &slicing.waits->at(side) : nullptr;
    };
    SlicedRun first(*commands[0], *options[0], 0, slicing.patience, waits_of(0));
    SlicedRun second(*commands[1], *options[1], 1, slicing.patience, waits_of(1));
    for (bool is_reversed = false; !first.has_ended() && !second.has_ended(); is_reversed = slicing.coin()) {
        (is_reversed ? second : first).take_turn(seconds_a_turn);
        (is_reversed ? first : second).take_turn(seconds_a_turn);
        if (slicing.leaves_gaps)
            std::this_thread::sleep_for(std::chrono::duration<double>(2 * seconds_a_turn));
    }
    first.take_turn(never);
    second.take_turn(never);
    return {first.outcome(), second.outcome()};
}

Outcome WatchedSlot::launch(const Command& command, const LaunchOptions& options) {
    catch_signals();
    const SharedWatchdog started_first;
    const Subreaper strays;
    SlicedRun run(command, options, 0, never, &waits);
    run.take_turn(never);
    return run.outcome();
}

void run_in_slices(const Slicing& slicing, const std::function<void(std::size_t, Slot&)>& work) {
    Rendezvous rendezvous(slicing);
    run_concurrently(2, [&](std::size_t side) {
        SlicedSlot slot(rendezvous, side);
        work(side, slot);
    });
}

}  // namespace regress::process
