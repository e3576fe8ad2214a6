#include "settings/read_venues.hpp"

#include "results/metrics.hpp"
#include "settings/read_specs.hpp"
#include "shell/placeholders.hpp"

namespace regress::settings {
namespace {

[[noreturn]] void reject_beside_venues(std::string_view other) {
    throw OptionError(option::via,
                      " names several places, and then the sides are the working tree in each, timed from "
                      "outside; leave {} "
                      "out, or give --via once",
                      other);
}

void require_only_plain_runs(const OptionSet& options) {
    using namespace option;
    for (const Option& each : std::vector<Option>{rev, submodule, good, option::baseline, variant, program,
                                                  kernels, device, artifact, checkouts, explain, hunks,
                                                  sliced, at_once, slurm, setup, patch, option::packages}) {
        if (options.has(each)) reject_beside_venues(Place(each).name);
    }
    if (is_on_slurm(options)) reject_beside_venues("--executor");
    if (options.get(layouts) > std::size_t{0}) reject_beside_venues("--layouts");
    for (const std::string& name : options.all(metric)) {
        if (metrics::is_from({metrics::Source::clean_build, metrics::Source::file}, name))
            reject_beside_venues("--metric " + name);
    }
}

}  // namespace

bool compares_venues(const OptionSet& options) {
    return options.all(option::via).size() > 1 ||
           shell::mentions(options.text(option::via), value_placeholder);
}

void read_venues(const OptionSet& options, BenchmarkSpec& spec) {
    const std::vector<std::string> vias = options.all(option::via);
    require_only_plain_runs(options);
    require_at_most(spec.sides.size(), vias, option::via);
    for (const std::string& via : vias) {
        if (shell::mentions(via, value_placeholder) && !options.has(option::over))
            throw OptionError(
                option::via,
                "'{}' has {{value}}, which only regress bisect --over fills; give --via once for each side",
                via);
    }
    for (SideSpec& side : spec.sides)
        side.venue = {&side == &spec.sides.front() ? vias.front() : vias.back(),
                      std::exchange(side.build.command, "")};
    spec.differences.venue = vias.front() != vias.back();
    spec.could_be_sliced = false;
}

}  // namespace regress::settings
