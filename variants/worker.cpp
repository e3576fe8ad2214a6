#include "variants/worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <optional>
#include <tuple>

#include "kernels/back_ends.hpp"
#include "kernels/health.hpp"
#include "measure/metrics.hpp"
#include "measure/worker_protocol.hpp"
#include "util/errors.hpp"
#include "variants/table.hpp"
#include "variants/timing/allocator.hpp"
#include "variants/timing/variant_timer.hpp"

namespace regress {
namespace {

bool has_several_threads() {
    std::error_code ignored;
    return std::distance(std::filesystem::directory_iterator("/proc/self/task", ignored), {}) > 1;
}

std::size_t find_case(const Family& family, const std::string& name) {
    const auto found = std::ranges::find(family.cases, name, &measure::Case::name);
    if (found == family.cases.end())
        throw UsageError("worker: {} has no case '{}' in this build", family.name, name);
    return found - family.cases.begin();
}

void add_checked(VariantTimer& timer, const std::string& variant, const Family& family) {
    const measure::Selection selection = catalog().select(variant, "worker");
    if (&family_of(selection) != &family)
        throw UsageError("worker: {} is not of the family {}", variant, family.name);
    try {
        timer.add(selection.choices.front());
    } catch (const Failure& failure) {
        throw Failure(fmt::format("{} fails its check: {}", variant, failure.what()));
    }
}

struct Monitor {
    std::string device;
    HealthReader read;
};

// The clocks are the first device's.
void add_health(measure::Sample& sample, const std::vector<Monitor>& monitors) {
    for (const Monitor& monitor : monitors) {
        const Health health = monitor.read();
        if (health.clock_mhz) sample.counters.emplace("clock_mhz", *health.clock_mhz);
        if (health.memory_clock_mhz) sample.counters.emplace("memory_clock_mhz", *health.memory_clock_mhz);
        for (const std::string& reason : health.throttled_by)
            sample.notes.push_back(
                fmt::format("In some runs {} was throttled by {}.", monitor.device, reason));
    }
}

// One case on its devices, with its inputs ready. Requests that differ only in their variants share it.
class OpenCase {
public:
    explicit OpenCase(const measure::WorkerRequest& request)
        : opened_for_(request),
          family_(&family_for(request)),
          case_index_(find_case(*family_, request.case_name)),
          timer_(
              open_and_monitor(request),
              [this](Context& context) { return family_->prepare(case_index_, context); },
              request.cold ? CacheState::cold : CacheState::hot, chosen().has_background) {}

    [[nodiscard]] bool serves(const measure::WorkerRequest& request) const {
        const auto key = [](const measure::WorkerRequest& each) {
            return std::tie(each.case_name, each.device, each.devices, each.cold);
        };
        return key(request) == key(opened_for_) && &family_for(request) == family_;
    }

    std::vector<measure::Sample> answer(const measure::WorkerRequest& request) {
        timer_.remove_all();
        for (const std::string& variant : request.variants) add_checked(timer_, variant, *family_);
        if (request.calls == 0) return time(request);
        timer_.make_calls(request.calls);
        return {{.values = {{measure::calls_made, static_cast<double>(request.calls)}}}};
    }

private:
    static const Family& family_for(const measure::WorkerRequest& request) {
        return family_of(catalog().select(request.variants.front(), "worker"));
    }

    [[nodiscard]] const measure::Case& chosen() const { return family_->cases[case_index_]; }

    std::vector<std::unique_ptr<Device>> open_and_monitor(const measure::WorkerRequest& request) {
        DeviceName name = DeviceName::from(request.device);
        std::vector<std::unique_ptr<Device>> devices = open_devices(name, request.devices);
        for (const auto& device : devices) {
            monitors_.push_back({name.text(), health_of(name.back_end, device->facts().bus_address)});
            ++name.index;
        }
        return devices;
    }

    std::vector<measure::Sample> time(const measure::WorkerRequest& request) {
        const std::vector<Seconds> times = timer_.time_end_to_end();
        measure::Sample shared{.several_cores = chosen().has_background || has_several_threads()};
        add_health(shared, monitors_);
        std::vector<VariantTimer::DeviceTime> device_times(request.device_time ? times.size() : 0);
        if (request.device_time && chosen().uses_device) device_times = timer_.time_on_device();

        const auto items = static_cast<double>(std::max<std::size_t>(chosen().images, 1) * request.devices);
        std::vector<measure::Sample> samples(times.size(), shared);
        for (std::size_t i = 0; i < samples.size(); ++i) {
            measure::Sample& sample = samples[i];
            sample.values = {{metrics::wall, times[i].elapsed},
                             {metrics::cpu, times[i].cpu},
                             {metrics::throughput, items / times[i].elapsed}};
            sample.counters.merge(timer_.counters(i));
            if (device_times.empty()) continue;
            sample.values[metrics::device] = device_times[i].seconds;
            if (device_times[i].has_gaps && !timer_.is_on_host()) {
                sample.notes.push_back(
                    fmt::format("On {}, {} cannot always be queued ahead; its device time then includes "
                                "waits for the host.",
                                request.device, request.variants[i]));
            }
        }
        return samples;
    }

    measure::WorkerRequest opened_for_;
    const Family* family_;
    std::size_t case_index_;
    std::vector<Monitor> monitors_;
    VariantTimer timer_;
};

}  // namespace

void run_as_worker(const std::vector<std::string>& words) {
    if (words.size() == 1 && words.front() == measure::catalog_word) {
        std::cout << measure::write_catalog(catalog());
        return;
    }
    const std::vector<measure::WorkerRequest> requests = measure::read_requests(words);
    const bool is_batch = requests.size() > 1;
    keep_freed_memory();
    if (is_batch) std::cout << measure::worker_greeting << std::flush;
    std::optional<OpenCase> open;
    for (const measure::WorkerRequest& request : requests) {
        if (!open || !open->serves(request)) open.emplace(request);
        std::cout << measure::write_samples(open->answer(request)) << (is_batch ? measure::end_of_answer : "")
                  << std::flush;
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
