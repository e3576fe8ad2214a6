// Every option, described once. The parser, --help, the manual and the completions are made from this table.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace regress {

std::string_view program_version();

enum class Repeats : std::uint8_t { no, yes };

struct Option {
    std::string name;   // without dashes
    std::string value;  // what --help calls its value; empty for a flag
    Repeats repeats;
    std::string help;
    std::vector<std::string> choices;  // for a shell to offer
    char letter = 0;                   // of its short form

    [[nodiscard]] std::string help_in_one_line() const;
    bool operator==(const Option&) const = default;
};

struct OptionGroup {
    std::string title;
    std::vector<Option> options;

    bool operator==(const OptionGroup&) const = default;
};

// The groups that several commands share.
namespace options {

OptionGroup benchmarks(std::vector<Option> own);
OptionGroup builds();
OptionGroup metrics();
OptionGroup runs();
OptionGroup verdict(std::vector<Option> own);
OptionGroup config(bool chooses_benchmarks = true);
OptionGroup executor();
OptionGroup formats();
OptionGroup output();
OptionGroup history();

// All the groups of a command that measures one side alone.
std::vector<OptionGroup> for_one_side();

Option revision();
Option submodule();
Option samples();
Option strict();
Option margin(std::string_view by_default);
Option history_file();
std::vector<Option> baseline();

// For a command that has only text and JSON.
Option format();

// --max-runs and --max-time, whose defaults differ between commands.
std::vector<Option> budget(std::string_view default_runs, int default_minutes);

}  // namespace options
}  // namespace regress
