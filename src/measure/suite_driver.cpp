#include "measure/suite_driver.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "util/files.hpp"
#include "util/ranges.hpp"

namespace regress::measure {

struct DriverKind {
    std::string_view harness;
    const char* file;
    const char* (*script)();
    void (*load)(const fs::path& file, Environment& environment);
    std::string_view advice;
};

namespace {

void load_into_node(const fs::path& file, Environment& environment) {
    std::string& options = environment["NODE_OPTIONS"];
    options += " --import=file://";
    for (const unsigned char letter : file.native())
        options += letter == '/' || letter == '.' ? std::string(1, static_cast<char>(letter))
                                                  : fmt::format("%{:02X}", letter);
}

void offer_to_python(const fs::path& file, Environment& environment) {
    std::string& path = environment["PYTHONPATH"];
    path += (path.empty() ? "" : ":") + file.parent_path().string();
}

constexpr std::string_view advice_on_node =
    "the command must run the suite in Node, with the library in node_modules";

constexpr std::array<DriverKind, 3> driver_kinds{{
    {"asv", "regress_asv.py", asv_driver_script, offer_to_python,
     "run the suite as python3 -m regress_asv BENCHMARK_DIR, and check that not all of it is skipped"},
    {"benchmarkjs", "regress_driver.mjs", node_driver_script, load_into_node, advice_on_node},
    {"tinybench", "regress_driver.mjs", node_driver_script, load_into_node, advice_on_node},
}};

}  // namespace

bool SuiteDriver::exists_for(std::string_view harness) {
    return contains(driver_kinds, harness, &DriverKind::harness);
}

SuiteDriver::SuiteDriver(std::string_view harness, fs::path folder)
    : kind_(&*std::ranges::find(driver_kinds, harness, &DriverKind::harness)), folder_(std::move(folder)) {
    write_file(folder_ / kind_->file, kind_->script());
}

process::Command SuiteDriver::attached_to(process::Command command,
                                          const std::set<std::string>& selection) const {
    // Linux allows one variable 128 KiB.
    constexpr std::size_t most_bytes = 100'000;
    const std::string names =
        nlohmann::json(selection).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    command.environment["REGRESS_HARNESS"] = kind_->harness;
    command.environment["REGRESS_HARNESS_RESULTS"] = result_file();
    command.environment["REGRESS_HARNESS_ONLY"] = selection.empty() || names.size() > most_bytes ? "" : names;
    kind_->load(folder_ / kind_->file, command.environment);
    return command;
}

std::string_view SuiteDriver::advice() const {
    return kind_->advice;
}

}  // namespace regress::measure
