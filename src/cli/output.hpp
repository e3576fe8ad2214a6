#pragma once

#include <cstdint>
#include <string>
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

// Holds the JSON report of the last job in this project that built or ran something.
fs::path last_job_file();

// Refuses to write over an input.
void require_apart(const fs::path& output, const fs::path& input);

// Both mask secrets. The first throws UsageError if standard output does not take it.
void print_result(std::string text);
void print_message(std::string text);

// For standard output: its colour and its width.
report::TextStyle style_for_results();

// A new result is kept as the last job, and added to the job summary of GitHub Actions where there is one.
enum class Novelty : std::uint8_t { new_result, shown_again };

// In a far job, it gets the progress and the result in place of the terminal and the files.
struct Recipient {
    Progress* progress = nullptr;
    std::function<void(const Document&)> take;
};

void hand_results_to(Recipient recipient);
bool has_recipient();

// A command's progress and result.
class Output {
public:
    // Checks the formats and the files at once, so that a long job does not end in a usage error.
    Output(const settings::OptionSet& options, const std::vector<std::string>& operands, Novelty novelty);

    // The executor also says here what it waits for.
    explicit Output(const settings::OptionResolver& resolver);

    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    ~Output();

    Progress& progress();
    void clear_progress() { progress_.clear(); }

    // Returns the exit code.
    int deliver(Document document);

private:
    void spare(const fs::path& input) const;
    void spare_all(const fs::path& input) const;

    std::string format_;
    bool is_strict_;
    bool folds_;
    bool is_verbose_;
    Novelty novelty_;
    std::vector<std::pair<std::string, std::string>> files_;  // each with its format
    bool is_redirected_ = false;                              // by --output
    report::ProgressLine progress_;
    process::Executor* executor_ = &process::plain_executor();
};

}  // namespace regress::cli
