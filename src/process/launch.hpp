#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "process/command.hpp"
#include "process/cpus.hpp"
#include "process/substitutes.hpp"
#include "trace/file_trace.hpp"

namespace regress::process {

inline constexpr std::size_t most_result_bytes = 1'000'000'000;

enum class Counting : std::uint8_t { nothing, instructions, cycles_too };

// Stands for the server's port in a command. Only the machine that runs it can choose a free one.
inline constexpr const char* port_token = "@regress-port@";

struct ServerSpec {
    Command command;
    std::optional<Command> ready;  // without one, it is ready when its port takes a connection
    double ready_timeout = 0;
};

// A command has done its work once whole lines of its output hold that many matches of each pattern.
struct Enough {
    std::vector<std::string> patterns;
    std::size_t matches = 0;
};

struct LaunchOptions {
    std::optional<double> timeout;  // seconds
    Cpus cpus;                      // none: wherever we may run
    bool measure_memory = false;
    bool watch_cores = false;      // look at its threads while it runs, which disturbs it a little
    bool watch_addresses = false;  // find out whether it turned address randomisation off
    bool spare_leftovers = false;  // let what it started in the background live on
    bool own_watchdog = false;     // end it even if we are killed outright
    bool errors_apart = false;     // keep standard error from `on_output`
    std::function<void(std::string_view bytes)> on_output;
    fs::path result_file;  // removed before, and read after

    fs::path input;                // from the command's folder
    std::set<int> accepted_exits;  // besides 0
    std::optional<Enough> enough;
    std::vector<std::string> forbidden;  // patterns; a line that matches, on either stream, is a problem

    // These are for `launch_run`.
    Counting counting = Counting::nothing;
    std::optional<Command> prepare;
    std::optional<ServerSpec> server;
    std::optional<trace::Tracing> trace;
    Substitutes substitutes;
};

enum class Step : std::uint8_t { command, prepare, server };

enum class Ending : std::uint8_t {
    exited,
    signalled,
    timed_out,
    wanted_terminal,  // so we ended it
    // The others never ran.
    not_found,    // its program, its folder or its input
    not_started,  // the system refused, or a server never got ready
    not_countable,
};

struct Outcome {
    Ending ending = Ending::exited;
    int status = 0;          // the signal, or the exit status; 0 for one that is accepted
    std::string problem;     // empty on success; otherwise it ends a sentence: "exited with status 1"
    std::string last_lines;  // of standard output and error together
    double wall = 0;
    double cpu = 0;
    double peak_memory = 0;  // bytes, if asked for
    bool several_cores = false;
    std::optional<std::string> result;  // what it left in the result file, up to a byte over the limit
    double instructions = 0;            // if asked for
    double cycles = 0;
    bool simulated = false;                 // it ran under cachegrind, so only its count means anything
    Step step = Step::command;              // that the problem is about
    bool left_running = false;              // the preparation started something that lasted through the run
    bool had_fixed_addresses = false;       // if asked for
    std::optional<trace::FileTrace> files;  // if asked for
    double server_start = 0;                // the seconds that its server took to get ready

    // Takes the ending from a status that wait gave.
    void end_with(int wait_status);

    [[nodiscard]] bool timed_out() const { return ending == Ending::timed_out; }
    // The signal that ended it, or what its shell was waiting for. Else 0.
    [[nodiscard]] int signal() const;
    // From outside, as when memory runs out, and not by a fault of its own, such as SIGSEGV.
    [[nodiscard]] bool was_killed() const;
    // By any signal, or by us.
    [[nodiscard]] bool was_cut_short() const;
};

// For `on_output`: gathers the bytes there.
inline auto collect_into(std::string& output) {
    return [&output](std::string_view bytes) { output += bytes; };
}

// The end of a stream of any length, in bounded memory, and its last few lines without the final newline.
inline constexpr std::size_t tail_bytes = 4096;
void add_to_tail(std::string& tail, std::string_view bytes);
std::string last_lines_of(std::string_view tail);

// Runs the command to its end. A timeout or an interruption ends its whole process group; the latter then
// throws Interrupted.
Outcome launch(const Command& command, const LaunchOptions& options);

// The summary, then the last lines that the command printed.
std::string with_output(std::string_view summary, const Outcome& outcome);

// Throws a Failure that says `summary` and quotes what the command printed.
[[noreturn]] void fail(std::string_view summary, const Outcome& outcome);

// Launches the command, and fails unless it succeeds. `what` is the subject of the failure's sentence.
Outcome launch_or_fail(const Command& command, const LaunchOptions& options, std::string_view what);

}  // namespace regress::process
