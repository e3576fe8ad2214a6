#pragma once

#include <malloc.h>
#include <unistd.h>

#include <cstdio>
#include <deque>
#include <fstream>
#include <optional>
#include <tuple>

#include "protocol.hpp"
#include "timer.hpp"

namespace regress::variants {

// Otherwise malloc hands pages back between batches, and the time is mostly the kernel's page faults.
inline void keep_freed_memory() {
#ifdef M_TRIM_THRESHOLD
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

namespace detail {

// On a line of its own, whatever the variants have printed.
inline void say(std::string_view text) {
    std::ignore = std::fputs(("\n" + std::string(text)).c_str(), stdout);
    std::ignore = std::fflush(stdout);
}

inline bool has_several_threads() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (word == "Threads:") return status >> word && word != "1";
    }
    return false;
}

template <typename Named>
std::size_t place_named(const std::vector<Named>& things, const std::string& name, const FamilyInfo& family,
                        const char* kind) {
    for (std::size_t place = 0; place < things.size(); ++place) {
        if (things[place].name == name) return place;
    }
    throw BadRequest("worker: " + family.name + " has no " + kind + " '" + name + "' in this build");
}

// From "family/variant+switch=value".
inline Choice choice_named(const std::string& name, const FamilyInfo& family) {
    std::istringstream parts(name);
    std::string part;
    if (!std::getline(parts, part, '/') || part != family.name)
        throw BadRequest("worker: " + name + " is not of the family " + family.name);
    std::getline(parts, part, '+');
    Choice choice{place_named(family.variants, part, family, "variant")};
    while (std::getline(parts, part, '=')) {
        const std::vector<std::string>& values =
            family.switches[place_named(family.switches, part, family, "switch")].values;
        std::string& value = choice.switches[part];
        std::getline(parts, value, '+');
        if (std::count(values.begin(), values.end(), value) == 0)
            throw BadRequest("worker: this build cannot set " + name);
    }
    return choice;
}

// One case with its inputs ready. Requests that differ only in their variants share it.
class CaseServer {
public:
    CaseServer(const Definition& family, const Request& request)
        : family_(&family),
          opened_for_(request),
          case_index_(place_named(family.info.cases, request.case_name, family.info, "case")),
          timer_(family.open(case_index_, request), request.cold ? CacheState::cold : CacheState::hot,
                 info().has_background) {}

    [[nodiscard]] bool serves(const Definition& family, const Request& request) const {
        const auto key = [](const Request& each) {
            return std::tie(each.case_name, each.device, each.devices, each.cold);
        };
        return &family == family_ && key(request) == key(opened_for_);
    }

    std::vector<Reading> answer(const Request& request) {
        timer_.remove_all();
        for (const std::string& variant : request.variants) {
            const Choice choice = choice_named(variant, family_->info);
            try {
                timer_.add(choice);
            } catch (const std::exception& failure) {
                throw std::runtime_error(variant + " fails its check: " + failure.what());
            }
        }
        if (request.calls == 0) return time(request);
        timer_.make_calls(request.calls);
        std::vector<Reading> readings(1);
        readings.front().values[calls_made] = static_cast<double>(request.calls);
        return readings;
    }

private:
    [[nodiscard]] const CaseInfo& info() const { return family_->info.cases[case_index_]; }

    std::vector<Reading> time(const Request& request) {
        constexpr double least_wait_for_work = 20e-6;  // less may be the latency of the wait itself
        const std::vector<Seconds> times = timer_.time_end_to_end();
        Reading shared;
        shared.uses_several_cores = info().has_background || has_several_threads();
        timer_.open_case().add_remarks(shared);
        std::vector<Timer::DeviceTime> device_times(request.device_time ? times.size() : 0);
        if (request.device_time && info().uses_device) device_times = timer_.time_on_device();

        const double items = timer_.open_case().items * static_cast<double>(request.devices);
        std::vector<Reading> readings(times.size(), shared);
        for (std::size_t i = 0; i < readings.size(); ++i) {
            Reading& reading = readings[i];
            reading.values = {
                {"wall", times[i].elapsed}, {"cpu", times[i].cpu}, {"throughput", items / times[i].elapsed}};
            reading.counters.merge(timer_.counters(i));
            reading.answer = timer_.answer(i);
            if (device_times.empty()) continue;
            reading.values["device"] = device_times[i].seconds;
            if (timer_.is_on_host()) continue;
            // The host waited for work that the events did not see.
            if (10 * device_times[i].seconds < times[i].elapsed &&
                2 * device_times[i].least_wait > times[i].elapsed &&
                device_times[i].least_wait > least_wait_for_work) {
                reading.values["device"] = times[i].elapsed;
                reading.notes.push_back(
                    "On " + request.device + ", " + request.variants[i] +
                    " works on another stream than the case's, so its device time is its whole time.");
            } else if (device_times[i].has_gaps) {
                reading.notes.push_back(
                    "On " + request.device + ", " + request.variants[i] +
                    " cannot always be queued ahead; its device time then includes waits for the host.");
            }
        }
        return readings;
    }

    const Definition* family_;
    Request opened_for_;
    std::size_t case_index_;
    Timer timer_;
};

inline const Definition& family_for(const Request& request, const std::deque<Definition>& families) {
    const std::string name = request.variants.front().substr(0, request.variants.front().find('/'));
    for (const Definition& family : families) {
        if (family.info.name == name) return family;
    }
    throw BadRequest("worker: there is no family '" + name + "' in this build");
}

}  // namespace detail

// Answers on standard output. `words` are those after `worker_word`. It throws at the first failure, since a
// GPU's errors persist.
inline void serve(const std::vector<std::string>& words, const std::deque<Definition>& families,
                  const std::function<std::vector<BackEndInfo>()>& back_ends) {
    if (words.size() == 1 && words.front() == catalog_word) {
        std::string catalog = detail::line_of("protocol", protocol_version);
        for (const BackEndInfo& back_end : back_ends()) catalog += write_back_end(back_end);
        for (const Definition& family : families) catalog += write_family(family.info);
        detail::say(catalog);
        return;
    }

    const std::vector<Request> requests = read_requests(words);
    keep_freed_memory();
    detail::say(worker_greeting);
    std::optional<detail::CaseServer> server;
    for (const Request& request : requests) {
        const Definition& family = detail::family_for(request, families);
        if (!server || !server->serves(family, request)) server.emplace(family, request);
        std::string answer;
        for (const Reading& reading : server->answer(request)) answer += write_reading(reading);
        alarm(0);  // a family may have set one against a hang
        detail::say(answer.append(end_of_answer));
    }
}

}  // namespace regress::variants
