#include "workflows/bisect/journal_key.hpp"

#include <fmt/format.h>

#include "build/build_inputs.hpp"
#include "git/digest.hpp"
#include "measure/machine.hpp"

namespace regress {
namespace fs = std::filesystem;
namespace {

void add_files_named(const std::string& line, const Side& side, const Settings& settings,
                     std::set<fs::path>& files) {
    const std::string filled = fill_command(line, side.values);
    files.merge(paths_named(filled, project_root(settings.folder)));
    for (const std::string& word : words_named(filled)) {
        // What the kernel makes up changes by itself.
        if (word.starts_with("/proc/") || word.starts_with("/sys/")) continue;
        if (word.starts_with('/') || !side.is_private)
            files.insert(settings.folder / settings.run_folder / word);
    }
}

void add_how_it_runs(const Settings& settings, Digest& digest) {
    const Machine machine = this_machine();
    digest.add(settings.folder.native()).add(machine.cpu).add(machine.architecture).add(settings.prepares);
    digest.add(settings.extract ? settings.extract->text() : "").add(settings.unit);
    if (settings.harness) digest.add(*settings.harness).add(settings.metrics);
    digest.add(fmt::format("{} {} {}", settings.timeout.value_or(0), settings.sampling.warmups,
                           fmt::join(settings.sampling.cpus.value_or(Cpus()), ",")));
    for (const auto& [name, value] : settings.environment) digest.add(name).add(value);
    for (const auto& [name, value] : settings.run_environment) digest.add("run").add(name).add(value);
    if (!settings.executor->is_here()) digest.add("on a cluster");
    if (settings.executor->runs_pairs_at_once()) digest.add("at once");
    if (settings.executor->minds_gpus()) digest.add(settings.executor->keep_to_one_gpu());
    if (!settings.run_folder.empty()) digest.add(settings.run_folder.native());
}

}  // namespace

ResumableJournal::Job journal_key(const BisectOptions& request, const Settings& settings, const Plan& plan,
                                  const std::vector<Side>& ends, const RunnerFactory& factory) {
    const fs::path root = project_root(settings.folder);
    ResumableJournal::Job job{
        .record = {.project = root, .title = fmt::format("{} to {}", ends[0].name, ends[1].name)},
        .fresh = request.fresh};
    Digest digest;
    digest.add(request.values).add(request.switches);
    add_how_it_runs(settings, digest);
    for (const Side& end : ends) digest.add(end.commit ? end.commit->id : "");
    const Side& side = ends.back();
    if (side.is_private && !side.commit) digest.add(Sources(side, root).content());
    for (const Planned& planned : plan) {
        digest.add(title_of(planned.id)).add(planned.subjects).add(planned.device_model);
        for (const Metric& metric : planned.metrics) digest.add(metric.name).add(name_of(metric.better));
        if (const Build build = factory.build_for(side, planned); !build.line.empty())
            digest.add(build.recipe());
        if (!planned.is_variant()) add_files_named(planned.subjects.front(), side, settings, job.inputs);
        if (planned.is_variant() && !side.is_private) job.inputs.insert(fs::weakly_canonical(own_program));
    }
    for (const std::string& line : settings.prepares) add_files_named(line, side, settings, job.inputs);
    job.key = digest.text();
    return job;
}

}  // namespace regress
