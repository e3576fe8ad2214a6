#include "measure/worker_runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "measure/metrics.hpp"
#include "results/errors.hpp"

namespace regress {

WorkerRunner::WorkerRunner(RunSetup setup, WorkerRequest request, std::vector<Metric> metrics)
    : setup_(std::move(setup)), request_(std::move(request)), metrics_(std::move(metrics)) {}

Reading WorkerRunner::run(const Placement& placement) {
    return run_worker(request_.variants, placement).front();
}

std::optional<std::pair<Reading, Reading>> WorkerRunner::run_with(Runner& other, const Placement& placement) {
    const auto* worker = dynamic_cast<const WorkerRunner*>(&other);
    // Peak memory, counts and a preparation each belong to one side's process.
    if (worker == nullptr || setup_.measure_memory || setup_.counting != Counting::nothing ||
        setup_.prepare || worker->setup_.command != setup_.command) {
        return std::nullopt;
    }
    const std::vector<Reading> readings =
        run_worker({request_.variants.front(), worker->request_.variants.front()}, placement);
    return std::pair(readings[0], readings[1]);
}

std::pair<Outcome, std::vector<Reading>> WorkerRunner::start_worker(const WorkerRequest& request,
                                                                    const Placement& placement) const {
    RunSetup setup = setup_;
    if (request.calls > 0) {
        setup.measure_memory = false;
    } else {
        setup.counting = Counting::nothing;
    }
    std::vector<std::string>& words = setup.command.words;
    words.emplace_back(worker_word);
    for (std::string& word : write_request(request)) words.push_back(std::move(word));

    constexpr std::size_t most_bytes = 1U << 20U;
    std::string output;
    Outcome outcome = run_once(setup, placement, [&](std::string_view bytes) {
        if (output.size() < most_bytes) output += bytes;
    });
    std::vector<Reading> readings = read_readings(output);
    if (readings.size() != request.variants.size()) fail(setup.name + " gave no reading", outcome);
    return {std::move(outcome), std::move(readings)};
}

// Whole workers are counted. One with twice the calls of another differs from it by those calls alone.
void WorkerRunner::add_counts(WorkerRequest request, const Placement& placement, Reading& reading) const {
    constexpr double seconds_of_calls = 0.002;
    const auto count = [&](std::size_t calls) {
        request.calls = calls;
        const auto [outcome, readings] = start_worker(request, placement);
        if (!readings.front().values.contains(calls_made))
            throw Failure(setup_.name + " is too old to have its calls counted; use --metric cpu");
        return outcome;
    };
    const std::size_t calls = std::bit_ceil(
        static_cast<std::size_t>(std::min(seconds_of_calls / reading.values.at(metrics::wall), 1e6)));
    const Outcome once = count(calls);
    const Outcome twice = count(2 * calls);
    const auto each = [&](double fewer, double more) {
        return std::max(more - fewer, 0.0) / static_cast<double>(calls);
    };
    reading.values[metrics::instructions] = each(once.instructions, twice.instructions);
    reading.values[metrics::cycles] = each(once.cycles, twice.cycles);
    note_simulation(once, reading);
}

std::vector<Reading> WorkerRunner::run_worker(const std::vector<std::string>& variants,
                                              const Placement& placement) const {
    WorkerRequest request = request_;
    request.variants = variants;
    auto [outcome, readings] = start_worker(request, placement);
    for (Reading& reading : readings) {
        reading.several_cores = reading.several_cores || outcome.several_cores;
        reading.values[metrics::rss] = outcome.peak_memory;
        reading.values.insert(reading.counters.begin(), reading.counters.end());
        if (setup_.counting != Counting::nothing) add_counts(request, placement, reading);
        for (const Metric& metric : metrics_) {
            if (!reading.values.contains(metric.name))
                fail(fmt::format("{} did not report '{}'", setup_.name, metric.name), outcome);
        }
    }
    return std::move(readings);
}

}  // namespace regress
