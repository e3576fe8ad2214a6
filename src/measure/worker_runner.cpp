#include "measure/worker_runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "measure/metrics.hpp"
#include "util/errors.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"

namespace regress::measure {
namespace {

// Keeps what a worker prints, within reason.
std::function<void(std::string_view)> collect_some_into(std::string& output) {
    constexpr std::size_t most_bytes = 16U << 20U;
    return [&output](std::string_view bytes) {
        if (output.size() < most_bytes) output += bytes;
    };
}

RunSetup with_requests(RunSetup setup, const std::vector<WorkerRequest>& requests) {
    std::vector<std::string>& words = setup.command.words;
    words.emplace_back(worker_word);
    if (setup.timeout) setup.command.environment[variants::timeout_variable] = "1";
    for (std::string& word : write_requests(requests)) words.push_back(std::move(word));
    return setup;
}

BatchResult result_of(const std::function<std::vector<Sample>()>& run) {
    try {
        return {run()};
    } catch (const Failure&) {
        return {.failure = std::current_exception()};
    }
}

// An error quotes what the worker printed for the request that failed, and not its answers to the others.
void drop_earlier_answers(std::string& last_lines) {
    for (const std::string_view line : {worker_greeting, end_of_answer}) {
        const std::string_view text = line.substr(0, line.size() - 1);
        if (const std::size_t at = last_lines.rfind(text); at != std::string::npos)
            last_lines.erase(0, at + line.size());
    }
}

}  // namespace

WorkerRunner::WorkerRunner(RunSetup setup, WorkerRequest request, std::vector<Metric> metrics,
                           bool takes_batches)
    : setup_(std::move(setup)),
      request_(std::move(request)),
      metrics_(std::move(metrics)),
      takes_batches_(takes_batches) {}

const WorkerRunner& WorkerRunner::first_of(const BatchItem& sides) {
    return dynamic_cast<const WorkerRunner&>(*sides.front());
}

WorkerRequest WorkerRunner::request_for(const BatchItem& sides) {
    WorkerRequest request = first_of(sides).request_;
    if (sides.size() > 1) request.variants.push_back(first_of({sides.back()}).request_.variants.front());
    return request;
}

// Peak memory, counts and a preparation each belong to one side's process.
bool WorkerRunner::can_share_worker(const WorkerRunner& other) const {
    const auto needs_own = [](const RunSetup& setup) {
        return setup.measure_memory || setup.counting != process::Counting::nothing || setup.prepare ||
               setup.server;
    };
    return !needs_own(setup_) && !needs_own(other.setup_) && other.setup_.command == setup_.command;
}

Sample WorkerRunner::run(const Placement& placement) {
    return run_worker(request_, placement).front();
}

std::optional<std::pair<Sample, Sample>> WorkerRunner::run_with(Runner& other, const Placement& placement) {
    const auto* worker = dynamic_cast<const WorkerRunner*>(&other);
    if (worker == nullptr || !can_share_worker(*worker)) return std::nullopt;
    const std::vector<Sample> samples = run_worker(request_for({this, &other}), placement);
    return std::pair(samples[0], samples[1]);
}

bool WorkerRunner::batches_with(const Runner& other) const {
    const auto* worker = dynamic_cast<const WorkerRunner*>(&other);
    return takes_batches_ && worker != nullptr && can_share_worker(*worker) &&
           worker->request_.device == request_.device && worker->setup_.timeout == setup_.timeout;
}

std::vector<BatchResult> WorkerRunner::run_batch(const std::vector<BatchItem>& items,
                                                 const Placement& placement) {
    std::vector<BatchResult> results;
    while (results.size() < items.size()) {
        const std::size_t done = results.size();
        if (items.size() - done > 1) run_batch_worker(std::span(items).subspan(done), placement, results);
        // It is the last one, or the worker is of a revision that takes one request at a time.
        if (results.size() == done) {
            const BatchItem& sides = items[done];
            results.push_back(
                result_of([&] { return first_of(sides).run_worker(request_for(sides), placement); }));
        }
    }
    return results;
}

// A worker ends at its first failure, since a GPU's errors persist. So this adds the results up to and
// including that one, and none if the worker did not take the requests at all.
void WorkerRunner::run_batch_worker(std::span<const BatchItem> items, const Placement& placement,
                                    std::vector<BatchResult>& results) const {
    std::vector<WorkerRequest> requests = transformed(items, request_for);
    RunSetup setup = with_requests(setup_, requests);
    if (setup.timeout) *setup.timeout *= static_cast<double>(requests.size());

    std::string output;
    process::Outcome outcome = launch_run(setup, placement, collect_some_into(output));
    auto answers = read_answers(output);
    if (!answers) return;
    drop_earlier_answers(outcome.last_lines);
    // A crash after the last answer must not go unreported.
    const std::size_t answered =
        std::min(answers->size(), requests.size() - (outcome.problem.empty() ? 0 : 1));
    for (std::size_t i = 0; i <= answered && i < requests.size(); ++i) {
        const WorkerRunner& runner = first_of(items[i]);
        results.push_back(result_of([&] {
            if (i == answered && !outcome.problem.empty())
                process::fail(fmt::format("{} {}", runner.setup_.name, outcome.problem), outcome);
            std::vector<Sample> samples = i < answered ? std::move((*answers)[i]) : std::vector<Sample>();
            runner.complete(samples, requests[i], outcome, placement);
            return samples;
        }));
    }
}

std::pair<process::Outcome, std::vector<Sample>> WorkerRunner::start_worker(
    const WorkerRequest& request, const Placement& placement) const {
    RunSetup setup = with_requests(setup_, {request});
    if (request.calls > 0) {
        setup.measure_memory = false;
    } else {
        setup.counting = process::Counting::nothing;
    }
    std::string output;
    process::Outcome outcome = run_once(setup, placement, collect_some_into(output));
    return {std::move(outcome), read_samples(output)};
}

// Whole workers are counted. One with twice the calls of another differs from it by those calls alone.
void WorkerRunner::add_counts(WorkerRequest request, const Placement& placement, Sample& sample) const {
    constexpr double seconds_of_calls = 0.002;
    const auto count = [&](std::size_t calls) {
        request.calls = calls;
        const auto [outcome, samples] = start_worker(request, placement);
        if (samples.empty()) process::fail(setup_.name + " gave no reading", outcome);
        if (!samples.front().values.contains(calls_made))
            throw Failure(setup_.name + " is too old to have its calls counted; use --metric cpu");
        return outcome;
    };
    const std::size_t calls = std::bit_ceil(
        static_cast<std::size_t>(std::min(seconds_of_calls / sample.values[metrics::wall], 1e6)));
    const process::Outcome once = count(calls);
    const process::Outcome twice = count(2 * calls);
    const auto each = [&](double fewer, double more) {
        return std::max(more - fewer, 0.0) / static_cast<double>(calls);
    };
    sample.values[metrics::instructions] = each(once.instructions, twice.instructions);
    sample.values[metrics::cycles] = each(once.cycles, twice.cycles);
    note_circumstances(once, sample);
}

std::vector<Sample> WorkerRunner::run_worker(const WorkerRequest& request, const Placement& placement) const {
    auto [outcome, samples] = start_worker(request, placement);
    complete(samples, request, outcome, placement);
    return std::move(samples);
}

// Adds what only the parent can measure, and throws Failure if anything is missing.
void WorkerRunner::complete(std::vector<Sample>& samples, const WorkerRequest& request,
                            const process::Outcome& outcome, const Placement& placement) const {
    if (samples.size() != request.variants.size()) process::fail(setup_.name + " gave no reading", outcome);
    for (Sample& sample : samples) {
        sample.several_cores = sample.several_cores || outcome.several_cores;
        sample.values[metrics::rss] = outcome.peak_memory;
        sample.files = outcome.files;
        sample.values.insert(sample.counters.begin(), sample.counters.end());
        if (setup_.counting != process::Counting::nothing) add_counts(request, placement, sample);
        for (const Metric& metric : metrics_) {
            if (sample.gaps.contains(metric.name))
                throw Failure(fmt::format("{} gave '{}' as its {}, which is no number of zero or more",
                                          setup_.name, shorten(printable(sample.gaps[metric.name]), 40),
                                          metric.name));
            if (!sample.values.contains(metric.name))
                process::fail(fmt::format("{} did not report '{}'", setup_.name, metric.name), outcome);
        }
    }
}

}  // namespace regress::measure
