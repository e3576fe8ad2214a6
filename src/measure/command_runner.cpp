#include "measure/command_runner.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/container_hash/hash.hpp>
#include <cstddef>

#include "measure/extractor.hpp"
#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "util/colours.hpp"
#include "util/fs.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"

namespace regress::measure {
namespace {

// Tells whether two runs printed the same, in bounded memory.
class OutputDigest {
public:
    void add(std::string_view bytes) {
        // In whole blocks, so that the digest does not depend on how the pipe cut the output.
        constexpr std::size_t block = 1U << 20U;
        for (last_ += bytes; last_.size() > 2 * block; last_.erase(0, block))
            boost::hash_combine(earlier_,
                                std::hash<std::string_view>()(std::string_view(last_).substr(0, block)));
    }

    // The measurements that `extractions` take do not count, and `checkout` counts as `project`.
    [[nodiscard]] std::size_t finish(const std::vector<Regex>& extractions, const fs::path& checkout,
                                     const fs::path& project) {
        if (checkout != project) boost::replace_all(last_, checkout.native(), project.native());
        for (const Regex& extraction : extractions) strip_colours_for(extraction, last_);
        std::vector<bool> is_measured(last_.size());
        for (const Regex& extraction : extractions) {
            for (Regex::Groups found = extraction.find(last_); !found.empty() && !found[1].empty();
                 found = extraction.find(last_, end_of(found[1], last_))) {
                const std::string_view number = whole_number(found, last_);
                std::fill_n(is_measured.begin() + static_cast<std::ptrdiff_t>(start_of(number, last_)),
                            number.size(), true);
            }
        }
        std::string rest;
        for (std::size_t at = 0; at < last_.size(); ++at) {
            if (!is_measured[at]) rest += last_[at];
        }
        boost::hash_combine(earlier_, std::hash<std::string>()(rest));
        return earlier_;
    }

    [[nodiscard]] bool is_empty() const { return last_.empty(); }

private:
    std::string last_;
    std::size_t earlier_ = 0;
};

Sample sample_of(const process::Outcome& outcome) {
    Sample sample{.several_cores = outcome.several_cores};
    if (outcome.instructions > 0) sample.values[metrics::instructions] = outcome.instructions;
    if (outcome.cycles > 0) sample.values[metrics::cycles] = outcome.cycles;
    note_circumstances(outcome, sample);
    if (!outcome.simulated)
        sample.values.insert({{metrics::wall, outcome.wall},
                              {metrics::cpu, outcome.cpu},
                              {metrics::rss, outcome.peak_memory}});
    return sample;
}

std::vector<double> values_of(const std::vector<Printed>& matches, const Extraction& extraction,
                              const RunSetup& setup, const process::Outcome& outcome) {
    const std::string& name = setup.name;
    const Regex& pattern = extraction.pattern;
    if (matches.empty()) {
        process::fail(
            fmt::format("{} printed nothing that matches --extract '{}'; {}", name, pattern.text(),
                        outcome.last_lines.empty() ? "it printed nothing at all" : "its output ended:"),
            outcome);
    }
    return transformed(matches, [&](const Printed& found) {
        const PrintedUnit::Reading reading = extraction.unit->read(found, setup.command.words);
        if (!reading.problem.empty())
            process::fail(
                fmt::format("{} gave '{}' for --extract '{}', but {}", name,
                            shorten(printable(found.number + (found.has_own_unit ? found.unit : "")), 40),
                            pattern.text(), reading.problem),
                outcome);
        return reading.value;
    });
}

// As for git bisect, exit status 125 means that the side cannot be tested.
Sample pass_or_fail(const RunSetup& setup, const Placement& placement) {
    const process::Outcome outcome = launch_run(setup, placement, nullptr);
    using enum process::Ending;
    if (outcome.ending == not_found || outcome.ending == not_started ||
        (outcome.ending == exited && outcome.status == 125))
        fail_run(setup, outcome.problem, outcome);
    Sample sample = sample_of(outcome);
    sample.values[metrics::failures] = outcome.problem.empty() ? 0 : 1;
    return sample;
}

// Of a folder, that of the files in it.
double size_after_run(const fs::path& name, const RunSetup& setup, std::optional<trace::FileTrace>& files) {
    const auto size_of = [&](const fs::path& file) {
        // The verdict rests on it as on a file that the run has read.
        if (files && !files->made.contains(fs::canonical(file))) files->read.insert(fs::canonical(file));
        return static_cast<double>(fs::file_size(file));
    };
    const fs::path path = setup.command.folder / name;
    if (fs::is_regular_file(path)) return size_of(path);
    if (!fs::is_directory(path))
        throw Failure(
            fmt::format("there is no '{}' to take the size of after {}; give its path from where runs start",
                        name.string(), setup.name));
    double bytes = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path))
        bytes += entry.is_regular_file() && !entry.is_symlink() ? size_of(entry) : 0;
    return bytes;
}

}  // namespace

