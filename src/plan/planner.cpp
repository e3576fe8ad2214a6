#include "plan/planner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/back_ends.hpp"
#include "plan/choose_metrics.hpp"
#include "plan/variant_params.hpp"
#include "util/errors.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"
#include "variants/table.hpp"

namespace regress {
namespace {

std::vector<Params> combinations(const Settings& settings) {
    const bool for_variants = settings.runs.empty();
    std::vector<Params> all(1);
    for (const auto& [name, values] : settings.params) {
        if (!is_mentioned(name, settings) && !(for_variants && VariantParams::has(name))) {
            throw UsageError(
                fmt::format("--param: nothing uses '{0}'; {1}write {{{0}}} in a command or an --env value",
                            name, for_variants ? "variants know 'cache' and 'devices', or " : ""));
        }
        std::vector<Params> longer;
        for (const Params& params : all) {
            for (const std::string& value : values) longer.emplace_back(params)[name] = value;
        }
        all = std::move(longer);
    }
    return all;
}

Environment environment_of_runs(const Settings& settings) {
    Environment environment = settings.run_environment;
    environment.insert(settings.environment.begin(), settings.environment.end());
    return environment;
}

void require_one_kind(const Settings& settings) {
    if (settings.runs.empty() == settings.variants.empty()) {
        throw UsageError(settings.runs.empty() ? "nothing to measure; give --run COMMAND or --variant NAME"
                                               : "--run and --variant do not mix; give one or the other");
    }
    if (settings.runs.empty() && (settings.extract || !settings.name.empty())) {
        throw UsageError(fmt::format("{} is for commands; leave it out with --variant",
                                     settings.extract ? "--extract" : "--name"));
    }
    if (settings.variants.empty() && !settings.switches.empty())
        throw UsageError("--set is for variants; give a command its values with --param or --env");
}

}  // namespace

Planner::Planner(const Settings& settings)
    : settings_(&settings), devices_(environment_of_runs(settings), *settings.executor) {
    require_one_kind(settings);
    combinations_ = combinations(settings);
    asked_devices_ = devices_.resolve(settings.skips_absent_devices ? devices_.those_present(settings.devices)
                                                                    : settings.devices);
}

void Planner::add_commands(const std::vector<std::string>& commands) {
    const bool placed =
        is_mentioned(device_placeholder, *settings_) && !settings_->params.contains(device_placeholder);
    std::vector<std::string> devices = asked_devices_;
    if (devices.empty()) devices = {placed ? devices_.best() : std::string(host_device)};
    if (!placed && devices.size() > 1) {
        throw UsageError(
            fmt::format("--device: nothing tells the command which of {} to use; write {{device}} in it",
                        join(devices, ", ")));
    }
    for (const std::string& device : devices) {
        for (const Params& params : combinations_) {
            add({{settings_->name.empty() ? commands.back() : settings_->name, "", device, params},
                 metrics_for_command(*settings_),
                 commands},
                true);
        }
    }
}

void Planner::add_variants(const Family& family, const std::vector<Choice>& choices) {
    std::vector<std::string> names;
    names.reserve(choices.size());
    for (const Choice& choice : choices) names.push_back(full_name(family, choice));
    for (const std::string& device : devices_for(family)) {
        for (const Case& each : family.cases) {
            const bool tagged = settings_->tag == "all" || each.is_short == (settings_->tag == "short");
            const std::vector<Metric> metrics =
                metrics_for_variant(*settings_, family, each, device == host_device);
            for (const Params& params : combinations_) {
                if (fits(family, device, params))
                    add({{names.back(), each.name, device, params}, metrics, names}, tagged);
            }
        }
    }
}

std::vector<std::string> Planner::devices_for(const Family& family) {
    if (family.reach != Reach::host)
        return asked_devices_.empty() ? std::vector{devices_.best()} : asked_devices_;
    if (!asked_devices_.empty() && std::ranges::count(asked_devices_, host_device) == 0) {
        throw UsageError(fmt::format("--device: {} runs on the CPU only, not on {}; add --device cpu",
                                     family.name, join(asked_devices_, ", ")));
    }
    return {std::string(host_device)};
}

// `--device all` takes whatever there is, so there a count that is too large is no mistake.
bool Planner::fits(const Family& family, const std::string& device, const Params& params) {
    const std::size_t wanted = VariantParams(params).devices;
    if (wanted > 1 && family.reach != Reach::many_devices) {
        throw UsageError(
            fmt::format("--param devices: {} runs on one device at a time, not {}; try --variant step",
                        family.name, wanted));
    }
    const std::size_t present = devices_.count_from(device);
    if (wanted <= present || std::ranges::count(settings_->devices, "all") > 0) return wanted <= present;
    throw UsageError(fmt::format("--param devices: {} is more than the {} from {} on; give fewer", wanted,
                                 count_of(present, "device"), device));
}

void Planner::add(Planned planned, bool tagged) {
    const std::string title = title_of(planned.id);
    const std::optional<Pattern>& filter = settings_->filter;
    const bool matches =
        !filter || settings_->harness || filter->find(title) || filter->find(name_of(planned.id));
    others_match_ = others_match_ || matches;
    if (tagged) titles_.push_back(title);
    if (!tagged || !matches || std::ranges::count(plan_, planned.id, &Planned::id) > 0) return;
    if (planned.id.device != host_device) planned.device_model = devices_.model_of(planned.id.device);
    plan_.push_back(std::move(planned));
}

Plan Planner::finish() {
    if (!plan_.empty()) return std::move(plan_);
    const std::string filter = settings_->filter ? settings_->filter->text() : "";
    throw NothingToMeasure(
        fmt::format("--filter: '{}' matches no benchmark; {}", filter,
                    others_match_ ? fmt::format("it does outside --tag {}, so add --tag all", settings_->tag)
                                  : suggest(filter, titles_)));
}

}  // namespace regress
