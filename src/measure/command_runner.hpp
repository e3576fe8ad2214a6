#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "measure/runner.hpp"
#include "process/command.hpp"
#include "process/launch.hpp"
#include "results/pattern.hpp"

namespace regress {

// How each run of one side starts.
struct RunSetup {
    std::string name;  // the subject of a failure's sentence
    Command command;
    std::optional<Command> prepare;
    std::optional<double> timeout;
    bool timeout_is_a_reading = false;
    bool errors_apart = false;
    bool measure_memory = false;
    std::filesystem::path result_file;
    std::string hint_if_missing;  // what to try when there is no such program or library
};

// Runs the setup's preparation, then its command. Throws Failure unless both succeed, or the command times
// out and may.
Outcome run_once(const RunSetup& setup, const Placement& placement,
                 std::function<void(std::string_view)> on_output);

Reading reading_of_timeout(const RunSetup& setup, const Outcome& outcome);

struct Extraction {
    Pattern pattern;
    double scale = 1;  // from the printed unit to the reported one
};

// Measures a user's command from outside, and takes a value from its output if asked to.
class CommandRunner : public Runner {
public:
    CommandRunner(RunSetup setup, std::optional<Extraction> extraction)
        : setup_(std::move(setup)), extraction_(std::move(extraction)) {}

    Reading run(const Placement& placement) override;

private:
    RunSetup setup_;
    std::optional<Extraction> extraction_;
};

}  // namespace regress
