#include "cli/output.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>
#include <fstream>

#include "cli/last_job.hpp"
#include "process/command.hpp"
#include "process/signals.hpp"
#include "report/outline.hpp"
#include "report/writers.hpp"
#include "results/units.hpp"
#include "util/clock.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"

namespace regress::cli {
namespace {

bool is_terminal(int descriptor) {
    return isatty(descriptor) == 1 && process::variable("TERM") != "dumb";
}

// 0 if it is no terminal.
std::size_t terminal_columns(int descriptor) {
    if (!is_terminal(descriptor)) return 0;
    winsize size{};
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

report::TextStyle style_for(int descriptor) {
    constexpr double narrowest = 30;
    const double columns = parse_number(process::variable("COLUMNS"))
                               .value_or(static_cast<double>(terminal_columns(descriptor)));
    return {is_terminal(descriptor) && process::variable("NO_COLOR").empty() ? report::Colour::on
                                                                             : report::Colour::off,
            columns > 0 ? static_cast<std::size_t>(std::clamp(columns, narrowest, 1e4)) : 0};
}

bool results_and_messages_go_together() {
    struct stat results{};
    struct stat messages{};
    return fstat(STDOUT_FILENO, &results) == 0 && fstat(STDERR_FILENO, &messages) == 0 &&
           results.st_dev == messages.st_dev && results.st_ino == messages.st_ino;
}

int exit_code_for(const Document& document, bool is_strict) {
    const Report* report = report::comparison_in(document);
    if (report == nullptr) return exit_code::fine;
    if (report->interrupted) return exit_code::interrupted();
    const auto* bisect = report->is_gate ? nullptr : std::get_if<BisectReport>(&document);
    const std::optional<Verdict> verdict = bisect != nullptr ? bisect->verdict : verdict_of(*report);
    if (verdict == Verdict::regressed) return exit_code::regressed;
    if (verdict == Verdict::failed) return exit_code::failed;
    if (report->is_gate && !passes(*report)) return exit_code::inconclusive;
    return verdict == Verdict::inconclusive && (is_strict || bisect != nullptr) ? exit_code::inconclusive
                                                                                : exit_code::fine;
}

// A summary that cannot be written is no reason to fail the job.
void add_to_job_summary(const Document& document) {
    const std::string file = process::variable("GITHUB_STEP_SUMMARY");
    if (!file.empty() && !(std::ofstream(file, std::ios::app) << report::write_markdown(document) << '\n'
                                                              << std::flush))
        print_message(fmt::format("regress: the job summary, {}, could not be written\n", printable(file)));
}

}  // namespace

int exit_code::interrupted() {
    return 128 + process::stop_signal();
}

void print_result(std::string_view text) {
    const bool printed =
        std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    // A reader such as `head` may leave early, and the exit code should still tell the verdict.
    if (!printed && errno != EPIPE) {
        throw UsageError("cannot write to standard output ({}); try --output FILE", std::strerror(errno));
    }
}

void print_message(std::string_view text) {
    std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
}

report::TextStyle style_for_results() {
    return style_for(STDOUT_FILENO);
}

Output::Output(const settings::OptionSet& options, Novelty novelty)
    : format_(options.choice(option::format)),
      is_strict_(options.has(option::strict)),
      folds_(!options.has(option::all)),
      novelty_(novelty),
      progress_({print_message, [] { return terminal_columns(STDERR_FILENO); }, steady_seconds}) {
    if (const std::string file = options.text(option::output); !file.empty() && file != "-")
        files_.emplace_back(file, format_);
    is_redirected_ = !files_.empty();
    options.blame([&] {
        for (const std::string& file : options.all(option::report)) {
            if (files_.emplace_back(file, report::format_for_file(file)).second.empty())
                throw OptionError(
                    option::report,
                    "the ending of '{}' names no format; use .html, .md, .xml, .csv, .json, .txt or .folded",
                    file);
        }
    });
    for (const auto& [file, format] : files_) require_writable(file);
}

Output::Output(const settings::OptionResolver& resolver) : Output(resolver.options()) {
    executor_ = &resolver.executor();
    executor_->tell(&progress_);
}

Output::~Output() {
    executor_->tell(nullptr);
    progress_.clear();
}

int Output::deliver(Document document) {
    progress_.clear();
    if (auto* report = std::get_if<Report>(&document); report != nullptr && is_strict_)
        report->is_strict = true;
    const auto style = [&](report::TextStyle chosen) {
        chosen.folds = folds_;
        return chosen;
    };
    std::exception_ptr failure;
    for (const auto& [file, format] : files_) {
        try {
            write_file(file, report::write_as(format, document, style({})));
        } catch (const UsageError&) {
            failure = std::current_exception();
        }
    }
    if (novelty_ == Novelty::new_result) {
        add_to_job_summary(document);
        keep_as_last_job(document);
    }

    const Report* report = report::comparison_in(document);
    if (is_redirected_) {
        print_message(report::write_text(document, style(style_for(STDERR_FILENO))));
    } else if (report != nullptr && (format_ != "text" || !results_and_messages_go_together())) {
        print_message(report::write_errors(report->rows));
    }
    // Also after a failure, so that the measurements are not lost.
    if (!is_redirected_ || failure)
        print_result(report::write_as(format_, document, style(style_for_results())));
    if (failure) std::rethrow_exception(failure);
    return exit_code_for(document, is_strict_);
}

}  // namespace regress::cli
