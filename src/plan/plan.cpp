#include "plan/plan.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <string>
#include <vector>

#include "measure/catalog.hpp"
#include "plan/choose_metrics.hpp"
#include "plan/devices.hpp"
#include "settings/specs.hpp"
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

Environment environment_of_runs(const settings::SideSpec& side) {
    Environment environment = side.run_environment;
    environment.insert(side.environment.begin(), side.environment.end());
    return environment;
}

// Gathers benchmarks, one for each device and combination of parameters, leaving out those that --tag and
// --filter do not ask for.
class Planner {
public:
    Planner(const settings::BenchmarkSpec& spec, const measure::Catalog& catalog, process::Executor& executor)
        : spec_(&spec),
          catalog_(&catalog),
          executor_(&executor),
          devices_(environment_of_runs(spec.sides.front()), executor) {
        if (catalog.lists_devices) devices_.take_from(catalog);
        combinations_ = combinations(spec);
        asked_devices_ =
            devices_.resolve(spec.skips_absent_devices ? devices_.those_present(spec.devices) : spec.devices);
    }

    // One for both sides, or A's and B's.
    void add_commands(const std::vector<std::string>& commands) {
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
                if (!of_runs.empty()) add({id, of_runs, commands, spec_->subject()}, true);
                if (times_build) add({id, {{metrics::build, "s"}}, commands, Subject::build}, true);
            }
        }
    }

    void add_variants(const measure::FamilyInfo& family, const std::vector<measure::Choice>& choices) {
        std::vector<std::string> names =
            transformed(choices, [&](const measure::Choice& choice) { return family.full_name(choice); });
        for (const std::string& device : devices_for(family)) {
            for (const measure::Case& each : family.cases) {
                const bool tagged = spec_->tag == "all" || each.is_short == (spec_->tag == "short");
                const std::vector<Metric> metrics =
                    metrics_for_variant(spec_->rows, *executor_, family, each, device == host_device);
                for (const Params& params : combinations_) {
                    if (fits(family, device, params))
                        add({{names.back(), each.name, device, params}, metrics, names, spec_->subject()},
                            tagged);
                }
            }
        }
    }

    // Never empty.
    Plan finish() {
        if (!plan_.empty()) return std::move(plan_);
        const std::string filter = spec_->rows.filter ? spec_->rows.filter->text() : "";
        throw NothingToMeasure(
            NothingToMeasure::Reason::no_match,
            {option::filter, "'{}' matches no benchmark; {}", filter,
             others_match_ ? fmt::format("it does outside --tag {}, so add --tag all", spec_->tag)
                           : suggest(filter, titles_)});
    }

private:
    std::vector<std::string> devices_for(const measure::FamilyInfo& family) {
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
            throw OptionError(option::device, "{} runs on the CPU only, not on {}; add --device cpu",
                              family.name, join(asked_devices_, ", "));
        }
        return {std::string(host_device)};
    }

    // `--device all` takes whatever there is, so there a count that is too large is no mistake.
    bool fits(const measure::FamilyInfo& family, const std::string& device, const Params& params) {
        const std::size_t wanted = settings::VariantParams(params).devices;
        if (wanted > 1 && family.reach != measure::Reach::many_devices) {
            throw OptionError(Place::of_option(option::param.name, "devices"),
                              "{} runs on one device at a time, not {}; try --variant step", family.name,
                              wanted);
        }
        const std::size_t present = devices_.count_from(device);
        if (wanted <= present || contains(spec_->devices, "all")) return wanted <= present;
        throw OptionError(Place::of_option(option::param.name, "devices"),
                          "{} is more than the {} from {} on; give fewer", wanted,
                          count_of(present, "device"), device);
    }

    void add(Planned planned, bool tagged) {
        const std::string title = title_of(planned.id);
        const std::optional<Regex>& filter = spec_->rows.filter;
        const bool matches =
            !filter || spec_->rows.harness || filter->is_in(title) || filter->is_in(name_of(planned.id));
        others_match_ = others_match_ || matches;
        if (tagged) titles_.push_back(title);
        const auto is_the_same = [&](const Planned& other) {
            return other.id == planned.id && other.kind == planned.kind;
        };
        if (!tagged || !matches || std::ranges::any_of(plan_, is_the_same)) return;
        if (planned.id.device != host_device) planned.device_model = devices_.model_of(planned.id.device);

        planned.is_slow_to_start =
            planned.is_variant() &&
            (!planned.device_model.empty() || (spec_->has_program() && catalog_->is_slow_to_start));
        plan_.push_back(std::move(planned));
    }

    const settings::BenchmarkSpec* spec_;
    const measure::Catalog* catalog_;
    process::Executor* executor_;
    std::vector<Params> combinations_;
    Devices devices_;
    std::vector<std::string> asked_devices_;
    Plan plan_;
    std::vector<std::string> titles_;
    bool others_match_ = false;
};

