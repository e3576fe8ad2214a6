#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>

#include "process/child.hpp"
#include "process/launch.hpp"
#include "process/watchdog.hpp"

namespace regress::process {

// A program that serves one side's runs. It is stopped between them, so that it takes no CPU from the other
// side.
class Server {
public:
    // The one with this id, which is started now if it is not there yet.
    static Server& find_or_start(const ServerSpec& spec);
    static void end_all();

    explicit Server(ServerSpec spec);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    // With its port in place of `port_token`.
    [[nodiscard]] Command with_port(Command command) const;

    void resume();
    void pause();

    // With the end of its log, if it has died or never got ready.
    std::optional<Outcome> failure();

    [[nodiscard]] std::set<fs::path> mapped_files() const;

private:
    void await_ready();
    bool is_ready(double timeout);
    bool is_running();

    ServerSpec spec_;
    int port_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> log_;
    std::optional<Child> child_;
    pid_t group_ = 0;
    std::optional<Watchdog> watchdog_;
    Outcome failure_;          // without a problem while it serves
    std::string last_answer_;  // of the readiness check
};

}  // namespace regress::process
