#include "plan/plan.hpp"

#include <algorithm>

#include "plan/planner.hpp"

namespace regress::plan {
namespace {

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
