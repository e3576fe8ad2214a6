#pragma once

#include <boost/core/noncopyable.hpp>
#include <memory>
#include <optional>
#include <string>

#include "process/child.hpp"
#include "util/progress.hpp"

namespace regress::elsewhere {

// The word for --via that keeps a job on this machine, whatever the config says.
inline constexpr std::string_view here_word = "here";

// The way to another place.
struct Route {
    std::string via;
    fs::path folder;  // where that command starts
};

// The user's command while it runs, with `sh` added. It leads its own process group, so that Ctrl-C reaches
// only us, and it is lent the terminal if it asks for a password.
class Login : boost::noncopyable {
public:
    // Should we be killed, `last_words` are still written to it. Throws NodeLost if it cannot start.
    Login(const Route& route, const std::string& last_words, Progress& progress);
    ~Login();

    [[nodiscard]] int from_it() const { return from_it_.number(); }
    [[nodiscard]] int to_it() const { return to_it_.number(); }

    // These throw NodeLost if it ends, or nothing moves for that many seconds.
    void write(std::string_view bytes, double seconds);
    // The rest of the next line that starts with `opening`. Other lines, such as a banner, are passed over.
    std::string await_line(std::string_view opening, double seconds);

    // The end of what it has printed for people, to be quoted below a message.
    [[nodiscard]] std::string remarks() const;

private:
    void start_guardian(const std::string& last_words);
    [[nodiscard]] bool has_terminal();
    void take_terminal_back();
    bool pass_on_remarks();
    [[noreturn]] void reject_end();

    std::string via_;
    Progress* progress_;
    Descriptor to_it_;
    Descriptor from_it_;
    Descriptor errors_;  // a file, which never fills up as a pipe would
    std::size_t errors_shown_ = 0;
    std::string passed_over_;
    bool has_said_why_ = false;  // nothing moves
    std::unique_ptr<process::Child> child_;
    Descriptor terminal_;  // while it is lent
    Descriptor lifeline_;
    pid_t guardian_ = -1;
};

}  // namespace regress::elsewhere
