#include "cli/output.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "cli/options.hpp"
#include "measure/machine.hpp"
#include "process/shell.hpp"
#include "process/signals.hpp"
#include "report/json_writer.hpp"
#include "report/text_writer.hpp"
#include "results/errors.hpp"
#include "store/files.hpp"

namespace regress {
namespace {

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

bool is_terminal(int descriptor) {
    return isatty(descriptor) == 1 && variable("TERM") != "dumb";
}

Colour colour_for(int descriptor) {
    return is_terminal(descriptor) && variable("NO_COLOR").empty() ? Colour::on : Colour::off;
}

std::size_t progress_columns() {
    if (!is_terminal(STDERR_FILENO)) return 0;
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool results_and_messages_go_together() {
    struct stat results{};
    struct stat messages{};
    return fstat(STDOUT_FILENO, &results) == 0 && fstat(STDERR_FILENO, &messages) == 0 &&
           results.st_dev == messages.st_dev && results.st_ino == messages.st_ino;
}

int exit_code_for(std::optional<Verdict> verdict, bool interrupted, bool strict) {
    if (interrupted) return exit_code::interrupted();
    if (verdict == Verdict::regressed) return exit_code::regressed;
    if (verdict == Verdict::failed) return exit_code::failed;
    return verdict == Verdict::inconclusive && strict ? exit_code::inconclusive : exit_code::fine;
}

}  // namespace

int exit_code::interrupted() {
    return 128 + stop_signal();
}

void print_result(std::string_view text) {
    const bool printed =
        std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    // A reader such as `head` may leave early, and the exit code should still tell the verdict.
    if (!printed && errno != EPIPE) {
        throw UsageError(
            fmt::format("cannot write to standard output ({}); try --output FILE", std::strerror(errno)));
    }
}

void print_message(std::string_view text) {
    std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
}

Provenance provenance_of(const Arguments& arguments, const Settings& settings) {
    std::vector<std::string> words = arguments.words;
    if (!arguments.has("seed"))
        words.insert(words.begin() + 1, {"--seed", std::to_string(settings.sampling.seed)});
    return {.version = std::string(program_version()),
            .date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
            .command = "regress " + command_line(words),
            .seed = settings.sampling.seed,
            .machine = this_machine()};
}

Output::Output(const Arguments& arguments)
    : as_json_(arguments.choice("format", {"text", "json"}) == "json"),
      strict_(arguments.has("strict")),
      file_(arguments.one("output")),
      progress_({print_message, progress_columns, steady_seconds}) {
    if (file_ == "-") file_.reset();
    if (file_) require_writable(*file_);
}

Output::~Output() {
    progress_.clear();
}

template <typename AnyReport>
void Output::write(const AnyReport& report, const std::vector<Row>& rows) {
    progress_.clear();
    const std::string result =
        as_json_ ? write_json(report) : write_text(report, file_ ? Colour::off : colour_for(STDOUT_FILENO));
    if (!file_) {
        if (as_json_ || !results_and_messages_go_together()) print_message(write_errors(rows));
        print_result(result);
        return;
    }
    print_message(write_text(report, colour_for(STDERR_FILENO)));
    try {
        write_file(*file_, result);
    } catch (const UsageError&) {
        print_result(result);  // so that the measurements are not lost
        throw;
    }
}

int Output::deliver(const Report& report) {
    write(report, report.rows);
    return exit_code_for(overall_verdict(report.rows), report.interrupted, strict_);
}

int Output::deliver(const BisectReport& report) {
    write(report, report.ends.rows);
    return exit_code_for(report.verdict, report.ends.interrupted, true);
}

}  // namespace regress
