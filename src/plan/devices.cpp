#include "plan/devices.hpp"

#include <limits>
#include <set>

#include "measure/catalog.hpp"
#include "measure/machine.hpp"
#include "measure/worker_protocol.hpp"
#include "process/launch.hpp"
#include "settings/options.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::plan {

BackEndStatus Devices::probe(const std::string& back_end) {
    process::Command command{{process::own_program, std::string(measure::probe_word), back_end},
                             fs::current_path(),
                             inherited_environment()};
    for (const auto& [name, value] : environment_) {
        if (value.find('{') == std::string::npos)
            command.environment[name] = value;  // else it varies by benchmark
    }
    constexpr double timeout_seconds = 60;
    std::string output;
    process::Outcome outcome;
    if (process::GpuModels* models = executor_->gpu_models()) models->keep_to_one();
    executor_->spread(1, [&](std::size_t, process::Slot& slot) {
        output.clear();
        outcome = slot.launch(
            command,
            {.timeout = timeout_seconds, .errors_apart = true, .on_output = process::collect_into(output)});
    });
    if (!outcome.problem.empty()) return {.reason = "looking for its devices " + outcome.problem};

    BackEndStatus status;
    for (const std::string& line : split(output, '\n')) {
        if (line.starts_with(measure::model_line))
            status.models.push_back(line.substr(measure::model_line.size()));
        if (line.starts_with(measure::versions_line))
            status.versions = line.substr(measure::versions_line.size());
        if (line.starts_with(measure::reason_line)) status.reason = line.substr(measure::reason_line.size());
        if (line.starts_with(measure::unusable_line)) {
            status.reason = line.substr(measure::unusable_line.size());
            with_unfit_driver_.insert(back_end);
        }
    }
    return status;
}

void Devices::take_from(const measure::Catalog& catalog) {
    back_ends_.emplace();
    // So that a config's GPUs count as absent, and not as unknown.
    for (const char* name : {"cuda", "hip"}) known_[name] = {.reason = "the program was not built for it"};
    for (const variants::BackEndInfo& each : catalog.back_ends) {
        back_ends_->push_back(each.name);
        if (each.name != host_device) known_[each.name] = {each.models, each.reason};
        if (each.has_unfit_driver) with_unfit_driver_.insert(each.name);
    }
    for (const auto& [name, status] : known_) {
        if (!contains(*back_ends_, name)) back_ends_->push_back(name);
    }
}

std::vector<std::string> Devices::back_ends() const {
    return back_ends_ ? *back_ends_ : names_of(measure::own_catalog().back_ends);
}

const BackEndStatus& Devices::status_of(const std::string& back_end) {
    if (const auto found = known_.find(back_end); found != known_.end()) return found->second;
    return known_[back_end] =
               back_end == host_device ? BackEndStatus{{measure::this_machine().cpu}} : probe(back_end);
}

// A GPU that cannot be used must not pass for one that is absent, or the CPU would be measured in its place.
const std::vector<std::string>& Devices::usable_models(const std::string& back_end) {
    const BackEndStatus& status = status_of(back_end);
    if (with_unfit_driver_.contains(back_end))
        throw OptionError(
            option::device,
            "this machine's driver for {} does not fit the build: {}; update the driver, build with "
            "an older toolkit, or give --device cpu",
            back_end, status.reason);
    return status.models;
}

std::vector<std::string> Devices::resolve(const std::vector<std::string>& asked) {
    std::vector<std::string> devices;
    const auto add = [&](const std::string& device) {
        if (!contains(devices, device)) devices.push_back(device);
    };
    for (const std::string& text : asked) {
        if (text != "all") {
            add(resolve_one(text));
            continue;
        }
        for (const std::string& back_end : back_ends()) {
            for (int index = 0; index < std::ssize(usable_models(back_end)); ++index)
                add(DeviceName{back_end, index}.text());
        }
    }
    return devices;
}

std::vector<std::string> Devices::those_present(const std::vector<std::string>& asked) {
    std::vector<std::string> present = asked;
    std::erase_if(present, [&](const std::string& text) {
        const auto name = DeviceName::parse(text);
        return name && contains(back_ends(), name->back_end) &&
               name->index >= std::ssize(usable_models(name->back_end));
    });
    if (!present.empty() || asked.empty()) return present;
    throw NothingToMeasure(
        NothingToMeasure::Reason::no_device,
        {option::device, "this machine has no {} device; use --device cpu, or see regress list",
         join(asked, " or ")});
}

std::string Devices::resolve_one(const std::string& text) {
    const auto name = DeviceName::parse(text);
    if (!name)
        throw OptionError(option::device, "'{}' has no index after its colon; write it like cuda:1", text);
    std::vector<std::string> known = back_ends();
    if (!contains(known, name->back_end)) {
        known.emplace_back("all");
        throw OptionError(option::device, "unknown device '{}'; {}", text, suggest(name->back_end, known));
    }
    const BackEndStatus& status = status_of(name->back_end);
    if (status.models.empty()) {
        throw OptionError(option::device, "'{}' is not available: {}; use --device cpu, or see regress list",
                          text, status.reason);
    }
    if (name->index >= std::ssize(status.models)) {
        throw OptionError(option::device, "'{}' is not available: {} has {}; count from 0", text,
                          name->back_end, count_of(status.models.size(), "device"));
    }
    return name->text();
}

std::string Devices::gpu_models() {
    std::set<std::string> models;
    for (const std::string& back_end : back_ends()) {
        if (back_end != host_device)
            models.insert(status_of(back_end).models.begin(), status_of(back_end).models.end());
    }
    return join({models.begin(), models.end()}, " and ");
}

Machine machine_for_runs(process::Executor& executor) {
    if (!executor.is_here() && !executor.machine()) executor.spread(1, [](std::size_t, process::Slot&) {});
    const std::optional<Machine> remote = executor.machine();
    return remote ? *remote : measure::this_machine_with_tools();
}

std::string Devices::best() {
    for (const char* back_end : {"cuda", "hip"}) {
        if (!usable_models(back_end).empty()) return DeviceName{back_end}.text();
    }
    return std::string(host_device);
}

std::string Devices::model_of(const std::string& device) {
    const DeviceName name = DeviceName::from(device);
    return status_of(name.back_end).models.at(name.index);
}

std::size_t Devices::count_from(const std::string& device) {
    if (device == host_device) return std::numeric_limits<std::size_t>::max();
    const DeviceName name = DeviceName::from(device);
    return status_of(name.back_end).models.size() - name.index;
}

}  // namespace regress::plan
