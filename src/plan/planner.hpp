#pragma once

#include <string>
#include <vector>

#include "plan/devices.hpp"
#include "plan/plan.hpp"
#include "variants/family.hpp"

namespace regress {

// Gathers benchmarks, one for each device and combination of parameters, leaving out those that --tag and
// --filter do not ask for.
class Planner {
public:
    explicit Planner(const Settings& settings);

    // One for both sides, or A's and B's.
    void add_commands(const std::vector<std::string>& commands);
    void add_variants(const Family& family, const std::vector<Choice>& choices);

    // Never empty.
    Plan finish();

private:
    std::vector<std::string> devices_for(const Family& family);
    bool fits(const Family& family, const std::string& device, const Params& params);
    void add(Planned planned, bool tagged);

    const Settings* settings_;
    std::vector<Params> combinations_;
    Devices devices_;
    std::vector<std::string> asked_devices_;
    Plan plan_;
    std::vector<std::string> titles_;
    bool others_match_ = false;
};

}  // namespace regress
