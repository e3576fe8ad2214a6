#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "cli/via.hpp"
#include "elsewhere/far_job.hpp"
#include "elsewhere/station.hpp"
#include "executors/agent.hpp"
#include "layout/recorder.hpp"
#include "layout/stand_in.hpp"
#include "measure/worker_protocol.hpp"
#include "plan/devices.hpp"
#include "process/lean_parent.hpp"
#include "process/signals.hpp"
#include "profile/profiler.hpp"
#include "util/errors.hpp"
#include "util/printable.hpp"
#include "variants/worker.hpp"

namespace regress::cli {
namespace {

int complain(const std::string& message, int code) {
    print_message(printable_lines(message) + "\n");
    return code;
}

int guarded(const std::function<int()>& work) {
    const std::string us = "regress: ";
    try {
        return work();
    } catch (const FileError& error) {
        return complain(error.what(), exit_code::bad_usage);
    } catch (const UsageError& error) {
        return complain(us + error.what(), exit_code::bad_usage);
    } catch (const Interrupted& error) {
        return complain(us + error.what(), exit_code::interrupted());
    } catch (const fs::filesystem_error& error) {
        const bool is_full = error.code().value() == ENOSPC || error.code().value() == EDQUOT;
        const fs::path& place = error.path2().empty() ? error.path1() : error.path2();
        return complain(us + (is_full ? DiskFull(place).what() : error.what()), exit_code::failed);
    } catch (const std::bad_alloc&) {
        return complain(
            us + "out of memory; give smaller files or fewer of them, or raise the limit (ulimit -v)",
            exit_code::bad_usage);
    } catch (const std::exception& error) {
        return complain(us + error.what(), exit_code::failed);
    }
}

int dispatch(const std::vector<std::string>& words) {
    if (!words.empty() && words.front() == measure::worker_word) {
        run_as_worker({words.begin() + 1, words.end()});
        return exit_code::fine;
    }
    if (!words.empty() && words.front() == layout::recorder_word) {
        layout::run_as_recorder({words.begin() + 1, words.end()});
        return exit_code::fine;
    }
    if (!words.empty() && words.front() == profile::profiler_word)
        return profile::run_as_profiler({words.begin() + 1, words.end()});
    if (words.size() == 2 && words.front() == measure::probe_word) {
        run_as_probe(words.back());
        return exit_code::fine;
    }
    if (words.size() == 2 && words.front() == executors::agent_word)
        return executors::run_as_agent(words.back(), [] { return plan::Devices().gpu_models(); });
    if (words.size() == 2 && words.front() == elsewhere::station_word)
        return elsewhere::run_as_station(words.back());
    if (words.size() == 2 && words.front() == elsewhere::far_job_word)
        return serve_far_job(words.back(), guarded);
    process::catch_signals();
    const std::vector<CliCommand> commands = cli_commands();
    const Request request = parse_command_line(words, commands);
    if (request.command == nullptr) {
        print_result(request.answer);
        return exit_code::fine;
    }
    return request.command->execute(request.arguments);
}

// The next file that we open would take a closed stream's number, and get what we print.
void fill_closed_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
    }
}

}  // namespace
}  // namespace regress::cli

int main(int argc, char** argv) {
    using namespace regress;
    using namespace regress::cli;
    if (argc > 1 && argv[1] == process::lean_parent_word) return process::run_as_lean_parent(argv + 2);
    fill_closed_streams();
    return guarded([&] { return dispatch({argv + 1, argv + argc}); });
}