// Load, a lack of memory or a port that was taken may be to blame for some failures, so no journal keeps
// those.
void fail_run(const RunSetup& setup, const std::string& problem, const process::Outcome& outcome) {
    const bool is_own = outcome.step == process::Step::command;
    const std::string_view helper =
        outcome.step == process::Step::server ? "--server for " : "--prepare for ";
    const std::string summary = fmt::format("{}{} {}{}", is_own ? "" : helper, setup.name, problem,
                                            setup.hint_for ? setup.hint_for(outcome) : "");
    if (outcome.was_killed() || outcome.timed_out() || outcome.step == process::Step::server ||
        outcome.ending == process::Ending::not_started)
        throw TransientFailure(process::with_output(summary, outcome));
    process::fail(summary, outcome);
}

// Only the loader's own words tell of a missing library, since a program may load one at any time.
bool lacks_a_file(const process::Outcome& outcome) {
    return outcome.ending == process::Ending::not_found ||
           outcome.last_lines.find("cannot open shared object") != std::string::npos;
}

process::Outcome launch_run(const RunSetup& setup, const Placement& placement,
                            std::function<void(std::string_view)> on_output) {
    const bool is_plain = !placement.profiling;
    process::Command command =
        is_plain ? setup.command : placement.profiling(setup.command, process::Step::command);
    std::optional<process::ServerSpec> server = setup.server;
    if (server && !is_plain) server->command = placement.profiling(server->command, process::Step::server);
    // Counts are exact only in a fixed environment. The user's own value turns the padding off.
    if (setup.counting == process::Counting::nothing)
        command.environment.try_emplace("REGRESS_PADDING", placement.padding, 'x');
    process::Outcome outcome =
        placement.slot->launch(command, {.timeout = setup.timeout ? setup.timeout : placement.time_limit,
                                         .cpus = placement.cpus,
                                         .measure_memory = setup.measure_memory && is_plain,
                                         .watch_cores = placement.watch_cores && is_plain,
                                         .watch_addresses = setup.watch_addresses,
                                         .errors_apart = setup.errors_apart,
                                         .on_output = std::move(on_output),
                                         .result_file = setup.result_file,
                                         .input = setup.input,
                                         .accepted_exits = setup.accepted_exits,
                                         .enough = setup.enough,
                                         .forbidden = setup.forbidden_output,
                                         .counting = is_plain ? setup.counting : process::Counting::nothing,
                                         .prepare = setup.prepare,
                                         .server = std::move(server),
                                         .trace = placement.trace,
                                         .substitutes = placement.substitutes});
    if (outcome.timed_out() && !setup.timeout)
        outcome.problem += ", as it seemed to hang; if it needs longer, set --timeout";
    if (outcome.left_running && !outcome.problem.empty())
        outcome.problem += "; what --prepare starts does not last, so start a server with --server";
    if (!outcome.problem.empty() && outcome.step != process::Step::command)
        fail_run(setup, outcome.problem, outcome);
    return outcome;
}

