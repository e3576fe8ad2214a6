// tinybench and benchmark.js are libraries without a command line, and asv's keeps no results that we could
// read. For these, a script of ours runs inside the benchmark's process. It takes these variables:
//
//   REGRESS_HARNESS          which of them it is
//   REGRESS_HARNESS_RESULTS  the file to which it adds a line of JSON
//   REGRESS_HARNESS_ONLY     a JSON list of the benchmarks to run; empty for all
//   REGRESS_HARNESS_TIME     from the user: about how many seconds to spend on each
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "process/command.hpp"

namespace regress::measure {

struct DriverKind;

class SuiteDriver {
public:
    static bool exists_for(std::string_view harness);

    // Writes its script into the folder, which the machines that run the suite must see.
    SuiteDriver(std::string_view harness, fs::path folder);

    [[nodiscard]] fs::path result_file() const { return folder_ / "driver-results"; }

    // An empty selection is the whole suite.
    [[nodiscard]] process::Command attached_to(process::Command command,
                                               const std::set<std::string>& selection) const;

    // What to check if a run gives no results.
    [[nodiscard]] std::string_view advice() const;

private:
    const DriverKind* kind_;
    fs::path folder_;
};

const char* asv_driver_script();
const char* node_driver_script();

}  // namespace regress::measure
