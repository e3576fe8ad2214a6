#include "measure/worker_runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>

#include "results/metrics.hpp"
#include "util/errors.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"

namespace regress::measure {
namespace {

// One worker's life. It ends at its first failure, since a GPU's errors persist.
class Worker {
public:
    Worker(RunSetup setup, std::vector<WorkerRequest> requests, const Placement& placement)
        : requests_(std::move(requests)) {
        constexpr std::size_t most_bytes = 16U << 20U;
        setup.command.words.emplace_back(worker_word);
        append(setup.command.words, write_requests(requests_));
        if (setup.timeout) {
            setup.command.environment[variants::timeout_variable] = "1";
            *setup.timeout *= static_cast<double>(requests_.size());
        }
        if (requests_.front().calls > 0) {
            setup.measure_memory = false;
        } else {
            setup.counting = process::Counting::nothing;
        }
        std::string output;
        outcome_ = launch_run(setup, placement, [&](std::string_view bytes) {
            if (output.size() < most_bytes) output += bytes;
        });
        replies_ = read_replies(output, requests_.size());
        // A crash after the last reply must not go unreported.
        if (replies_)
            answered_ = std::min(replies_->size(), requests_.size() - (outcome_.problem.empty() ? 0 : 1));
        // An error quotes what the worker printed for the request that failed, and not its replies to the
        // others.
        for (const std::string_view line : {variants::worker_greeting, variants::end_of_answer}) {
            if (const std::size_t at = outcome_.last_lines.rfind(line.substr(0, line.size() - 1));
                at != std::string::npos)
                outcome_.last_lines.erase(0, at + line.size());
        }
    }

    [[nodiscard]] const process::Outcome& outcome() const { return outcome_; }

    // The number of requests that it came to, the one that it failed at included.
    [[nodiscard]] std::size_t reached() const { return std::min(answered_ + 1, requests_.size()); }

    // One for each variant of that request. Throws Failure otherwise, in the words of `setup`.
    [[nodiscard]] std::vector<Sample> samples(std::size_t request, const RunSetup& setup) const {
        if (replies_ && request < answered_ &&
            (*replies_)[request].size() == requests_[request].variants.size())
            return (*replies_)[request];
        std::string problem =
            request < answered_ || outcome_.problem.empty() ? "gave no reading" : outcome_.problem;
        if (!replies_ && outcome_.ending == process::Ending::exited && !lacks_a_file(outcome_)) {
            problem +=
                ", and did not greet with 'protocol 2'; if it was made for an older regress, build it again "
                "with this one's header or module";
        }
        fail_run(setup, problem, outcome_);
    }

private:
    std::vector<WorkerRequest> requests_;
    process::Outcome outcome_;
    std::optional<std::vector<std::vector<Sample>>> replies_;
    std::size_t answered_ = 0;
};

}  // namespace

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

std::vector<Sample> WorkerRunner::run_together(const BatchItem& sides, const Placement& placement) {
    BatchResult result = run_batch({sides}, placement).front();
    if (result.failure) std::rethrow_exception(result.failure);
    return std::move(result.samples);
}

Sample WorkerRunner::run(const Placement& placement) {
    return run_together({this}, placement).front();
}

std::optional<std::pair<Sample, Sample>> WorkerRunner::run_with(Runner& other, const Placement& placement) {
    const auto* worker = dynamic_cast<const WorkerRunner*>(&other);
    if (worker == nullptr || !can_share_worker(*worker)) return std::nullopt;
    const std::vector<Sample> samples = run_together({this, &other}, placement);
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
        const std::span rest = std::span(items).subspan(results.size());
        const Worker worker(setup_, transformed(rest, request_for), placement);
        for (std::size_t place = 0; place < worker.reached(); ++place) {
            const WorkerRunner& runner = first_of(rest[place]);
            try {
                std::vector<Sample> samples = worker.samples(place, runner.setup_);
                for (Sample& sample : samples) runner.complete(sample, worker.outcome(), placement);
                results.push_back({std::move(samples)});
            } catch (const Failure&) {
                results.push_back({.failure = std::current_exception()});
            }
        }
    }
    return results;
}

// Whole workers are counted. One with twice the calls of another differs from it by those calls alone.
void WorkerRunner::add_counts(const Placement& placement, Sample& sample) const {
    constexpr double seconds_of_calls = 0.002;
    const auto count = [&](std::size_t calls) {
        WorkerRequest request = request_;
        request.calls = calls;
        const Worker worker(setup_, {request}, placement);
        if (!worker.samples(0, setup_).front().values.contains(variants::calls_made))
            process::fail(fmt::format("{} did not report '{}'", setup_.name, variants::calls_made),
                          worker.outcome());
        return worker.outcome();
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

// Adds what only the parent can measure, and throws Failure if anything is missing.
void WorkerRunner::complete(Sample& sample, const process::Outcome& outcome,
                            const Placement& placement) const {
    sample.several_cores = sample.several_cores || outcome.several_cores;
    sample.values[metrics::rss] = outcome.peak_memory;
    sample.files = outcome.files;
    sample.values.insert(sample.counters.begin(), sample.counters.end());
    if (setup_.counting != process::Counting::nothing) add_counts(placement, sample);
    for (const Metric& metric : metrics_) {
        if (sample.gaps.contains(metric.name))
            throw Failure(fmt::format("{} gave '{}' as its {}, which is no number of zero or more",
                                      setup_.name, shorten(printable(sample.gaps[metric.name]), 40),
                                      metric.name));
        if (!sample.values.contains(metric.name))
            process::fail(fmt::format("{} did not report '{}'", setup_.name, metric.name), outcome);
    }
}

}  // namespace regress::measure
