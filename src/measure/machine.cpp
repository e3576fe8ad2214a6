#include "measure/machine.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <optional>
#include <set>

#include "process/command.hpp"
#include "process/cpus.hpp"
#include "process/launch.hpp"
#include "results/units.hpp"
#include "shell/words.hpp"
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

// The rest of the first line that starts with `start`.
std::string line_in(const fs::path& file, std::string_view start = "") {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        if (line.starts_with(start)) return std::string(trim(line.substr(start.size())));
    }
    return "";
}

std::string between(const std::string& text, char open, char close) {
    const std::size_t start = text.find(open);
    return start == std::string::npos ? text
                                      : text.substr(start + 1, text.find(close, start + 1) - start - 1);
}

std::string on_unless(const std::string& value, std::string_view off) {
    if (value.empty()) return "";
    return value == off ? "off" : "on";
}

// The different values of a file in each of the folder's folders.
std::set<std::string> values_in(const fs::path& folder, const char* file) {
    std::set<std::string> values;
    std::error_code none;
    for (const fs::path& each : fs::directory_iterator(folder, none)) values.insert(line_in(each / file));
    values.erase("");
    return values;
}

void add_processor(const fs::path& root, Params& facts) {
    const fs::path cpu = root / "sys/devices/system/cpu";
    const std::set<std::string> governors = values_in(cpu / "cpufreq", "scaling_governor");
    facts["governor"] = join({governors.begin(), governors.end()}, ", ");
    facts["boost"] = on_unless(line_in(cpu / "cpufreq/boost"), "0");
    if (facts["boost"].empty()) facts["boost"] = on_unless(line_in(cpu / "intel_pstate/no_turbo"), "1");
    facts["smt"] = on_unless(line_in(cpu / "smt/active"), "0");
    facts["isolated_cpus"] = line_in(cpu / "isolated");
    if (const std::string flags = line_in(root / "proc/cpuinfo", "flags"); !flags.empty())
        facts["virtual_machine"] = (flags + " ").find(" hypervisor ") != std::string::npos ? "yes" : "no";
    if (values_in(root / "sys/class/power_supply", "status").contains("Discharging"))
        facts["power"] = "battery";
}

// The limits of our control group and those above it, in either version.
void add_limits(const fs::path& root, Params& facts) {
    const fs::path groups = root / "sys/fs/cgroup";
    std::optional<double> cores;
    std::optional<double> bytes;
    const auto limit_cores = [&](const std::string& quota, const std::string& period) {
        const double share = parse_number(quota).value_or(0) / parse_number(period).value_or(1);
        if (share > 0) cores = std::min(cores.value_or(share), share);
    };
    const auto limit_bytes = [&](const fs::path& file) {
        constexpr double stands_for_none = 1e18;
        const double limit = parse_number(line_in(file)).value_or(stands_for_none);
        if (limit < stands_for_none) bytes = std::min(bytes.value_or(limit), limit);
    };
    for (fs::path group = fs::path(line_in(root / "proc/self/cgroup", "0::")).relative_path();;
         group = group.parent_path()) {
        const std::vector<std::string> quota = split(line_in(groups / group / "cpu.max"), ' ');
        limit_cores(quota.front(), quota.back());
        limit_bytes(groups / group / "memory.max");
        if (group.empty()) break;
    }
    limit_cores(line_in(groups / "cpu/cpu.cfs_quota_us"), line_in(groups / "cpu/cpu.cfs_period_us"));
    limit_bytes(groups / "memory/memory.limit_in_bytes");
    facts["cpu_limit"] = cores ? fmt::format("{:g} cores", *cores) : "none";
    facts["memory_limit"] = bytes ? format_value(*bytes, "B") : "none";
    std::error_code none;
    const bool is_contained = fs::exists(root / ".dockerenv", none) ||
                              fs::exists(root / "run/.containerenv", none) ||
                              !own_variable("KUBERNETES_SERVICE_HOST").empty();
    facts["container"] = is_contained ? "yes" : "no";
}