process::Outcome run_once(const RunSetup& setup, const Placement& placement,
                          std::function<void(std::string_view)> on_output) {
    process::Outcome outcome = launch_run(setup, placement, std::move(on_output));
    if (!outcome.problem.empty() && !(outcome.timed_out() && setup.timeout && setup.timeout_is_a_sample))
        fail_run(setup, outcome.problem, outcome);
    return outcome;
}

Sample sample_of_timeout(const RunSetup& setup, const process::Outcome& outcome) {
    return {.values = {{metrics::wall, setup.timeout.value_or(0)}},
            .several_cores = outcome.several_cores,
            .timed_out = true};
}

void note_circumstances(const process::Outcome& outcome, Sample& sample) {
    sample.files = outcome.files;
    sample.server_start = outcome.server_start;
    if (outcome.left_running) sample.notes.add(note::left_running());
    if (outcome.simulated) sample.notes.add(note::counted_by_cachegrind());
}

// Cachegrind would spoil the other metrics, and the parent that measures memory would be counted too.
// Then the counts get a run of their own.
Sample CommandRunner::run(const Placement& placement) {
    if (setup_.counting == process::Counting::nothing || placement.profiling || setup_.server)
        return run_as(setup_, placement);
    RunSetup setup = setup_;
    setup.measure_memory = false;
    Sample counted = run_as(setup, placement);
    if (counts_only_ || (counted.values.contains(metrics::wall) && !setup_.measure_memory)) return counted;
    setup = setup_;
    setup.counting = process::Counting::nothing;
    Sample sample = run_as(setup, placement);
    sample.values.merge(counted.values);
    sample.notes = std::move(counted.notes);
    return sample;
}

Sample CommandRunner::run_as(RunSetup setup, const Placement& placement) {
    if (setup.failure_is_a_sample) return pass_or_fail(setup, placement);
    const std::vector<Regex> patterns = transformed(extractions_, &Extraction::pattern);
    std::vector<Extractor> extractors = transformed(extractions_, [&](const Extraction& each) {
        return Extractor(
            each.pattern,
            each.take.value_or(stats::Take()).is_last() ? Extractor::Keep::last : Extractor::Keep::all,
            setup.enough ? std::optional(setup.enough->matches) : std::nullopt);
    });
    std::optional<OutputDigest> output;
    if (setup_.outputs_to_digest > 0) {
        --setup_.outputs_to_digest;
        output.emplace();
        setup.errors_apart = extractors.empty();
    }
    std::function<void(std::string_view)> listen;
    if (!extractors.empty() || output) {
        listen = [&](std::string_view bytes) {
            for (Extractor& extractor : extractors) extractor.add(bytes);
            if (output) output->add(bytes);
        };
    }
    const process::Outcome outcome = run_once(setup, placement, listen);
    if (outcome.timed_out()) return sample_of_timeout(setup, outcome);

    Sample sample = sample_of(outcome);
    if (output)
        sample.answer = {.shape = std::to_string(output->finish(patterns, setup.checkout, setup.project)),
                         .is_silence = output->is_empty()};
    for (std::size_t i = 0; i < extractors.size(); ++i) {
        const auto& [metric, pattern, unit, take] = extractions_[i];
        sample.values[metric] = take.value_or(stats::Take())
                                    .of(values_of(extractors[i].finish(), extractions_[i], setup, outcome));
        // Two or three are more often a loose pattern than a series.
        if (!take && extractors[i].matches() > 3) sample.notes.add(note::only_last_match(pattern.text()));
    }
    for (const auto& [metric, path] : setup.sizes)
        sample.values[metric] = size_after_run(path, setup, sample.files);
    return sample;
}

}  // namespace regress::measure
