#include "variants/worker.hpp"

#include <iostream>

#include "kernels/back_ends.hpp"
#include "kernels/module.hpp"
#include "measure/worker_protocol.hpp"
#include "regress/variants.hpp"
#include "regress/variants/health.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "variants/open_case.hpp"
#include "variants/table.hpp"

namespace regress {
namespace {

struct Monitor {
    std::string device;
    variants::HealthReader read;
};

variants::OpenCase open_monitored(const Family& family, std::size_t case_index,
                                  const variants::Request& request) {
    DeviceName name = DeviceName::from(request.device);
    std::vector<std::unique_ptr<Device>> devices = open_devices(name, request.devices);
    std::vector<Monitor> monitors;
    for (const auto& device : devices) {
        if (name.back_end != host_device)
            monitors.push_back(
                {name.text(), variants::health_of(name.back_end, device->facts().bus_address)});
        ++name.index;
    }
    variants::OpenCase open =
        open_on(std::move(devices), [&](Context& context) { return family.prepare(case_index, context); });
    open.add_remarks = [monitors](variants::Reading& reading) {
        for (const Monitor& monitor : monitors) monitor.read().add_to(reading, monitor.device);
    };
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
    } catch (const UnusableDriver& unusable) {
        std::cout << measure::unusable_line << unusable.what() << '\n';
    } catch (const Failure& failure) {
        std::cout << measure::reason_line << failure.what() << '\n';
    }
}

}  // namespace regress