std::string harmless_variables() {
    constexpr std::array names{"OMP_NUM_THREADS",      "MKL_NUM_THREADS",     "OPENBLAS_NUM_THREADS",
                               "RAYON_NUM_THREADS",    "GOMAXPROCS",          "MALLOC_ARENA_MAX",
                               "CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"};
    std::vector<std::string> set;
    for (const char* name : names) {
        if (const std::string value = own_variable(name); !value.empty())
            set.push_back(fmt::format("{}={}", name, value));
    }
    return set.empty() ? "none" : join(set, " ");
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
        shell::plain_words(own_variable("CXX")).value_or(std::vector<std::string>{"c++"});
    words.emplace_back("--version");
    std::string output;
    const process::Outcome outcome = process::launch(
        {words, fs::current_path(), inherited_environment()},
        {.timeout = timeout_seconds, .errors_apart = true, .on_output = process::collect_into(output)});
    if (outcome.problem.empty()) machine.facts["compiler"] = split(output, '\n').front();
    return machine;
}

Params system_facts(const fs::path& root) {
    Params facts{
        {"distribution", between(line_in(root / "etc/os-release", "PRETTY_NAME="), '"', '"')},
        {"address_randomisation", on_unless(line_in(root / "proc/sys/kernel/randomize_va_space"), "0")},
        {"huge_pages", between(line_in(root / "sys/kernel/mm/transparent_hugepage/enabled"), '[', ']')},
        {"nvidia_driver", line_in(root / "sys/module/nvidia/version")},
        {"amdgpu_driver", line_in(root / "sys/module/amdgpu/version")},
        {"rocm", line_in(root / "opt/rocm/.info/version")},
        {"variables", harmless_variables()}};
    add_processor(root, facts);
    add_limits(root, facts);
    std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
    return facts;
}

double load_average() {
    return parse_number(split(line_in("/proc/loadavg"), ' ').front()).value_or(0);
}

std::vector<std::string> noise_advice(const Machine& machine, double load) {
    const auto fact = [&](const char* name) {
        return machine.facts.contains(name) ? machine.facts.at(name) : "";
    };
    std::vector<std::string> advice;
    if (load > std::max(0.5, 0.25 * static_cast<double>(machine.cores)))
        advice.push_back(fmt::format("The load is {:.1f} on {}: stop other work, or expect more runs.", load,
                                     count_of(machine.cores, "core")));
    if (!fact("governor").empty() && fact("governor") != "performance")
        advice.push_back(fmt::format(
            "The governor ({}) changes the clock with the load: sudo cpupower frequency-set -g performance",
            fact("governor")));
    if (fact("boost") == "on") {
        advice.emplace_back(
            "Boost ties the clock to the temperature: write 0 to /sys/devices/system/cpu/cpufreq/boost, or 1 "
            "to /sys/devices/system/cpu/intel_pstate/no_turbo.");
    }
    if (fact("smt") == "on") {
        advice.emplace_back(
            "With SMT, whatever runs on a core's other thread slows a benchmark: keep that thread idle, or "
            "write off to /sys/devices/system/cpu/smt/control.");
    }
    if (!fact("cpu_limit").empty() && fact("cpu_limit") != "none")
        advice.push_back(fmt::format(
            "The container is paused whenever it has used its {}: give it whole CPUs instead (a cpuset).",
            fact("cpu_limit")));
    if (fact("power") == "battery") advice.emplace_back("The machine runs on its battery: plug it in.");
    if (fact("virtual_machine") == "yes")
        advice.emplace_back(
            "A virtual machine's speed follows its neighbours: run both sides now, rather than trust stored "
            "numbers.");
    if (fact("address_randomisation") == "off")
        advice.emplace_back(
            "Without address randomisation one layout of code and heap decides every run: sudo sysctl "
            "kernel.randomize_va_space=2");
    return advice;
}

}  // namespace regress::measure
