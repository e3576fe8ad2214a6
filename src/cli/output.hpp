#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/progress_line.hpp"
#include "report/text_style.hpp"
#include "results/document.hpp"
#include "settings/option_resolver.hpp"

namespace regress::cli {

namespace exit_code {

inline constexpr int fine = 0;
inline constexpr int regressed = 1;
inline constexpr int bad_usage = 2;
inline constexpr int failed = 3;
inline constexpr int inconclusive = 4;

// As a shell reports a process that the signal ended.
int interrupted();

}  // namespace exit_code

// Throws UsageError if standard output does not take it.
void print_result(std::string_view text);
void print_message(std::string_view text);

// For standard output: its colour and its width.
report::TextStyle style_for_results();

// A new result is kept as the last job, and added to the job summary of GitHub Actions where there is one.
enum class Novelty : std::uint8_t { new_result, shown_again };

// A command's progress and result.
class Output {
public:
    // Checks the formats and the files at once, so that a long job does not end in a usage error.
    explicit Output(const settings::OptionSet& options, Novelty novelty = Novelty::new_result);

    // The executor also says here what it waits for.
    explicit Output(const settings::OptionResolver& resolver);

    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    ~Output();

    Progress& progress() { return progress_; }

    // Returns the exit code.
    int deliver(Document document);

private:
    std::string format_;
    bool is_strict_;
    bool folds_;
    Novelty novelty_;
    std::vector<std::pair<std::string, std::string>> files_;  // each with its format
    bool is_redirected_ = false;                              // by --output
    report::ProgressLine progress_;
    process::Executor* executor_ = &process::plain_executor();
};

}  // namespace regress::cli
