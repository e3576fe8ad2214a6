#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "measure/printed_unit.hpp"
#include "measure/runner.hpp"
#include "process/command.hpp"
#include "process/launch.hpp"
#include "stats/take.hpp"
#include "util/regex.hpp"

namespace regress::measure {

// How each run of one side starts.
struct RunSetup {
    std::string name;  // the subject of a failure's sentence
    process::Command command;
    std::optional<process::Command> prepare;
    std::optional<double> timeout;
    bool timeout_is_a_sample = false;
    bool errors_apart = false;
    bool watch_addresses = false;
    bool measure_memory = false;
    process::Counting counting = process::Counting::nothing;
    fs::path result_file;
    std::function<std::string(const process::Outcome&)> hint_for;  // what to try after that failure
    std::optional<process::ServerSpec> server;
    // What the side prints of its own checkout's path is read as the user's, so that both sides print the
    // same.
    fs::path checkout;
    fs::path project;
    std::size_t outputs_to_digest = 0;  // of its first runs
    fs::path input;
    std::set<int> accepted_exits;
    std::vector<std::string> forbidden_output;
    std::optional<process::Enough> enough;
    bool failure_is_a_sample = false;
    std::map<std::string, fs::path> sizes;  // to take after each run, by metric
};

[[noreturn]] void fail_run(const RunSetup& setup, const std::string& problem,
                           const process::Outcome& outcome);
bool lacks_a_file(const process::Outcome& outcome);

// Runs the setup's preparation, then its command. Throws Failure only if the preparation or the server fails.
process::Outcome launch_run(const RunSetup& setup, const Placement& placement,
                            std::function<void(std::string_view)> on_output);

// The same, but also throws unless the command succeeds, or times out and may.
process::Outcome run_once(const RunSetup& setup, const Placement& placement,
                          std::function<void(std::string_view)> on_output);

Sample sample_of_timeout(const RunSetup& setup, const process::Outcome& outcome);

// Passes on what the outcome says of the run itself: its trace, and remarks for the report.
void note_circumstances(const process::Outcome& outcome, Sample& sample);

struct Extraction {
    std::string metric;
    Regex pattern;
    std::shared_ptr<PrintedUnit> unit;  // all sides share it
    std::optional<stats::Take> take;
};

// Measures a user's command from outside, and takes values from its output if asked to.
class CommandRunner : public Runner {
public:
    // `counts_only`: no other metric is wanted than those that the setup counts.
    CommandRunner(RunSetup setup, std::vector<Extraction> extractions, bool counts_only = false)
        : setup_(std::move(setup)), extractions_(std::move(extractions)), counts_only_(counts_only) {}

    Sample run(const Placement& placement) override;

private:
    [[nodiscard]] Sample run_as(RunSetup setup, const Placement& placement);

    RunSetup setup_;
    std::vector<Extraction> extractions_;
    bool counts_only_;
};

}  // namespace regress::measure
