#include "measure/worker_runner.hpp"

#include <fmt/core.h>

#include "measure/metrics.hpp"
#include "measure/worker_protocol.hpp"

namespace regress {

WorkerRunner::WorkerRunner(RunSetup setup, std::string variant, std::string case_name,
                           std::vector<Metric> metrics)
    : setup_(std::move(setup)),
      variant_(std::move(variant)),
      case_name_(std::move(case_name)),
      metrics_(std::move(metrics)) {}

Reading WorkerRunner::run(const Placement& placement) {
    return run_worker({variant_}, placement).front();
}

std::optional<std::pair<Reading, Reading>> WorkerRunner::run_with(Runner& other, const Placement& placement) {
    const auto* worker = dynamic_cast<const WorkerRunner*>(&other);
    // Peak memory and a preparation each belong to one side's process.
    if (worker == nullptr || setup_.measure_memory || setup_.prepare ||
        worker->setup_.command != setup_.command) {
        return std::nullopt;
    }
    const std::vector<Reading> readings = run_worker({variant_, worker->variant_}, placement);
    return std::pair(readings[0], readings[1]);
}

std::vector<Reading> WorkerRunner::run_worker(const std::vector<std::string>& variants,
                                              const Placement& placement) const {
    RunSetup setup = setup_;
    std::vector<std::string>& words = setup.command.words;
    words.insert(words.end(), {std::string(worker_word), std::string(worker_protocol), case_name_});
    words.insert(words.end(), variants.begin(), variants.end());

    constexpr std::size_t most_bytes = 1U << 20U;
    std::string output;
    const Outcome outcome = run_once(setup, placement, [&](std::string_view bytes) {
        if (output.size() < most_bytes) output += bytes;
    });
    std::vector<Reading> readings = read_readings(output);
    if (readings.size() != variants.size()) fail(setup.name + " gave no reading", outcome);
    for (Reading& reading : readings) {
        reading.several_cores = outcome.several_cores;
        reading.values[metrics::rss] = outcome.peak_memory;
        reading.values.insert(reading.counters.begin(), reading.counters.end());
        for (const Metric& metric : metrics_) {
            if (!reading.values.contains(metric.name))
                fail(fmt::format("{} did not report '{}'", setup.name, metric.name), outcome);
        }
    }
    return readings;
}

}  // namespace regress
