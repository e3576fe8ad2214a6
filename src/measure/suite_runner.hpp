#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "measure/command_runner.hpp"
#include "measure/suite_driver.hpp"
#include "measure/suite_index.hpp"
#include "util/fs.hpp"

namespace regress::measure {

struct SuiteSetup {
    std::string harness;  // or "auto"
    fs::path output;      // where it writes its results; empty for standard output
    // The command for a value of {filter}, if it has that placeholder.
    std::function<process::Command(const std::string& pattern)> with_filter;
    bool takes_arguments = false;  // the command is a program and its arguments, so more can follow
    std::size_t side = 0;
    std::optional<SuiteDriver> driver;  // for a harness that has one, unless the command writes `output`
};

// Runs a harness, for the benchmarks that are still wanted if it can be told, and reads its results.
class SuiteRunner : public Runner {
public:
    SuiteRunner(RunSetup setup, SuiteSetup suite, SuiteIndex& index)
        : setup_(std::move(setup)), suite_(std::move(suite)), index_(&index) {}

    Sample run(const Placement& placement) override;

private:
    // An empty selection is the whole suite.
    [[nodiscard]] process::Command command_for(const std::set<std::string>& selection) const;
    Sample run_command(const process::Command& command, const Placement& placement);

    RunSetup setup_;
    SuiteSetup suite_;
    SuiteIndex* index_;
};

// What to tell a harness: which benchmarks to run, and where to put the results.

// A regular expression for exactly these, or for everything if there are none or too many.
std::string filter_pattern(const std::string& harness, const std::set<std::string>& selectors);

// The arguments that make the harness run at least these of the listed ones. None if it has no way to be
// told.
std::vector<std::string> filter_arguments(const std::string& harness, const std::set<std::string>& selectors,
                                          const std::vector<Identity>& listed = {});

// The command line, with whatever makes its harness write its samples to {output}. `words` are the line's.
std::string with_result_file(std::string line, const std::vector<std::string>& words);

}  // namespace regress::measure
