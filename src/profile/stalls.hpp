// Which thread a run was waiting for, at the moments when none of them ran.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace regress::profile {

struct Wait {
    // What can end it.
    enum class Cause : std::uint8_t { clock, another_thread, anything };

    Cause cause = Cause::anything;
    int awaited = 0;         // the thread or process, where the call names one
    std::size_t sample = 0;  // that holds its stack
    std::set<int> partners;  // the processes that can end it, where they are known
};

// Times are numbers of ticks, and never go back.
class Stalls {
public:
    struct Blocked {
        int thread = 0;
        Wait wait;
        double seconds = 0;
        std::size_t set_going = 0;  // when it started, or last woke for another cause than the clock
        int process = 0;
    };

    void note_activity(int thread, std::size_t tick);
    void note_exit(int thread, std::size_t tick);
    void add(std::vector<Blocked> all);

    // The seconds for each sample. A stall goes to the first thread, or if that waits for another, to the one
    // that will wake it, and so on. A server's first thread only waits for requests, so there a thread goes
    // first that a request has set going.
    [[nodiscard]] std::map<std::size_t, double> charges(int first, bool is_server) const;

private:
    struct Event {
        int thread = 0;
        std::size_t tick = 0;
        bool is_exit = false;
    };

    struct Stall {
        std::vector<Blocked> all;
        std::size_t next_event = 0;

        [[nodiscard]] const Blocked* find(int thread) const;
    };

    [[nodiscard]] const Blocked* first_partner_to_end(const Wait& wait, const Stall& stall) const;
    [[nodiscard]] const Blocked* active_before(const Blocked& waiter, const Stall& stall) const;
    [[nodiscard]] const Blocked* waker_of(const Blocked& waiter, const Stall& stall) const;

    std::vector<Event> events_;
    std::map<int, std::vector<std::size_t>> by_thread_;  // places among the events
    std::vector<Stall> stalls_;
};

}  // namespace regress::profile
