#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "job/settings.hpp"
#include "report/progress_line.hpp"
#include "results/report.hpp"

namespace regress {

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

// The time is now, and the command is the one typed, with its seed.
Provenance provenance_of(const Arguments& arguments, const Settings& settings);

// A measuring command's progress and result.
class Output {
public:
    // Checks the format and the file at once, so that a long job does not end in a usage error.
    explicit Output(const Arguments& arguments);
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    ~Output();

    Progress& progress() { return progress_; }

    // Each returns the exit code.
    int deliver(const Report& report);
    int deliver(const BisectReport& report);

private:
    template <typename AnyReport>
    void write(const AnyReport& report, const std::vector<Row>& rows);

    bool as_json_;
    bool strict_;
    std::optional<std::filesystem::path> file_;
    ProgressLine progress_;
};

}  // namespace regress
