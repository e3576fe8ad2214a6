#include "job/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/metrics.hpp"
#include "process/placeholders.hpp"
#include "results/errors.hpp"
#include "results/units.hpp"
#include "text/spelling.hpp"
#include "variants/table.hpp"

namespace regress {
namespace {

std::vector<Metric> metrics_on_offer(const Settings& settings, const std::vector<Metric>& counters) {
    std::vector<Metric> offered = metrics::of_any_process();
    offered.insert(offered.end(), counters.begin(), counters.end());
    if (!settings.extract) {
        for (Metric& metric : offered) metric.better = settings.better.value_or(metric.better);
        return offered;
    }
    offered.push_back({metrics::extracted, seconds_in(settings.unit) ? "s" : settings.unit,
                       settings.better.value_or(better_for(settings.unit))});
    return offered;
}

std::vector<Metric> choose_metrics(const Settings& settings, const std::vector<Metric>& counters = {}) {
    const std::vector<Metric> offered = metrics_on_offer(settings, counters);
    std::vector<std::string> names = settings.metrics;
    if (settings.extract) names.emplace_back(metrics::extracted);
    if (names.empty()) names.emplace_back(metrics::wall);

    std::vector<Metric> chosen;
    for (const std::string& name : names) {
        const auto found = std::ranges::find(offered, name, &Metric::name);
        if (found == offered.end()) {
            std::vector<std::string> known(offered.size());
            std::ranges::transform(offered, known.begin(), &Metric::name);
            throw UsageError(fmt::format("--metric: unknown metric '{}'; {}", name, suggest(name, known)));
        }
        if (std::ranges::count(chosen, *found) == 0) chosen.push_back(*found);
    }
    return chosen;
}

void require_use_of(const std::string& param, const Settings& settings) {
    const auto uses = [&](const std::string& text) { return mentions(text, param); };
    const bool used = std::ranges::any_of(settings.runs, uses) ||
                      std::ranges::any_of(settings.builds, uses) ||
                      std::ranges::any_of(settings.prepares, uses) ||
                      std::ranges::any_of(settings.environment, uses, &Environment::value_type::second);
    if (!used)
        throw UsageError(
            fmt::format("--param: nothing uses '{0}'; write {{{0}}} in a command or an --env value", param));
}

std::vector<Params> combinations(const Settings& settings) {
    std::vector<Params> all(1);
    for (const auto& [name, values] : settings.params) {
        require_use_of(name, settings);
        std::vector<Params> longer;
        for (const Params& params : all) {
            for (const std::string& value : values) longer.emplace_back(params)[name] = value;
        }
        all = std::move(longer);
    }
    return all;
}

// Gathers benchmarks, each once, leaving out those that --tag and --filter do not ask for.
class Planner {
public:
    explicit Planner(const Settings& settings) : settings_(&settings), combinations_(combinations(settings)) {
        if (settings.runs.empty() == settings.variants.empty()) {
            throw UsageError(settings.runs.empty()
                                 ? "nothing to measure; give --run COMMAND or --variant NAME"
                                 : "--run and --variant do not mix; give one or the other");
        }
        if (settings.runs.empty() && (settings.extract || !settings.name.empty())) {
            throw UsageError(fmt::format("{} is for commands; leave it out with --variant",
                                         settings.extract ? "--extract" : "--name"));
        }
    }

    void add_commands(const std::vector<std::string>& commands) {
        add({{.subject = settings_->name.empty() ? commands.back() : settings_->name},
             choose_metrics(*settings_),
             commands},
            true);
    }

    void add_variants(const Family& family, const std::vector<const Variant*>& variants) {
        std::vector<std::string> names;
        names.reserve(variants.size());
        for (const Variant* variant : variants) names.push_back(full_name(family, *variant));
        for (const Case& each : family.cases) {
            const bool tagged = settings_->tag == "all" || each.is_short == (settings_->tag == "short");
            add({{.subject = names.back(), .case_name = each.name},
                 choose_metrics(*settings_, family.counters),
                 names},
                tagged);
        }
    }

    Plan finish() {
        if (!plan_.empty()) return std::move(plan_);
        const std::string filter = settings_->filter ? settings_->filter->text() : "";
        throw UsageError(fmt::format(
            "--filter: '{}' matches no benchmark; {}", filter,
            others_match_ ? fmt::format("it does outside --tag {}, so add --tag all", settings_->tag)
                          : suggest(filter, titles_)));
    }

private:
    void add(Planned planned, bool tagged) {
        for (const Params& params : combinations_) {
            planned.id.params = params;
            const std::string title = title_of(planned.id);
            const bool matches = !settings_->filter || settings_->filter->find(title);
            others_match_ = others_match_ || matches;
            if (tagged) titles_.push_back(title);
            if (tagged && matches && std::ranges::count(plan_, planned.id, &Planned::id) == 0)
                plan_.push_back(planned);
        }
    }

    const Settings* settings_;
    std::vector<Params> combinations_;
    Plan plan_;
    std::vector<std::string> titles_;
    bool others_match_ = false;
};

void add_against(Planner& planner, const Variant& base, const Selection& others) {
    for (const Variant* variant : others.variants) {
        if (variant != &base || !others.whole_family) planner.add_variants(*others.family, {&base, variant});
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
    for (const std::string& name : settings.variants) {
        const Selection selection = select_variants(name, "--variant");
        for (const Variant* variant : selection.variants) planner.add_variants(*selection.family, {variant});
    }
    return planner.finish();
}

Plan plan_pairs(const Settings& settings) {
    Planner planner(settings);
    if (!settings.runs.empty()) {
        planner.add_commands(settings.runs);
        return planner.finish();
    }
    std::vector<Selection> selections;
    selections.reserve(settings.variants.size());
    for (const std::string& name : settings.variants)
        selections.push_back(select_variants(name, "--variant"));

    if (std::ranges::all_of(selections, &Selection::whole_family)) {
        if (set_up_differs(settings)) return plan_each(settings);
        for (const Selection& selection : selections)
            add_against(planner, *selection.variants.front(), selection);
        return planner.finish();
    }
    const Selection& a = selections.front();
    if (selections.size() > 2 || a.whole_family || a.family != selections.back().family) {
        throw UsageError(fmt::format(
            "--variant: cannot set '{}' against '{}'{}; give two variants of one family, or only families",
            settings.variants.front(), settings.variants.back(), selections.size() > 2 ? " and more" : ""));
    }
    add_against(planner, *a.variants.front(), selections.back());
    return planner.finish();
}

std::size_t count_rows(const Plan& plan) {
    std::size_t rows = 0;
    for (const Planned& planned : plan) rows += planned.metrics.size();
    return rows;
}

bool set_up_differs(const Settings& settings) {
    return !settings.revisions.empty() || settings.builds.size() > 1 || settings.prepares.size() > 1;
}

}  // namespace regress
