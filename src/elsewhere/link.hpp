// Our end of a --via: a connection to a station, which is made again when it is lost.
#pragma once

#include <functional>
#include <memory>

#include "elsewhere/bootstrap.hpp"
#include "elsewhere/listing.hpp"
#include "process/cpus.hpp"
#include "results/report.hpp"

namespace regress::elsewhere {

// The command has never given a shell.
class Unreachable : public OptionError {
public:
    using OptionError::OptionError;
};

// What a station says of its place.
struct Greeting {
    fs::path home;
    Machine machine;
    process::Cpus cpus;
    int cpu = 0;  // that it is on
};

class Link {
public:
    // There is a far copy of the project for each `purpose`. Without a root, there is none.
    Link(Route route, Cargo cargo, const std::string& purpose, Progress& progress);

    // Calls `work` until it gets through without a loss, and connects first where that is needed. Throws
    // Unreachable, Interrupted, or a runtime_error once patience is over.
    void persist(const std::function<void()>& work);

    // After a NodeLost outside `persist`.
    void drop(const std::string& reason);

    // These are for `work`.
    [[nodiscard]] Wire& wire() { return *wire_; }
    void send_project();

    [[nodiscard]] bool is_connected() const { return wire_ != nullptr; }
    [[nodiscard]] const Greeting& greeting() const { return greeting_; }
    [[nodiscard]] const std::string& via() const { return route_.via; }

    // The far folder that stands for our /.
    [[nodiscard]] fs::path far_top() const;

private:
    void connect();
    void wait_to_retry();

    Route route_;
    Cargo cargo_;
    std::string mirror_;
    GitNeed git_need_;
    Progress* progress_;
    std::unique_ptr<Login> login_;
    std::unique_ptr<Wire> wire_;  // after the login, whose pipes it uses
    Greeting greeting_;
    bool has_answered_ = false;
    std::optional<double> answered_at_;  // of this connection
    double lost_at_ = 0;
    int tries_ = 0;        // since then
    int short_lives_ = 0;  // in a row
    std::string last_loss_;
};

}  // namespace regress::elsewhere
