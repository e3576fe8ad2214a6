#include "executors/executors.hpp"

#include "executors/agent.hpp"
#include "settings/read_specs.hpp"

namespace regress::executors {
namespace {

std::unique_ptr<AgentConnection> start_agent() {
    auto connection = std::make_unique<AgentConnection>(
        std::vector<std::string>{process::own_program, std::string(agent_word), ""});
    while (connection->await_hello() == nullptr) {
    }
    return connection;
}

// On this machine, `jobs` builds at once, and one run or else the two of a pair. Through agents, since one
// process can supervise only one command at a time.
class LocalAgents : public process::Executor {
public:
    LocalAgents(std::size_t jobs, bool runs_pairs_at_once)
        : jobs_(jobs), pair_slots_(runs_pairs_at_once ? 2 : 0) {}

    [[nodiscard]] std::size_t builds_at_once() const override { return jobs_; }
    [[nodiscard]] bool runs_pairs_at_once() const override { return !pair_slots_.empty(); }

    process::Outcome build(const process::Command& command, const process::LaunchOptions& options) override {
        return start_agent()->launch(command, options);
    }

    process::Slot& pair_slot(std::size_t index) override {
        if (!pair_slots_.at(index)) pair_slots_[index] = start_agent();
        return *pair_slots_[index];
    }

private:
    std::size_t jobs_;
    std::vector<std::unique_ptr<AgentConnection>> pair_slots_;
};

}  // namespace

std::unique_ptr<process::Executor> make_executor(const settings::OptionSet& options) {
    constexpr std::size_t most_jobs = 200;
    const std::size_t jobs = options.get(option::jobs).value_or(1);
    if (jobs > most_jobs) throw OptionError(option::jobs, "{} is too many; give at most {}", jobs, most_jobs);
    const bool at_once = options.has(option::at_once);
    if (!settings::is_on_slurm(options))
        return jobs > 1 || at_once ? std::make_unique<LocalAgents>(jobs, at_once) : nullptr;
    if (at_once)
        throw OptionError(option::at_once,
                          " is for this machine; on Slurm, --jobs measures on several nodes");
    return slurm_executor(settings::read_slurm_options(options.all(option::slurm)), jobs);
}

}  // namespace regress::executors