// With --set, a family's name means its reference.
std::vector<measure::Selection> selections_of(const settings::BenchmarkSpec& spec,
                                              const measure::Catalog& catalog) {
    std::vector<measure::Selection> selections;
    for (const std::string& name : catalog.expanded(spec.variants)) {
        measure::Selection& selection = selections.emplace_back(catalog.select(name, option::variant));
        for (const settings::SideSpec& side : spec.sides) {
            for (const auto& [key, value] : side.switches) {
                selection = {selection.family, {selection.choices.front()}, false};
                measure::require_switch(*selection.family, key, value, option::set);
            }
        }
    }
    return selections;
}

measure::Choice with_switches(measure::Choice choice, const settings::SideSpec& side) {
    for (const auto& [key, value] : side.switches) choice.switches[key] = value;
    return choice;
}

// A switch given once serves both sides, unless nothing else tells them apart: then it is what B changes.
void add_switched(Planner& planner, const measure::Selection& a, const measure::Selection& b,
                  const settings::BenchmarkSpec& spec) {
    const bool told_apart =
        spec.differences.switches || spec.differences.in_set_up() || spec.variants.size() > 1;
    planner.add_variants(*a.family,
                         {told_apart ? with_switches(a.choices.front(), spec.sides[0]) : a.choices.front(),
                          with_switches(b.choices.front(), spec.sides[1])});
}

void add_against(Planner& planner, const measure::Choice& base, const measure::Selection& others) {
    for (const measure::Choice& choice : others.choices) {
        if (choice != base || !others.whole_family) planner.add_variants(*others.family, {base, choice});
    }
}

}  // namespace

Plan plan_each(const settings::BenchmarkSpec& spec, const measure::Catalog& catalog,
               process::Executor& executor) {
    Planner planner(spec, catalog, executor);
    const settings::SideSpec& side = spec.sides.front();
    if (side.commands.size() > 1 && !spec.name.empty())
        throw OptionError(option::name, " '{}' cannot serve {} commands; leave it out", spec.name,
                          side.commands.size());
    for (const std::string& command : side.commands) planner.add_commands({command});
    for (const measure::Selection& selection : selections_of(spec, catalog)) {
        for (const measure::Choice& choice : selection.choices)
            planner.add_variants(*selection.family, {with_switches(choice, side)});
    }
    return planner.finish();
}

Plan plan_pairs(const settings::BenchmarkSpec& spec, const measure::Catalog& catalog,
                process::Executor& executor) {
    Planner planner(spec, catalog, executor);
    if (spec.variants.empty()) {
        std::vector<std::string> commands = spec.sides[0].commands;
        if (spec.differences.command) commands.push_back(spec.sides[1].commands.front());
        planner.add_commands(commands);
        return planner.finish();
    }
    const std::vector<measure::Selection> selections = selections_of(spec, catalog);
    if (std::ranges::all_of(selections, &measure::Selection::whole_family)) {
        if (spec.differences.in_set_up()) return plan_each(spec, catalog, executor);
        const auto is_alone = [](const measure::Selection& each) { return each.choices.size() == 1; };
        if (std::ranges::all_of(selections, is_alone))
            throw OptionError(option::variant,
                              "{} has only one variant; add another, or give --rev or --baseline to set it "
                              "against its past",
                              selections.front().family->name);
        for (const measure::Selection& selection : selections)
            add_against(planner, selection.choices.front(), selection);
        return planner.finish();
    }
    const measure::Selection& a = selections.front();
    if (selections.size() > 2 || a.whole_family || a.family != selections.back().family) {
        throw OptionError(option::variant,
                          "cannot set '{}' against '{}'{}; give two variants of one family, or only families",
                          spec.variants.front(), spec.variants.back(),
                          selections.size() > 2 ? " and more" : "");
    }
    if (spec.sides.front().switches.empty()) {
        add_against(planner, a.choices.front(), selections.back());
    } else {
        add_switched(planner, a, selections.back(), spec);
    }
    return planner.finish();
}

std::size_t count_rows(const Plan& plan) {
    std::size_t rows = 0;
    for (const Planned& planned : plan) rows += planned.metrics.size();
    return rows;
}

std::vector<Row> unmeasured_rows(const Plan& plan, const std::string& error) {
    std::vector<Row> rows;
    for (const Planned& planned : plan) {
        for (const Metric& metric : planned.metrics)
            rows.push_back(
                {.id = planned.id,
                 .metric = metric,
                 .verdict = error.empty() ? planned.verdict.value_or(Verdict::inconclusive) : Verdict::failed,
                 .error = error});
    }
    return rows;
}

Params device_models_of(const Plan& plan) {
    Params models;
    for (const Planned& planned : plan) {
        if (!planned.device_model.empty()) models[planned.id.device] = planned.device_model;
    }
    return models;
}

}  // namespace regress::plan
