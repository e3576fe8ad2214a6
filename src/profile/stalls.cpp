#include "profile/stalls.hpp"

#include <algorithm>

namespace regress::profile {

void Stalls::note_activity(int thread, std::size_t tick) {
    by_thread_[thread].push_back(events_.size());
    events_.push_back({thread, tick});
}

void Stalls::note_exit(int thread, std::size_t tick) {
    note_activity(thread, tick);
    events_.back().is_exit = true;
}

// One that goes on from the last only adds its seconds.
void Stalls::add(std::vector<Blocked> all) {
    if (stalls_.empty() || stalls_.back().next_event != events_.size() ||
        stalls_.back().all.size() != all.size()) {
        stalls_.push_back({std::move(all), events_.size()});
        return;
    }
    for (std::size_t place = 0; place < all.size(); ++place)
        stalls_.back().all[place].seconds += all[place].seconds;
}

const Stalls::Blocked* Stalls::Stall::find(int thread) const {
    const auto found = std::ranges::find(all, thread, &Blocked::thread);
    return found != all.end() ? &*found : nullptr;
}

const Stalls::Blocked* Stalls::first_partner_to_end(const Wait& wait, const Stall& stall) const {
    const auto last_event_of = [&](int process) {
        const auto own = by_thread_.find(process);
        return own != by_thread_.end() && events_[own->second.back()].is_exit ? own->second.back() : SIZE_MAX;
    };
    return wait.partners.empty() ? nullptr
                                 : stall.find(*std::ranges::min_element(wait.partners, {}, last_event_of));
}

// The waker did something just before the waiter woke. An end of a thread is seldom there by chance, so it
// counts for more, and for a wait that anything can end it alone counts.
const Stalls::Blocked* Stalls::active_before(const Blocked& waiter, const Stall& stall) const {
    const auto own = by_thread_.find(waiter.thread);
    if (own == by_thread_.end()) return nullptr;
    const auto wake = std::ranges::lower_bound(own->second, stall.next_event);
    if (wake == own->second.end()) return nullptr;
    const std::size_t tick = events_[*wake].tick;
    const std::set<int>& partners = waiter.wait.partners;
    const Blocked* active = nullptr;
    for (auto event =
             std::ranges::lower_bound(events_.begin() + static_cast<std::ptrdiff_t>(stall.next_event),
                                      events_.end(), tick - std::min<std::size_t>(tick, 1), {}, &Event::tick);
         event != events_.end() && event->tick <= tick; ++event) {
        const Blocked* other = event->thread != waiter.thread ? stall.find(event->thread) : nullptr;
        if (other == nullptr || (!partners.empty() && !partners.contains(other->process))) continue;
        if (event->is_exit) {
            // All threads of a process end with it, and its first one tells why that took so long.
            const Blocked* first = other->process != waiter.process ? stall.find(other->process) : nullptr;
            return first != nullptr ? first : other;
        }
        if (active == nullptr || other->wait.cause != Wait::Cause::another_thread) active = other;
    }
    return waiter.wait.cause == Wait::Cause::another_thread ? active : nullptr;
}

const Stalls::Blocked* Stalls::waker_of(const Blocked& waiter, const Stall& stall) const {
    if (waiter.wait.cause == Wait::Cause::clock) return nullptr;
    if (const Blocked* named = stall.find(waiter.wait.awaited)) return named;
    const Blocked* active = active_before(waiter, stall);
    return active != nullptr ? active : first_partner_to_end(waiter.wait, stall);
}

std::map<std::size_t, double> Stalls::charges(int first, bool is_server) const {
    std::map<std::size_t, double> seconds;
    for (const Stall& stall : stalls_) {
        const Blocked* charged = stall.find(first) != nullptr ? stall.find(first) : &stall.all.front();
        for (std::size_t links = 0; links < stall.all.size(); ++links) {
            const Blocked* waker = waker_of(*charged, stall);
            if (waker == nullptr) break;
            charged = waker;
        }
        for (const Blocked& other : stall.all) {
            const bool is_at_work =
                other.wait.cause != Wait::Cause::another_thread &&
                other.set_going + (other.wait.cause == Wait::Cause::clock ? 1 : 0) >= charged->set_going;
            if (is_server && is_at_work &&
                (charged->wait.cause != Wait::Cause::clock || other.set_going > charged->set_going))
                charged = &other;
        }
        seconds[charged->wait.sample] += charged->seconds;
    }
    return seconds;
}

}  // namespace regress::profile
