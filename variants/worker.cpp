#include "variants/worker.hpp"

#include <fmt/core.h>

#include <iostream>

#include "kernels/back_ends.hpp"
#include "kernels/health.hpp"
#include "measure/worker_protocol.hpp"
#include "regress/variants.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "variants/open_case.hpp"
#include "variants/table.hpp"

namespace regress {
namespace {

struct Monitor {
    std::string device;
    HealthReader read;
};

// The clocks are the first device's.
void add_health(variants::Reading& reading, const std::vector<Monitor>& monitors) {
    for (const Monitor& monitor : monitors) {
        const Health health = monitor.read();
        if (health.clock_mhz) reading.counters.emplace("clock_mhz", *health.clock_mhz);
        if (health.memory_clock_mhz) reading.counters.emplace("memory_clock_mhz", *health.memory_clock_mhz);
        for (const std::string& reason : health.throttled_by)
            reading.notes.push_back(
                fmt::format("In some runs {} was throttled by {}.", monitor.device, reason));
    }
}

variants::OpenCase open_monitored(const Family& family, std::size_t case_index,
                                  const variants::Request& request) {
    DeviceName name = DeviceName::from(request.device);
    std::vector<std::unique_ptr<Device>> devices = open_devices(name, request.devices);
    std::vector<Monitor> monitors;
    for (const auto& device : devices) {
        monitors.push_back({name.text(), health_of(name.back_end, device->facts().bus_address)});
        ++name.index;
    }
    variants::OpenCase open =
        open_on(std::move(devices), [&](Context& context) { return family.prepare(case_index, context); });
    open.add_remarks = [monitors](variants::Reading& reading) { add_health(reading, monitors); };
    open.items = static_cast<double>(std::max<std::size_t>(family.cases[case_index].images, 1));
    return open;
}

// Looking for their devices would load the runtimes, so a probe does that.
std::vector<variants::BackEndInfo> back_ends_with_modules() {
    return transformed(back_end_names(), [](const std::string& name) {
        return variants::BackEndInfo{.name = name, .module = find_module(name).value_or("")};
    });
}

}  // namespace

void run_as_worker(const std::vector<std::string>& words) {
    Suite suite;
    for (const Family& family : families()) {
        suite.add({family, [&family](std::size_t index, const variants::Request& request) {
                       return open_monitored(family, index, request);
                   }});
    }
    suite.set_back_ends(back_ends_with_modules);
    try {
        suite.serve(words);
    } catch (const variants::BadRequest& bad) {
        throw UsageError(bad.what());
    }
}

void run_as_probe(const std::string& back_end) {
    try {
        const std::string versions = versions_of(back_end);
        std::cout << measure::versions_line << versions << '\n';
        for (const std::string& model : models_of(back_end))
            std::cout << measure::model_line << model << '\n';
    } catch (const Failure& failure) {
        std::cout << measure::reason_line << failure.what() << '\n';
    }
}

}  // namespace regress
