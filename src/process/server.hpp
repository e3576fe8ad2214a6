#pragma once

#include <cstdio>
#include <memory>
#include <optional>

#include "process/child.hpp"
#include "process/counted_launch.hpp"

namespace regress::process {

// One life of the program that serves a side's runs. When the object is gone, so is every process of it, and
// with them the memory that they held on a device.
class Server : boost::noncopyable {
public:
    // Returns once it is ready, or has failed.
    Server(ServerSpec spec, Counting counting);
    ~Server() { end(); }

    [[nodiscard]] double seconds_to_start() const { return seconds_to_start_; }

    // With its port in place of `port_token`.
    [[nodiscard]] Command with_port(Command command) const;

    // With the end of its log, if it has died or never got ready.
    std::optional<Outcome> failure();

    // Gives the client's outcome the CPU time and the counts that the server and its children took meanwhile.
    Outcome account_for(const std::function<Outcome()>& client);

    // Gives the most memory that it took, in bytes.
    double end();

private:
    bool is_served_by_another();
    void await_ready();
    bool is_ready(double timeout);
    bool is_running();

    ServerSpec spec_;
    int port_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> log_;
    SharedWatchdog watchdog_{1};
    Subreaper daemons_;
    std::optional<EventCounter> instructions_;
    std::optional<EventCounter> cycles_;
    std::unique_ptr<Child> child_;
    double seconds_to_start_ = 0;
    Outcome failure_;          // without a problem while it serves
    std::string last_answer_;  // of the readiness check
};

}  // namespace regress::process
