#include "executors/agent_connection.hpp"
#include "executors/executors.hpp"

namespace regress {
namespace {

std::unique_ptr<AgentConnection> start_agent() {
    auto connection =
        std::make_unique<AgentConnection>(std::vector<std::string>{own_program, std::string(agent_word), ""});
    while (connection->await_hello() == nullptr) {
    }
    return connection;
}

// Through agents, since one process can supervise only one command at a time.
class LocalAgents : public Executor {
public:
    LocalAgents(std::size_t jobs, bool runs_pairs_at_once)
        : jobs_(jobs), pair_slots_(runs_pairs_at_once ? 2 : 0) {}

    [[nodiscard]] std::size_t builds_at_once() const override { return jobs_; }
    [[nodiscard]] bool runs_pairs_at_once() const override { return !pair_slots_.empty(); }

    Outcome build(const Command& command, const LaunchOptions& options) override {
        return start_agent()->launch(command, options);
    }

    Slot& pair_slot(std::size_t index) override {
        if (!pair_slots_.at(index)) pair_slots_[index] = start_agent();
        return *pair_slots_[index];
    }

private:
    std::size_t jobs_;
    std::vector<std::unique_ptr<AgentConnection>> pair_slots_;
};

}  // namespace

std::unique_ptr<Executor> local_agents(std::size_t jobs, bool runs_pairs_at_once) {
    return std::make_unique<LocalAgents>(jobs, runs_pairs_at_once);
}

}  // namespace regress
