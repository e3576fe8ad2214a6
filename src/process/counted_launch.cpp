#include "process/counted_launch.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "process/event_counter.hpp"
#include "results/units.hpp"
#include "util/strings.hpp"

namespace regress::process {
namespace {

const fs::path& valgrind() {
    static const fs::path found = find_program({{"valgrind"}, fs::current_path(), inherited_environment()});
    return found;
}

// A folder for cachegrind's files, of which each process writes one.
class Profiles {
public:
    Profiles() : folder_(fs::absolute(fs::temp_directory_path()) / "regress-counts-XXXXXX") {
        if (mkdtemp(folder_.data()) == nullptr)
            throw fs::filesystem_error("cannot make a folder", folder_, {errno, std::generic_category()});
    }
    Profiles(const Profiles&) = delete;
    Profiles& operator=(const Profiles&) = delete;
    ~Profiles() {
        std::error_code ignored;
        fs::remove_all(folder_, ignored);
    }

    [[nodiscard]] std::string pattern() const { return join(split(folder_, '%'), "%%") + "/%p"; }

    [[nodiscard]] double instructions() const {
        constexpr std::string_view summary = "summary: ";
        double sum = 0;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
            std::ifstream file(entry.path());
            for (std::string line; std::getline(file, line);) {
                if (line.starts_with(summary))
                    sum += parse_number(split(line.substr(summary.size()), ' ').front()).value_or(0);
            }
        }
        return sum;
    }

private:
    std::string folder_;
};

Outcome launch_under_cachegrind(Command command, const LaunchOptions& options) {
    const fs::path program = find_program(command);
    if (program.empty()) return launch(command, options);  // which says so
    const Profiles profiles;
    // There, "ourselves" would be valgrind.
    command.words.front() = program == own_program ? fs::read_symlink(program) : program;
    command.words.insert(command.words.begin(),
                         {valgrind(), "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes",
                          "--vgdb=no", "--quiet", "--cachegrind-out-file=" + profiles.pattern()});
    Outcome outcome = launch(command, options);
    outcome.instructions = profiles.instructions();
    outcome.simulated = true;
    return outcome;
}

Outcome launch_with_counters(const Command& command, const LaunchOptions& options) {
    const EventCounter instructions(EventCounter::Event::instructions);
    std::optional<EventCounter> cycles;
    if (options.counting == Counting::cycles_too) cycles.emplace(EventCounter::Event::cycles);
    Outcome outcome = launch(command, options);
    outcome.instructions = instructions.total().value_or(0);
    if (cycles) outcome.cycles = cycles->total().value_or(0);
    return outcome;
}

}  // namespace

std::string obstacle_to(Counting counting) {
    if (counting == Counting::nothing || has_hardware_counters()) return "";
    const std::string lack = "this machine has no hardware counters, or perf_event_paranoid forbids them";
    if (counting == Counting::cycles_too) return lack + "; use --metric instructions or cpu";
    return valgrind().empty() ? lack + "; install valgrind, which counts instructions anywhere" : "";
}

Outcome launch_counted(const Command& command, const LaunchOptions& options) {
    const Counting counting = options.counting;
    if (counting == Counting::nothing) return launch(command, options);
    if (const std::string obstacle = obstacle_to(counting); !obstacle.empty())
        return {.ending = Ending::not_countable, .problem = "cannot be counted: " + obstacle};
    Outcome outcome = has_hardware_counters() ? launch_with_counters(command, options)
                                              : launch_under_cachegrind(command, options);
    if (outcome.problem.empty() &&
        (outcome.instructions == 0 || (counting == Counting::cycles_too && outcome.cycles == 0)))
        outcome.problem = "ran, but nothing was counted; use --metric cpu";
    return outcome;
}

}  // namespace regress::process
