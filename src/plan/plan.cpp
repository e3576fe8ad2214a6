#include "plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/planner.hpp"
#include "process/placeholders.hpp"
#include "util/errors.hpp"
#include "variants/table.hpp"

namespace regress {
namespace {

bool any_mentions(const std::vector<std::string>& texts, const std::string& name) {
    return std::ranges::any_of(texts, [&](const std::string& text) { return mentions(text, name); });
}

// With --set, a family's name means its reference.
std::vector<Selection> selections_of(const Settings& settings, std::size_t sides) {
    std::vector<Selection> selections;
    for (const std::string& name : settings.variants) {
        Selection& selection = selections.emplace_back(select_variants(name, "--variant"));
        for (const auto& [key, values] : settings.switches) {
            selection = {selection.family, {selection.choices.front()}, false};
            for (const std::string& value : values) require_switch(*selection.family, key, value, "--set");
            if (values.size() <= sides) continue;
            throw UsageError(fmt::format("--set: '{}={}' is one too many; give a switch {}", key,
                                         values[sides], sides == 1 ? "once" : "once, or twice for A and B"));
        }
    }
    return selections;
}

Choice with_switches(Choice choice, const Settings& settings, std::size_t side) {
    for (const auto& [key, values] : settings.switches)
        choice.switches[key] = side == 0 ? values.front() : values.back();
    return choice;
}

// A switch given once serves both sides, unless nothing else tells them apart: then it is what B changes.
void add_switched(Planner& planner, const Selection& a, const Selection& b, const Settings& settings) {
    const Choice first = with_switches(a.choices.front(), settings, 0);
    const Choice second = with_switches(b.choices.front(), settings, 1);
    const bool any_twice =
        std::ranges::any_of(settings.switches, [](const auto& each) { return each.second.size() > 1; });
    const bool told_apart = any_twice || settings.variants.size() > 1 || set_up_differs(settings);
    planner.add_variants(*a.family, {told_apart ? first : a.choices.front(), second});
}

void add_against(Planner& planner, const Choice& base, const Selection& others) {
    for (const Choice& choice : others.choices) {
        if (choice != base || !others.whole_family) planner.add_variants(*others.family, {base, choice});
    }
}

}  // namespace

Plan plan_each(const Settings& settings) {
    Planner planner(settings);
    if (settings.runs.size() > 1 && !settings.name.empty()) {
        throw UsageError(fmt::format("--name '{}' cannot serve {} commands; leave it out", settings.name,
                                     settings.runs.size()));
    }
    for (const std::string& command : settings.runs) planner.add_commands({command});
    for (const Selection& selection : selections_of(settings, 1)) {
        for (const Choice& choice : selection.choices)
            planner.add_variants(*selection.family, {with_switches(choice, settings, 0)});
    }
    return planner.finish();
}

Plan plan_pairs(const Settings& settings) {
    Planner planner(settings);
    if (!settings.runs.empty()) {
        planner.add_commands(settings.runs);
        return planner.finish();
    }
    const std::vector<Selection> selections = selections_of(settings, 2);
    if (std::ranges::all_of(selections, &Selection::whole_family)) {
        if (set_up_differs(settings)) return plan_each(settings);
        for (const Selection& selection : selections)
            add_against(planner, selection.choices.front(), selection);
        return planner.finish();
    }
    const Selection& a = selections.front();
    if (selections.size() > 2 || a.whole_family || a.family != selections.back().family) {
        throw UsageError(fmt::format(
            "--variant: cannot set '{}' against '{}'{}; give two variants of one family, or only families",
            settings.variants.front(), settings.variants.back(), selections.size() > 2 ? " and more" : ""));
    }
    if (settings.switches.empty()) {
        add_against(planner, a.choices.front(), selections.back());
    } else {
        add_switched(planner, a, selections.back(), settings);
    }
    return planner.finish();
}

std::size_t count_rows(const Plan& plan) {
    std::size_t rows = 0;
    for (const Planned& planned : plan) rows += planned.metrics.size();
    return rows;
}

std::vector<Row> unmeasured_rows(const Planned& planned, const std::string& error) {
    std::vector<Row> rows;
    rows.reserve(planned.metrics.size());
    for (const Metric& metric : planned.metrics) {
        rows.push_back(error.empty()
                           ? Row{.id = planned.id, .metric = metric, .verdict = Verdict::inconclusive}
                           : failed_row(planned.id, metric, error));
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

bool set_up_differs(const Settings& settings) {
    return !settings.revisions.empty() || settings.builds.size() > 1 || settings.prepares.size() > 1;
}

bool affects_build(const std::string& placeholder, const Settings& settings) {
    const auto uses = [&](const auto& setting) { return mentions(setting.second, placeholder); };
    return any_mentions(settings.builds, placeholder) || std::ranges::any_of(settings.environment, uses);
}

bool is_mentioned(const std::string& placeholder, const Settings& settings) {
    const auto uses = [&](const auto& setting) { return mentions(setting.second, placeholder); };
    return affects_build(placeholder, settings) || any_mentions(settings.runs, placeholder) ||
           std::ranges::any_of(settings.run_environment, uses) ||
           mentions(settings.run_folder.native(), placeholder) ||
           any_mentions(settings.prepares, placeholder);
}

}  // namespace regress
