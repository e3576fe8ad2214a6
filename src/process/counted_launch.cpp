#include "process/counted_launch.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <boost/core/noncopyable.hpp>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "results/units.hpp"
#include "util/strings.hpp"

namespace regress::process {
namespace {

const fs::path& valgrind() {
    static const fs::path found = find_program({{"valgrind"}, fs::current_path(), inherited_environment()});
    return found;
}

// A folder for cachegrind's files, of which each process writes one.
class Profiles : boost::noncopyable {
public:
    Profiles() : folder_(fs::absolute(fs::temp_directory_path()) / "regress-counts-XXXXXX") {
        if (mkdtemp(folder_.data()) == nullptr)
            throw fs::filesystem_error("cannot make a folder", folder_, {errno, std::generic_category()});
    }
    ~Profiles() {
        std::error_code ignored;
        fs::remove_all(folder_, ignored);
    }

    [[nodiscard]] std::string pattern() const { return join(split(folder_, '%'), "%%") + "/%p"; }

    [[nodiscard]] double instructions() const {
        constexpr std::string_view summary = "summary: ";
        double sum = 0;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
            std::ifstream file(entry.path());
            for (std::string line; std::getline(file, line);) {
                if (line.starts_with(summary))
                    sum += parse_number(split(line.substr(summary.size()), ' ').front()).value_or(0);
            }
        }
        return sum;
    }

private:
    std::string folder_;
};

Outcome launch_under_cachegrind(Command command, const LaunchOptions& options) {
    const fs::path program = find_program(command);
    if (program.empty()) return launch(command, options);  // which says so
    const Profiles profiles;
    // There, "ourselves" would be valgrind.
    command.words.front() = program == own_program ? fs::read_symlink(program) : program;
    command.words.insert(command.words.begin(),
                         {valgrind(), "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes",
                          "--vgdb=no", "--quiet", "--cachegrind-out-file=" + profiles.pattern()});
    Outcome outcome = launch(command, options);
    outcome.instructions = profiles.instructions();
    outcome.simulated = true;
    return outcome;
}

Outcome launch_with_counters(const Command& command, const LaunchOptions& options) {
    const EventCounter instructions(EventCounter::Event::instructions);
    std::optional<EventCounter> cycles;
    if (options.counting == Counting::cycles_too) cycles.emplace(EventCounter::Event::cycles);
    Outcome outcome = launch(command, options);
    outcome.instructions = instructions.total().value_or(0);
    if (cycles) outcome.cycles = cycles->total().value_or(0);
    return outcome;
}

// A hybrid Intel CPU has a counting unit for each kind of core. The default, 0, is that of the performance
// cores.
std::vector<std::uint64_t> counting_units() {
    std::vector<std::uint64_t> types;
    for (const std::string kind : {"core", "atom", "lowpower"}) {
        std::ifstream file("/sys/bus/event_source/devices/cpu_" + kind + "/type");
        if (std::uint64_t type = 0; file >> type) types.push_back(type);
    }
    if (types.empty()) types.push_back(0);
    return types;
}

Descriptor open_counter(EventCounter::Event event, std::uint64_t unit) {
    using enum EventCounter::Event;
    perf_event_attr request{};
    request.size = sizeof request;
    request.type = event == page_faults ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE;
    request.config = event == cycles ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS;
    request.config |= unit << PERF_PMU_TYPE_SHIFT;

    if (event == page_faults) request.config = PERF_COUNT_SW_PAGE_FAULTS;
    request.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    // We never exec, so ours stays off, and only gathers what the children's copies count.
    request.disabled = 1;
    request.inherit = 1;
    request.enable_on_exec = 1;
    request.exclude_kernel = 1;
    request.exclude_hv = 1;
    return Descriptor(
        static_cast<int>(syscall(SYS_perf_event_open, &request, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace

std::string obstacle_to(Counting counting) {
    if (counting == Counting::nothing || has_hardware_counters()) return "";
    const std::string lack = "this machine has no hardware counters, or perf_event_paranoid forbids them";
    if (counting == Counting::cycles_too) return lack + "; use --metric instructions or cpu";
    return valgrind().empty() ? lack + "; install valgrind, which counts instructions anywhere" : "";
}

Outcome launch_counted(const Command& command, const LaunchOptions& options) {
    const Counting counting = options.counting;
    if (counting == Counting::nothing) return launch(command, options);
    if (const std::string obstacle = obstacle_to(counting); !obstacle.empty())
        return {.ending = Ending::not_countable, .problem = "cannot be counted: " + obstacle};
    Outcome outcome = has_hardware_counters() ? launch_with_counters(command, options)
                                              : launch_under_cachegrind(command, options);
    if (outcome.problem.empty() &&
        (outcome.instructions == 0 || (counting == Counting::cycles_too && outcome.cycles == 0)))
        outcome.problem = "ran, but nothing was counted; use --metric cpu";
    return outcome;
}

EventCounter::EventCounter(Event event) {
    for (const std::uint64_t unit :
         event == Event::page_faults ? std::vector<std::uint64_t>{0} : counting_units())
        counters_.push_back(open_counter(event, unit));
    if (!std::ranges::all_of(counters_, &Descriptor::is_open)) counters_.clear();
}

std::optional<double> EventCounter::total() const {
    std::vector<CounterReading> readings;
    for (const Descriptor& counter : counters_) {
        if (read(counter.number(), &readings.emplace_back(), sizeof(CounterReading)) !=
            sizeof(CounterReading))
            return std::nullopt;
    }
    return total_of(readings);
}

std::optional<double> total_of(std::span<const CounterReading> readings) {
    CounterReading all;
    for (const CounterReading& each : readings) {
        all.count += each.count;
        all.time_running += each.time_running;
        all.time_enabled = std::max(all.time_enabled, each.time_enabled);
    }
    if (all.time_running == 0) return std::nullopt;
    // With too few counters for everyone, the kernel lets them take turns.
    const double share = static_cast<double>(all.time_running) / static_cast<double>(all.time_enabled);
    return std::round(static_cast<double>(all.count) / std::min(share, 1.0));
}

bool has_hardware_counters() {
    static const bool has = EventCounter(EventCounter::Event::instructions).is_open();
    return has;
}

}  // namespace regress::process
