#include "job/stage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "job/variant_params.hpp"
#include "measure/metrics.hpp"
#include "measure/worker_runner.hpp"
#include "repo/digest.hpp"
#include "results/units.hpp"

namespace regress {
namespace {

// A variant at a revision runs in the `regress` of that revision.
constexpr const char* own_build =
    "cmake --preset default -DREGRESS_TESTS=OFF && cmake --build --preset default --target regress";
constexpr const char* own_product = "build/regress";

Placeholders placeholders_of(const Side& side, const BenchmarkId& id) {
    Placeholders values = side.values;
    for (const auto& [name, value] : id.params) values[name] = {value};
    values.try_emplace(device_placeholder, std::vector{id.device});
    return values;
}

bool measures(const Planned& planned, const char* metric) {
    return std::ranges::count(planned.metrics, metric, &Metric::name) > 0;
}

}  // namespace

Stage::Stage(const Settings& settings, Sampler& sampler, Progress& progress)
    : settings_(&settings), builder_(settings, progress) {
    sampler.take_turns([this] { return builder_.turn_to_measure(); });
}

std::vector<Benchmark> Stage::benchmarks(const Plan& plan, const std::vector<Side>& sides) {
    std::vector<Benchmark> all;
    for (const Planned& planned : plan) {
        const auto ready = [&](const Side& side) {
            return contender(side, planned, builder_.site_for(build_for(side, planned)));
        };
        all.push_back({planned.id, planned.metrics, ready(sides.front())});
        if (sides.size() > 1) all.back().b = ready(sides.back());
    }
    return all;
}

Build Stage::build_for(const Side& side, const Planned& planned) const {
    std::string line = value_for(side, settings_->builds);
    if (line.empty() && side.is_private && planned.is_variant()) line = own_build;
    return {settings_, &side, line, placeholders_of(side, planned.id), planned.is_variant()};
}

std::string Stage::hint_if_missing(const Side& side) const {
    if (!side.is_private) return "; check its path, or PATH";
    return fmt::format(
        "; a private checkout holds only what git sees and {}, and $REGRESS_ROOT names your own",
        settings_->artifacts.empty() ? "--build makes" : "--artifact names");
}

Contender Stage::contender(const Side& side, const Planned& planned, const Site& site) {
    const Placeholders values = placeholders_of(side, planned.id);
    if (!planned.device_model.empty()) device_models_[planned.id.device] = planned.device_model;
    const std::string subject = subject_of(side, planned);
    RunSetup setup{
        .name =
            naming(planned.is_variant() ? "the worker for " + subject : fmt::format("'{}'", subject), side),
        .command = command_at(site, subject, values, *settings_),
        .timeout = settings_->timeout,
        .measure_memory = measures(planned, metrics::rss),
        .hint_if_missing = hint_if_missing(side)};
    if (!settings_->prepares.empty())
        setup.prepare = command_at(site, value_for(side, settings_->prepares), values, *settings_);

    if (planned.is_variant()) {
        setup.command.words = {side.is_private ? site.tree / own_product
                                               : std::filesystem::path(own_program)};
        const VariantParams how(planned.id.params);
        const WorkerRequest request{planned.id.case_name,
                                    planned.id.device,
                                    how.devices,
                                    how.cold,
                                    measures(planned, metrics::device),
                                    {subject}};
        return {std::make_unique<WorkerRunner>(std::move(setup), request, planned.metrics)};
    }
    // A run that was cut short says nothing of the memory that it would have taken.
    setup.timeout_is_a_reading = side.may_time_out && !setup.measure_memory;
    std::optional<Extraction> extraction;
    if (const auto& pattern = settings_->extract)
        extraction = {*pattern, seconds_in(settings_->unit).value_or(1)};
    return {std::make_unique<CommandRunner>(std::move(setup), std::move(extraction))};
}

std::string Stage::digest_of(const Side& side, const Planned& planned, const Site& site) const {
    if (site.digest.empty()) return "";
    Digest digest;
    digest.add(site.digest);
    for (const std::string& line : {subject_of(side, planned), value_for(side, settings_->prepares)})
        digest.add(fill_command(line, side.values));
    for (const auto& [name, value] : variables_for(*settings_, side.values)) digest.add(value);
    return digest.text();
}

}  // namespace regress
