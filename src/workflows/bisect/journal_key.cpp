#include "workflows/bisect/journal_key.hpp"

#include <fmt/format.h>

#include "build/build.hpp"
#include "build/build_inputs.hpp"
#include "build/sources.hpp"
#include "git/digest.hpp"
#include "measure/machine.hpp"
#include "process/secrets.hpp"

namespace regress::bisect {
namespace {

void add_files_named(const std::string& line, const plan::Side& side, std::set<fs::path>& files) {
    const std::string filled = process::fill_command(line, side.values);
    files.merge(build::paths_named(filled, git::project_root(side.spec->folder)));
    for (const std::string& word : build::words_named(filled)) {
        // What the kernel makes up changes by itself.
        if (word.starts_with("/proc/") || word.starts_with("/sys/")) continue;
        if (word.starts_with('/') || !side.is_private)
            files.insert(side.spec->folder / side.spec->run_folder / word);
    }
}

// What releases up to 30ecefa digested in place of the definition. It finds the journals that they left.
void add_as_in_earlier_releases(const settings::BenchmarkSpec& spec, process::Executor& executor,
                                git::Digest& digest) {
    const settings::SideSpec& side = spec.sides.front();
    const Machine machine = measure::this_machine();
    digest.add(side.folder.native())
        .add(machine.cpu)
        .add(machine.architecture)
        .add(spec.definition.all(option::prepare));
    if (side.extracts.empty()) digest.add("").add("");
    for (const settings::ExtractSpec& each : side.extracts) digest.add(each.pattern.text()).add(each.unit);
    if (spec.rows.harness) digest.add(*spec.rows.harness).add(spec.rows.metrics);
    digest.add(fmt::format("{} {} {}", spec.timeout.value_or(0), spec.warmups.value_or(1),
                           fmt::join(spec.cpus.value_or(process::Cpus()), ",")));
    for (const auto& [name, value] : side.environment) digest.add(name).add(value);
    for (const auto& [name, value] : side.run_environment) digest.add("run").add(name).add(value);
    if (!executor.is_here()) digest.add("on a cluster");
    if (executor.runs_pairs_at_once()) digest.add("at once");
    if (spec.has_program()) digest.add("program").add(side.program);
    if (spec.is_sliced) digest.add("sliced");
    if (executor.minds_gpus()) digest.add(executor.keep_to_one_gpu());
    if (!side.run_folder.empty()) digest.add(side.run_folder.native());
    if (!spec.input.empty()) digest.add("input").add(spec.input.native());
    for (const int code : spec.accepted_exits) digest.add("accept").add(std::to_string(code));
    if (!side.server.command.empty()) digest.add("server").add(side.server.command);
}

}  // namespace

ResumableJournal::Job journal_key(const settings::BisectOptions& request, const settings::BenchmarkSpec& spec,
                                  const plan::Plan& plan, const std::vector<plan::Side>& ends,
                                  process::Executor& executor) {
    const fs::path root = git::project_root(spec.sides.front().folder);
    ResumableJournal::Job job{.record = {.project = root,
                                         .title = process::with_secrets_masked(
                                             fmt::format("{} to {}", ends[0].name, ends[1].name))},
                              .fresh = request.fresh};
    git::Digest digest;
    digest.add(request.values).add(request.switches);
    add_as_in_earlier_releases(spec, executor, digest);
    for (const plan::Side& end : ends) digest.add(end.commit ? end.commit->id : "");
    const plan::Side& side = ends.back();
    if (side.is_private && !side.commit) digest.add(build::Sources(side, root).content());
    for (const plan::Planned& planned : plan) {
        digest.add(title_of(planned.id)).add(planned.subjects).add(planned.device_model);
        for (const Metric& metric : planned.metrics) digest.add(metric.name).add(name_of(metric.better));
        if (const build::Build build = build::build_for(side, planned); !build.line.empty())
            digest.add(build.inputs_digest());
        if (!planned.is_variant()) add_files_named(planned.subjects.front(), side, job.inputs);
        if (planned.is_compiled_in() && !side.is_private)
            job.inputs.insert(fs::weakly_canonical(process::own_program));
    }
    add_files_named(side.spec->program, side, job.inputs);
    add_files_named(side.spec->prepare, side, job.inputs);
    add_files_named(side.spec->server.command, side, job.inputs);
    if (spec.input.is_absolute() || (!spec.input.empty() && !side.is_private))
        job.inputs.insert(side.spec->folder / side.spec->run_folder / spec.input);
    job.earlier_key = digest.text();
    job.key = digest.add(spec.definition.only({settings::Role::workload, settings::Role::build}).digest())
                  .add(build::digest_of_environment(process::inherited_environment()))
                  .text();
    return job;
}

}  // namespace regress::bisect
