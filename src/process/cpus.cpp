#include "process/cpus.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <cerrno>
#include <charconv>
#include <optional>
#include <string>
#include <system_error>

#include "util/strings.hpp"

namespace regress::process {
namespace {

bool confine_to(const Cpus& cpus) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (const int cpu : cpus) CPU_SET(cpu, &set);
    return sched_setaffinity(0, sizeof set, &set) == 0;
}

std::optional<int> whole_number(std::string_view text) {
    int number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

Cpus allowed_cpus() {
    cpu_set_t set;
    CPU_ZERO(&set);
    sched_getaffinity(0, sizeof set, &set);
    Cpus cpus;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &set)) cpus.insert(cpu);
    }
    return cpus;
}

int current_cpu() {
    return sched_getcpu();
}

Cpus parse_cpus_elsewhere(std::string_view list, const Place& place) {
    if (list == "all") return {};
    Cpus cpus;
    for (const std::string& range : split(list, ',')) {
        const std::vector<std::string> ends = split(range, '-');
        const auto first = whole_number(trim(ends.front()));
        const auto last = whole_number(trim(ends.back()));
        if (ends.size() > 2 || !first || !last || *first > *last) {
            throw OptionError(place, "'{}' is not a list of CPUs; write it like 2, 0,2, 4-7 or all", list);
        }
        if (*last >= CPU_SETSIZE)
            throw OptionError(place, "CPU {} is not available; give a number below {}", *last, CPU_SETSIZE);
        for (int cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
    }
    return cpus;
}

Cpus parse_cpus(std::string_view list, const Place& place) {
    Cpus allowed = allowed_cpus();
    Cpus cpus = parse_cpus_elsewhere(list, place);
    for (const int cpu : cpus) {
        if (!allowed.contains(cpu))
            throw OptionError(place, "CPU {} is not available; choose among {}", cpu,
                              fmt::join(allowed, ","));
    }
    return cpus.empty() ? allowed : cpus;
}

ScopedAffinity::ScopedAffinity(const Cpus& cpus) {
    if (cpus.empty()) return;
    before_ = allowed_cpus();
    if (!confine_to(cpus))
        throw std::system_error(errno, std::generic_category(), "cannot choose the CPUs to run on");
}

ScopedAffinity::~ScopedAffinity() {
    if (!before_.empty()) confine_to(before_);
}

}  // namespace regress::process
