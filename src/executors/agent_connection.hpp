#pragma once

#include <optional>
#include <string>
#include <vector>

#include "executors/piped_process.hpp"
#include "executors/protocol.hpp"
#include "process/executor.hpp"

namespace regress::executors {

// What an agent says of its place.
struct Hello {
    bool sees_marker = false;
    std::string node;
    std::string gpus;
    std::string machine;  // as JSON
};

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

    [[nodiscard]] std::string complaints() const { return process_.complaints(); }
    [[nodiscard]] PipedProcess& process() { return process_; }

private:
    void send(const Message& message);
    std::optional<Message> receive();
    Message await(std::string_view kind, const std::function<void(std::string_view)>& on_output = nullptr);
    [[noreturn]] void give_up(std::string_view why);

    PipedProcess process_;
    std::optional<Hello> hello_;
    std::size_t serial_;
    int cpu_ = 0;
};

}  // namespace regress::executors
