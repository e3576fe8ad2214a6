// The agent, which runs commands for a regress here or elsewhere, and our end of it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "executors/piped_process.hpp"
#include "executors/protocol.hpp"
#include "process/executor.hpp"
#include "util/fs.hpp"

namespace regress::executors {

// `regress agent FILE`. It says in its hello whether it can see that file.
inline constexpr std::string_view agent_word = "agent";

// Launches and times what it is asked to, until its input ends. That also ends whatever is running, so
// nothing outlives the regress that asked. `gpus` names this machine's GPU models.
int run_as_agent(const fs::path& marker, const std::function<std::string()>& gpus);

// Runs the command that a message asks for. Its output is held back, so that nothing is sent while it is
// being timed, unless there is very much. Gives the rest of that output too.
std::pair<process::Outcome, std::string> launch_from(const Message& message,
                                                     const std::function<void(const Message&)>& send);

// Our end of an agent, which `words` start, here or elsewhere.
class AgentConnection : public process::Slot {
public:
    explicit AgentConnection(const std::vector<std::string>& words);

    // Waits a moment for the agent to report. Null until it has. Throws NodeLost if it never will.
    const Hello* await_hello();

    process::Outcome launch(const process::Command& command, const process::LaunchOptions& options) override;

    [[nodiscard]] int cpu() const override { return cpu_; }
    [[nodiscard]] std::string node() const override { return hello_ ? hello_->node : ""; }
    [[nodiscard]] std::size_t serial() const override { return serial_; }
    [[nodiscard]] bool is_up() const { return hello_.has_value(); }

    [[nodiscard]] PipedProcess& process() { return process_; }

private:
    std::optional<Message> receive();
    Message await_done(const std::function<void(std::string_view)>& on_output);
    [[noreturn]] void give_up(std::string_view why);

    PipedProcess process_;
    std::optional<Hello> hello_;
    std::size_t serial_;
    int cpu_ = 0;
};

}  // namespace regress::executors
