#pragma once

#include <memory>
#include <optional>

#include "measure/runner.hpp"

namespace regress::measure {

// How long each life of a benchmark's server lasts. A server gets quicker with age, so all sides share this.
struct ServerLife {
    std::size_t warmups = 1;
    std::optional<std::size_t> runs;  // absent until the first life shows how many take as long as the start
};

// A process has lasting luck, so one life of a server gives one sample: the median of the client's runs.
class ServedRunner : public Runner {
public:
    // `client` starts the server with its first run.
    ServedRunner(std::unique_ptr<Runner> client, ServerLife& life)
        : client_(std::move(client)), life_(&life) {}

    Sample run(const Placement& placement) override;

private:
    std::vector<Sample> live(const Placement& placement);

    std::unique_ptr<Runner> client_;
    ServerLife* life_;
};

}  // namespace regress::measure
