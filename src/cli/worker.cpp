#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "kernels/back_ends.hpp"
#include "kernels/health.hpp"
#include "measure/metrics.hpp"
#include "measure/worker_protocol.hpp"
#include "results/errors.hpp"
#include "variants/table.hpp"
#include "variants/timing/rig.hpp"

namespace regress {
namespace {

// Otherwise malloc hands pages back between batches, and the time is mostly the kernel's page faults.
void keep_freed_memory() {
#ifdef M_TRIM_THRESHOLD
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

bool has_several_threads() {
    std::error_code ignored;
    return std::distance(std::filesystem::directory_iterator("/proc/self/task", ignored), {}) > 1;
}

std::size_t find_case(const Family& family, const std::string& name) {
    const auto found = std::ranges::find(family.cases, name, &Case::name);
    if (found == family.cases.end())
        throw UsageError(fmt::format("worker: {} has no case '{}' in this build", family.name, name));
    return found - family.cases.begin();
}

void add_checked(Rig& rig, const std::string& variant, const Family& family) {
    const Selection selection = select_variants(variant, worker_word);
    if (selection.family != &family)
        throw UsageError(fmt::format("worker: {} is not of the family {}", variant, family.name));
    try {
        rig.add(selection.choices.front());
    } catch (const Failure& failure) {
        throw Failure(fmt::format("{} fails its check: {}", variant, failure.what()));
    }
}

struct Monitor {
    std::string device;
    HealthReader read;
};

// The clocks are the first device's.
void add_health(Reading& reading, const std::vector<Monitor>& monitors) {
    for (const Monitor& monitor : monitors) {
        const Health health = monitor.read();
        if (health.clock_mhz) reading.counters.emplace("clock_mhz", *health.clock_mhz);
        if (health.memory_clock_mhz) reading.counters.emplace("memory_clock_mhz", *health.memory_clock_mhz);
        for (const std::string& reason : health.throttled_by)
            reading.notes.push_back(
                fmt::format("In some runs {} was throttled by {}.", monitor.device, reason));
    }
}

}  // namespace

int run_as_worker(const std::vector<std::string>& arguments) {
    const WorkerRequest request = read_request(arguments);
    const Family& family = *select_variants(request.variants.front(), worker_word).family;
    const std::size_t case_index = find_case(family, request.case_name);
    const Case& chosen = family.cases[case_index];
    keep_freed_memory();

    DeviceName name = DeviceName::from(request.device);
    std::vector<std::unique_ptr<Device>> devices = open_devices(name, request.devices);
    const bool on_host = devices.front()->facts().is_host;
    std::vector<Monitor> monitors;
    for (const auto& device : devices) {
        monitors.push_back({name.text(), health_of(name.back_end, device->facts().bus_address)});
        ++name.index;
    }
    Rig rig(
        std::move(devices), [&](Context& context) { return family.prepare(case_index, context); },
        request.cold ? CacheState::cold : CacheState::hot, chosen.has_background);
    for (const std::string& variant : request.variants) add_checked(rig, variant, family);

    if (request.calls > 0) {
        rig.make_calls(request.calls);
        print_result(write_readings({{.values = {{calls_made, static_cast<double>(request.calls)}}}}));
        return exit_code::fine;
    }
    const std::vector<Seconds> times = rig.time_end_to_end();
    Reading shared{.several_cores = chosen.has_background || has_several_threads()};
    add_health(shared, monitors);
    std::vector<Rig::DeviceTime> device_times(request.device_time ? times.size() : 0);
    if (request.device_time && chosen.uses_device) device_times = rig.time_on_device();

    const auto items = static_cast<double>(std::max<std::size_t>(chosen.images, 1) * request.devices);
    std::vector<Reading> readings(times.size(), shared);
    for (std::size_t i = 0; i < readings.size(); ++i) {
        Reading& reading = readings[i];
        reading.values = {{metrics::wall, times[i].elapsed},
                          {metrics::cpu, times[i].cpu},
                          {metrics::throughput, items / times[i].elapsed}};
        reading.counters.merge(rig.counters(i));
        if (device_times.empty()) continue;
        reading.values[metrics::device] = device_times[i].seconds;
        if (device_times[i].has_gaps && !on_host) {
            reading.notes.push_back(fmt::format(
                "On {}, {} cannot always be queued ahead; its device time then includes waits for the host.",
                request.device, request.variants[i]));
        }
    }
    print_result(write_readings(readings));
    return exit_code::fine;
}

}  // namespace regress
