#include "measure/worker_runner.hpp"

#include <fmt/core.h>

#include "measure/metrics.hpp"

namespace regress {

WorkerRunner::WorkerRunner(RunSetup setup, WorkerRequest request, std::vector<Metric> metrics)
    : setup_(std::move(setup)), request_(std::move(request)), metrics_(std::move(metrics)) {}

Reading WorkerRunner::run(const Placement& placement) {
    return run_worker(request_.variants, placement).front();
}

std::optional<std::pair<Reading, Reading>> WorkerRunner::run_with(Runner& other, const Placement& placement) {
    const auto* worker = dynamic_cast<const WorkerRunner*>(&other);
    // Peak memory and a preparation each belong to one side's process.
    if (worker == nullptr || setup_.measure_memory || setup_.prepare ||
        worker->setup_.command != setup_.command) {
        return std::nullopt;
    }
    const std::vector<Reading> readings =
        run_worker({request_.variants.front(), worker->request_.variants.front()}, placement);
    return std::pair(readings[0], readings[1]);
}

std::vector<Reading> WorkerRunner::run_worker(const std::vector<std::string>& variants,
                                              const Placement& placement) const {
    RunSetup setup = setup_;
    std::vector<std::string>& words = setup.command.words;
    WorkerRequest request = request_;
    request.variants = variants;
    words.emplace_back(worker_word);
    for (std::string& word : write_request(request)) words.push_back(std::move(word));

    constexpr std::size_t most_bytes = 1U << 20U;
    std::string output;
    const Outcome outcome = run_once(setup, placement, [&](std::string_view bytes) {
        if (output.size() < most_bytes) output += bytes;
    });
    std::vector<Reading> readings = read_readings(output);
    if (readings.size() != variants.size()) fail(setup.name + " gave no reading", outcome);
    for (Reading& reading : readings) {
        reading.several_cores = reading.several_cores || outcome.several_cores;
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
