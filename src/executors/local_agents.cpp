#include "executors/executors.hpp"
#include "executors/link.hpp"

namespace regress {
namespace {

std::unique_ptr<Link> start_agent() {
    auto link = std::make_unique<Link>(std::vector<std::string>{own_program, std::string(agent_word), ""});
    while (link->await_hello() == nullptr) {
    }
    return link;
}

// Through agents, since one process can supervise only one command at a time.
class LocalAgents : public Executor {
public:
    LocalAgents(std::size_t jobs, bool has_lanes) : jobs_(jobs), lanes_(has_lanes ? 2 : 0) {}

    [[nodiscard]] std::size_t builds_at_once() const override { return jobs_; }
    [[nodiscard]] bool has_lanes() const override { return !lanes_.empty(); }

    Outcome build(const Command& command, const LaunchOptions& options) override {
        return start_agent()->launch(command, options);
    }

    Seat& lane(std::size_t index) override {
        if (!lanes_.at(index)) lanes_[index] = start_agent();
        return *lanes_[index];
    }

private:
    std::size_t jobs_;
    std::vector<std::unique_ptr<Link>> lanes_;
};

}  // namespace

std::unique_ptr<Executor> local_agents(std::size_t jobs, bool has_lanes) {
    return std::make_unique<LocalAgents>(jobs, has_lanes);
}

}  // namespace regress
