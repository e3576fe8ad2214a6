#pragma once

#include <string>
#include <vector>

#include "measure/catalog.hpp"
#include "plan/devices.hpp"
#include "plan/plan.hpp"

namespace regress::plan {

// Gathers benchmarks, one for each device and combination of parameters, leaving out those that --tag and
// --filter do not ask for.
class Planner {
public:
    Planner(const settings::BenchmarkSpec& spec, const measure::Catalog& catalog,
            process::Executor& executor);

    // One for both sides, or A's and B's.
    void add_commands(const std::vector<std::string>& commands);
    void add_variants(const measure::FamilyInfo& family, const std::vector<measure::Choice>& choices);

    // Never empty.
    Plan finish();

private:
    std::vector<std::string> devices_for(const measure::FamilyInfo& family);
    bool fits(const measure::FamilyInfo& family, const std::string& device, const Params& params);
    void add(Planned planned, bool tagged);

    const settings::BenchmarkSpec* spec_;
    const measure::Catalog* catalog_;
    process::Executor* executor_;
    std::vector<Params> combinations_;
    Devices devices_;
    std::vector<std::string> asked_devices_;
    Plan plan_;
    std::vector<std::string> titles_;
    bool others_match_ = false;
};

}  // namespace regress::plan
