#include "plan/planner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/choose_metrics.hpp"
#include "settings/variant_params.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::plan {
namespace {

std::vector<Params> combinations(const settings::BenchmarkSpec& spec) {
    const bool for_variants = !spec.variants.empty();
    std::vector<Params> all(1);
    for (const auto& [name, values] : spec.params) {
        if (!spec.uses(name) && !(for_variants && settings::VariantParams::has(name))) {
            throw OptionError(option::param,
                              "nothing uses '{0}'; {1}write {{{0}}} in a command or an --env value", name,
                              for_variants ? "variants know 'cache' and 'devices', or " : "");
        }
        std::vector<Params> longer;
        for (const Params& params : all) {
            for (const std::string& value : values) longer.emplace_back(params)[name] = value;
        }
        all = std::move(longer);
    }
    return all;
}

process::Environment environment_of_runs(const settings::SideSpec& side) {
    process::Environment environment = side.run_environment;
    environment.insert(side.environment.begin(), side.environment.end());
    return environment;
}

}  // namespace

Planner::Planner(const settings::BenchmarkSpec& spec, const measure::Catalog& catalog,
                 process::Executor& executor)
    : spec_(&spec),
      catalog_(&catalog),
      executor_(&executor),
      devices_(environment_of_runs(spec.sides.front()), executor) {
    if (catalog.lists_devices) devices_.take_from(catalog);
    combinations_ = combinations(spec);
    asked_devices_ =
        devices_.resolve(spec.skips_absent_devices ? devices_.those_present(spec.devices) : spec.devices);
}

void Planner::add_commands(const std::vector<std::string>& commands) {
    const bool placed = spec_->uses(device_placeholder) && !spec_->params.contains(device_placeholder);
    std::vector<std::string> devices = asked_devices_;
    if (devices.empty()) devices = {placed ? devices_.best() : std::string(host_device)};
    if (!placed && devices.size() > 1) {
        throw OptionError(option::device,
                          "nothing tells the command which of {} to use; write {{device}} in it",
                          join(devices, ", "));
    }
    std::vector<Metric> of_runs = metrics_for_command(*spec_, *executor_);
    const bool times_build =
        std::erase_if(of_runs, [](const Metric& metric) { return metric.name == metrics::build; }) > 0;
    for (const std::string& device : devices) {
        for (const Params& params : combinations_) {
            const BenchmarkId id{spec_->name.empty() ? commands.back() : spec_->name, "", device, params};
            if (!of_runs.empty()) add({id, of_runs, commands}, true);
            if (times_build) add({id, {{metrics::build, "s"}}, commands}, true);
        }
    }
}

void Planner::add_variants(const measure::FamilyInfo& family, const std::vector<measure::Choice>& choices) {
    std::vector<std::string> names =
        transformed(choices, [&](const measure::Choice& choice) { return family.full_name(choice); });
    for (const std::string& device : devices_for(family)) {
        for (const measure::Case& each : family.cases) {
            const bool tagged = spec_->tag == "all" || each.is_short == (spec_->tag == "short");
            const std::vector<Metric> metrics =
                metrics_for_variant(spec_->rows, *executor_, family, each, device == host_device);
            for (const Params& params : combinations_) {
                if (fits(family, device, params))
                    add({{names.back(), each.name, device, params}, metrics, names}, tagged);
            }
        }
    }
}

std::vector<std::string> Planner::devices_for(const measure::FamilyInfo& family) {
    if (family.reach == measure::Reach::one_gpu) {
        std::vector<std::string> gpus =
            asked_devices_.empty() ? std::vector{devices_.best()} : asked_devices_;
        std::erase(gpus, host_device);
        if (!gpus.empty()) return gpus;
        const std::string reason = catalog_->back_ends.back().reason;
        throw OptionError(
            option::device,
            "{} runs on a GPU only{}; give --device a GPU, or choose other families with --variant",
            family.name, reason.empty() ? "" : ", and there is none (" + reason + ")");
    }
    if (family.reach != measure::Reach::host)
        return asked_devices_.empty() ? std::vector{devices_.best()} : asked_devices_;
    if (!asked_devices_.empty() && !contains(asked_devices_, host_device) &&
        !contains(spec_->variants, measure::all_families)) {
        throw OptionError(option::device, "{} runs on the CPU only, not on {}; add --device cpu", family.name,
                          join(asked_devices_, ", "));
    }
    return {std::string(host_device)};
}

// `--device all` takes whatever there is, so there a count that is too large is no mistake.
bool Planner::fits(const measure::FamilyInfo& family, const std::string& device, const Params& params) {
    const std::size_t wanted = settings::VariantParams(params).devices;
    if (wanted > 1 && family.reach != measure::Reach::many_devices) {
        throw OptionError(Place::of_option(option::param.name, "devices"),
                          "{} runs on one device at a time, not {}; try --variant step", family.name, wanted);
    }
    const std::size_t present = devices_.count_from(device);
    if (wanted <= present || contains(spec_->devices, "all")) return wanted <= present;
    throw OptionError(Place::of_option(option::param.name, "devices"),
                      "{} is more than the {} from {} on; give fewer", wanted, count_of(present, "device"),
                      device);
}

void Planner::add(Planned planned, bool tagged) {
    const std::string title = title_of(planned.id);
    const std::optional<Regex>& filter = spec_->rows.filter;
    const bool matches =
        !filter || spec_->rows.harness || filter->is_in(title) || filter->is_in(name_of(planned.id));
    others_match_ = others_match_ || matches;
    if (tagged) titles_.push_back(title);
    const auto is_the_same = [&](const Planned& other) {
        return other.id == planned.id && other.times_build() == planned.times_build();
    };
    if (!tagged || !matches || std::ranges::any_of(plan_, is_the_same)) return;
    if (planned.id.device != host_device) planned.device_model = devices_.model_of(planned.id.device);
    planned.is_of_a_program = spec_->has_program();
    planned.is_slow_to_start =
        planned.is_variant() &&
        (!planned.device_model.empty() || (planned.is_of_a_program && catalog_->is_slow_to_start));
    plan_.push_back(std::move(planned));
}

Plan Planner::finish() {
    if (!plan_.empty()) return std::move(plan_);
    const std::string filter = spec_->rows.filter ? spec_->rows.filter->text() : "";
    throw NothingToMeasure(
        NothingToMeasure::Reason::no_match,
        {option::filter, "'{}' matches no benchmark; {}", filter,
         others_match_ ? fmt::format("it does outside --tag {}, so add --tag all", spec_->tag)
                       : suggest(filter, titles_)});
}

}  // namespace regress::plan
