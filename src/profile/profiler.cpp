#include "profile/profiler.hpp"

#include <fmt/core.h>

#include "profile/memory_tracker.hpp"
#include "profile/stack_sampler.hpp"
#include "util/errors.hpp"

namespace regress::profile {
namespace {

// The copies that --via and the portable file make have only `regress` itself.
fs::path profiler_program() {
    const fs::path folder = fs::read_symlink(process::own_program).parent_path();
    for (const fs::path& place : {folder, folder.parent_path() / "lib/regress"}) {
        if (fs::exists(place / "regress-profiler")) return place / "regress-profiler";
    }
    return process::own_program;
}

}  // namespace

process::Command under_profiler(process::Command command, const fs::path& folder, Subject subject,
                                double interval) {
    command.words.insert(command.words.begin(),
                         {profiler_program(), std::string(profiler_word), folder,
                          std::to_string(static_cast<int>(subject)), fmt::format("{}", interval)});
    return command;
}

int run_as_profiler(const std::vector<std::string>& words) {
    if (words.size() < 4) throw UsageError("{} is for regress itself; use regress explain", profiler_word);
    const auto subject = static_cast<Subject>(std::stoi(words[1]));
    const std::unique_ptr<Observer> observer =
        subject == Subject::memory || subject == Subject::memory_of_a_server
            ? memory_tracker(subject == Subject::memory_of_a_server)
            : stack_sampler(std::stod(words[2]), subject == Subject::time_of_a_server);
    return trace_command({words.begin() + 3, words.end()}, *observer, words[0]);
}

}  // namespace regress::profile
