#include "measure/machine.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <string>

#include "process/cpus.hpp"
#include "process/launch.hpp"
#include "process/shell.hpp"
#include "util/strings.hpp"

namespace regress::measure {
namespace {

std::string cpu_model() {
    std::ifstream file("/proc/cpuinfo");
    std::map<std::string, std::string> first_cpu;
    for (std::string line; std::getline(file, line) && !line.empty();) {
        const std::size_t colon = line.find(':');
        if (colon != std::string::npos)
            first_cpu.emplace(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
    }
    if (first_cpu.contains("model name")) return first_cpu["model name"];
    // Arm gives numbers, not a name.
    if (first_cpu.contains("CPU part"))
        return fmt::format("Arm {} part {}", first_cpu["CPU implementer"], first_cpu["CPU part"]);
    return first_cpu["cpu"];
}

}  // namespace

Machine this_machine() {
    utsname names{};
    uname(&names);
    return {.cpu = cpu_model(),
            .cores = process::allowed_cpus().size(),
            .memory_bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
            .system = fmt::format("{} {}", std::data(names.sysname), std::data(names.release)),
            .architecture = std::data(names.machine),
            .host = std::data(names.nodename),
            .facts = system_facts()};
}

Machine this_machine_with_tools() {
    Machine machine = this_machine();
    constexpr double timeout_seconds = 10;
    std::vector<std::string> words =
        process::plain_words(process::variable("CXX")).value_or(std::vector<std::string>{"c++"});
    words.emplace_back("--version");
    std::string output;
    const process::Outcome outcome = process::launch(
        {words, fs::current_path(), process::inherited_environment()},
        {.timeout = timeout_seconds, .errors_apart = true, .on_output = process::collect_into(output)});
    if (outcome.problem.empty()) machine.facts["compiler"] = split(output, '\n').front();
    return machine;
}

}  // namespace regress::measure
