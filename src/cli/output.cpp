#include "cli/output.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>
#include <fstream>

#include "git/digest.hpp"
#include "git/repository.hpp"
#include "process/command.hpp"
#include "process/signals.hpp"
#include "report/outline.hpp"
#include "report/writers.hpp"
#include "results/units.hpp"
#include "shell/paths.hpp"
#include "shell/secrets.hpp"
#include "store/baselines.hpp"
#include "store/cache.hpp"
#include "util/clock.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"
#include "workflows/compare/compare.hpp"

namespace regress::cli {
namespace {

Recipient far_recipient;

bool is_terminal(int descriptor) {
    return isatty(descriptor) == 1 && own_variable("TERM") != "dumb";
}

// 0 if it is no terminal.
std::size_t terminal_columns(int descriptor) {
    if (!is_terminal(descriptor)) return 0;
    winsize size{};
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

report::TextStyle style_for(int descriptor) {
    constexpr double narrowest = 30;
    const double columns =
        parse_number(own_variable("COLUMNS")).value_or(static_cast<double>(terminal_columns(descriptor)));
    return {is_terminal(descriptor) && own_variable("NO_COLOR").empty() ? report::Colour::on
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
    const auto* bisect = report->gate ? nullptr : std::get_if<BisectReport>(&document);
    const std::optional<Verdict> verdict = bisect != nullptr ? bisect->verdict : verdict_of(*report);
    if (verdict == Verdict::regressed) return exit_code::regressed;
    if (verdict == Verdict::failed) return exit_code::failed;
    if (report->gate && !passes(*report)) return exit_code::inconclusive;
    return verdict == Verdict::inconclusive && (is_strict || bisect != nullptr) ? exit_code::inconclusive
                                                                                : exit_code::fine;
}

// A summary that cannot be written is no reason to fail the job.
void add_to_job_summary(const Document& document) {
    const std::string file = own_variable("GITHUB_STEP_SUMMARY");
    if (!file.empty() && !(std::ofstream(file, std::ios::app) << report::write_markdown(document) << '\n'
                                                              << std::flush))
        print_message(fmt::format("regress: the job summary, {}, could not be written\n", printable(file)));
}

// Where the file cannot be written, the job has its result all the same.
void keep_as_last_job(const std::string& json) {
    if (json.empty()) return;
    try {
        write_file(last_job_file(), json);
    } catch (const std::runtime_error&) {
        return;
    }
}

// The files and folders that the options name, also within commands.
std::set<fs::path> paths_named_in(settings::OptionSet options, const fs::path& folder) {
    for (const settings::Option& each :
         std::array<settings::Option, 3>{option::output, option::report, option::export_to})
        options.erase(each);
    std::set<fs::path> paths;
    for (const auto& [name, texts] : options.values) {
        for (const std::string& text : texts) {
            paths.merge(shell::paths_named(text, git::project_root(folder)));
            // A placeholder may stand for any text.
            static const Regex placeholder(R"(\{\w+\})");
            std::set<std::string> words = shell::words_named(text);
            for (std::string word : split(text, ' ')) {
                if (!placeholder.is_in(word)) continue;
                placeholder.replace_all(word, "*");
                if (word != "*") words.insert(word);
            }
            words.insert(text);
            for (const std::string& word : words)
                paths.insert({word, folder / word, folder / options.text(option::folder) / word});
        }
    }
    return paths;
}

}  // namespace

int exit_code::interrupted() {
    return 128 + process::stop_signal();
}

void hand_results_to(Recipient recipient) {
    far_recipient = std::move(recipient);
}

bool has_recipient() {
    return far_recipient.progress != nullptr;
}

fs::path last_job_file() {
    return store::cache_folder() / "reports" /
           (git::Digest().add(git::project_root(fs::current_path()).native()).text() + ".json");
}

void require_apart(const fs::path& output, const fs::path& input) {
    if (std::error_code none; fs::is_regular_file(input, none) && fs::equivalent(output, input, none))
        throw UsageError("the result would overwrite {}, which this job reads; write it to another file",
                         output.string());
}

void print_result(std::string text) {
    text = shell::with_secrets_masked(std::move(text));
    const bool printed =
        std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    // A reader such as `head` may leave early, and the exit code should still tell the verdict.
    if (!printed && errno != EPIPE) {
        throw UsageError("cannot write to standard output ({}); try --output FILE", std::strerror(errno));
    }
}

void print_message(std::string text) {
    text = shell::with_secrets_masked(std::move(text));
    std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
}

report::TextStyle style_for_results() {
    return style_for(STDOUT_FILENO);
}

Output::Output(const settings::OptionSet& options, const std::vector<std::string>& operands, Novelty novelty)
    : format_(options.choice(option::format)),
      is_strict_(options.has(option::strict)),
      folds_(!options.has(option::all)),
      is_verbose_(options.has(option::verbose)),
      novelty_(novelty),
      progress_({[](std::string_view text) { print_message(std::string(text)); },
                 [] { return terminal_columns(STDERR_FILENO); }, steady_seconds}) {
    if (has_recipient()) return;
    if (const std::string file = options.text(option::output); !file.empty() && file != "-")
        files_.emplace_back(file, format_);
    is_redirected_ = !files_.empty();
    options.lines.blame([&] {
        for (const std::string& file : options.all(option::report)) {
            if (files_.emplace_back(file, report::format_for_file(file)).second.empty())
                throw OptionError(
                    option::report,
                    "the ending of '{}' names no format; use .html, .md, .xml, .csv, .json, .txt or .folded",
                    file);
        }
    });
    for (const auto& [file, format] : files_) {
        if (fs::absolute(file).lexically_normal().parent_path().native().ends_with("/.regress/baselines"))
            throw UsageError("{} lies among the baselines; write the result to another folder", file);
        require_writable(file);
    }
    for (const fs::path& path : paths_named_in(options, fs::current_path())) spare(path);
    for (const std::string& operand : operands) spare_all(operand);
}

void Output::spare(const fs::path& input) const {
    for (const auto& [file, format] : files_) {
        const bool fits = fnmatch(fs::absolute(input).lexically_normal().c_str(),
                                  fs::absolute(file).lexically_normal().c_str(), FNM_PATHNAME) == 0;
        require_apart(file, fits ? fs::path(file) : input);
    }
}

void Output::spare_all(const fs::path& input) const {
    for (const fs::path& file : compare::files_named_by(input)) spare(file);
}

Output::Output(const settings::OptionResolver& resolver)
    : Output(resolver.options(), resolver.typed().operands, Novelty::new_result) {
    const settings::OptionSet& options = resolver.options();
    for (const settings::Option& side : {option::a, option::b}) {
        for (const std::string& name : options.all(side)) spare_all(name);
    }
    if (const std::string name = options.text(option::baseline);
        !name.empty() && name.find('/') == std::string::npos)
        spare(store::Baselines(git::project_root(fs::current_path())).path_of(name));
    if (const std::optional<settings::Config>& config = resolver.config()) {
        spare(config->file);
        for (const settings::ConfigTable& benchmark : config->benchmarks) {
            for (const fs::path& path : paths_named_in(benchmark, resolver.folder())) spare(path);
        }
    }
    executor_ = &resolver.executor();
    executor_->tell(&progress());
}

Progress& Output::progress() {
    return has_recipient() ? *far_recipient.progress : progress_;
}

Output::~Output() {
    executor_->tell(nullptr);
    progress_.clear();
}

int Output::deliver(Document document) {
    progress_.clear();
    if (auto* report = std::get_if<Report>(&document); report != nullptr && is_strict_)
        report->is_strict = true;
    const int code = exit_code_for(document, is_strict_);
    report::Masked masked = report::with_secrets_masked(std::move(document));
    document = std::move(masked.document);
    if (has_recipient()) {
        far_recipient.take(document);
        return code;
    }
    const auto style = [&](report::TextStyle chosen) {
        chosen.folds = folds_;
        chosen.is_verbose = is_verbose_;
        return chosen;
    };
    std::exception_ptr failure;
    for (const auto& [file, format] : files_) {
        try {
            write_file(file, shell::with_secrets_masked(report::write_as(format, document, style({}))));
        } catch (const UsageError&) {
            failure = std::current_exception();
        }
    }
    if (novelty_ == Novelty::new_result) {
        add_to_job_summary(document);
        keep_as_last_job(masked.json);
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
    return code;
}

}  // namespace regress::cli
