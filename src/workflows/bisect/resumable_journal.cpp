#include "workflows/bisect/resumable_journal.hpp"

#include <fmt/core.h>

#include <fmt/format.h>
#include <utility>

#include "build/build.hpp"
#include "build/build_inputs.hpp"
#include "build/sources.hpp"
#include "git/digest.hpp"
#include "measure/machine.hpp"
#include "shell/paths.hpp"
#include "shell/secrets.hpp"
#include "util/strings.hpp"

namespace regress::bisect {
namespace {

// Empty for a file that is gone or may not be read.
std::string stamp_of(const fs::path& file) {
    constexpr std::uintmax_t most_bytes_to_read = 64U << 20U;
    if (access(file.c_str(), R_OK) != 0 || !fs::is_regular_file(file)) return "";
    if (fs::file_size(file) <= most_bytes_to_read)
        return git::Digest().add_content(fs::canonical(file)).text();
    return fmt::format("{} {}", fs::file_size(file), fs::last_write_time(file).time_since_epoch().count());
}

std::optional<std::string> changed_input(const store::Journal& journal) {
    for (const auto& [file, stamp] : journal.inputs()) {
        if (const std::string now = stamp_of(file); !now.empty() && now != stamp) return file;
    }
    return std::nullopt;
}

store::CacheEntry claim_journal(const store::Cache& cache, const ResumableJournal::Job& job,
                                Progress& progress) {
    std::string key = job.key;
    bool has_own = false;
    bool has_other = false;
    for (const store::CacheListing& each : cache.list()) {
        if (each.kind != store::CacheKind::journals || !each.record || !each.record->unfinished) continue;
        if (each.folder.filename().native().starts_with(job.earlier_key)) key = job.earlier_key;
        has_own = has_own || each.folder.filename().native().starts_with(key);
        has_other = has_other ||
                    (each.record->project == job.record.project && each.record->title == job.record.title);
    }
    if (has_other && !has_own && !job.fresh)
        progress.step(
            "Starting anew, since the unfinished search of this range had other options or variables.");
    // One that starts over gets today's key.
    if (job.fresh && key != job.key)
        cache.claim_free(store::CacheKind::journals, std::exchange(key, job.key)).empty();
    return cache.claim_free(store::CacheKind::journals, key);
}

void add_files_named(const std::string& line, const plan::Side& side, std::set<fs::path>& files) {
    const std::string filled = shell::fill_command(line, side.values);
    files.merge(shell::paths_named(filled, git::project_root(side.spec->folder)));
    for (const std::string& word : shell::words_named(filled)) {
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
    for (const settings::Option& each : std::array<settings::Option, 2>{option::take, option::stop_after}) {
        for (const std::string& value : spec.definition.all(each)) digest.add(each.name).add(value);
    }
    if (spec.rows.harness) digest.add(*spec.rows.harness).add(spec.rows.metrics);
    digest.add(fmt::format("{} {} {}", spec.timeout.value_or(0), spec.warmups.value_or(1),
                           fmt::join(spec.cpus.value_or(process::Cpus()), ",")));
    for (const auto& [name, value] : side.environment) digest.add(name).add(value);
    for (const auto& [name, value] : side.run_environment) digest.add("run").add(name).add(value);
    if (!executor.is_here()) digest.add("on a cluster");
    if (executor.runs_pairs_at_once()) digest.add("at once");
    if (spec.has_program()) digest.add("program").add(side.program);
    if (spec.is_sliced) digest.add("sliced");
    if (process::GpuModels* models = executor.gpu_models(); models != nullptr && models->are_kept_apart())
        digest.add(models->keep_to_one());
    if (!side.run_folder.empty()) digest.add(side.run_folder.native());
    if (!spec.input.empty()) digest.add("input").add(spec.input.native());
    for (const int code : spec.accepted_exits) digest.add("accept").add(std::to_string(code));
    if (!side.server.command.empty())
        digest.add("server").add(side.server.command).add(std::to_string(side.server.runs.value_or(0)));
}

}  // namespace

store::Journal ResumableJournal::open(store::CacheEntry& entry, const Job& job, Progress& progress) {
    const fs::path file = entry.folder() / "journal.sqlite";
    const auto& record = entry.record();
    if (!job.fresh && (!record || record->unfinished)) {
        store::Journal journal(file);
        const auto changed = changed_input(journal);
        if (!changed) return journal;
        progress.step(fmt::format("Starting over, since {} has changed.", *changed));
    }
    entry.empty();
    return store::Journal(file);
}

ResumableJournal::ResumableJournal(const store::Cache& cache, Job job, Progress& progress)
    : job_(std::move(job)),
      entry_(claim_journal(cache, job_, progress)),
      journal_(open(entry_, job_, progress)) {
    job_.record.unfinished = true;
    entry_.keep(job_.record);
    if (journal_.earlier_runs() > 0) {
        progress.step(fmt::format("Going on after {} from the journal; --fresh starts over.",
                                  count_of(journal_.earlier_runs(), "run")));
        return;
    }
    Params& stamps = inputs_before_.emplace();
    for (const fs::path& file : job_.inputs) stamps[file] = stamp_of(file);
}

void ResumableJournal::add_pair(const store::Journal::PairKey& key, const store::LoggedPair& pair) {
    if (std::optional<Params> inputs = std::exchange(inputs_before_, std::nullopt)) {
        // What the runs change themselves, such as a log, is no input.
        std::erase_if(*inputs, [](const auto& input) {
            return input.second.empty() || stamp_of(input.first) != input.second;
        });
        journal_.note_inputs(*inputs);
    }
    journal_.add_pair(key, pair);
}

void ResumableJournal::finish() {
    job_.record.unfinished = false;
    entry_.keep(job_.record);
}

ResumableJournal::Job journal_key(const settings::BisectOptions& request, const settings::BenchmarkSpec& spec,
                                  const plan::Plan& plan, const std::vector<plan::Side>& ends,
                                  process::Executor& executor) {
    const fs::path root = git::project_root(spec.sides.front().folder);
    ResumableJournal::Job job{
        .record = {.project = root,
                   .title = shell::with_secrets_masked(fmt::format("{} to {}", ends[0].name, ends[1].name))},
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
    add_files_named(side.spec->build.setup, side, job.inputs);
    add_files_named(side.spec->prepare, side, job.inputs);
    add_files_named(side.spec->server.command, side, job.inputs);
    if (spec.input.is_absolute() || (!spec.input.empty() && !side.is_private))
        job.inputs.insert(side.spec->folder / side.spec->run_folder / spec.input);
    if (const auto& venue = side.spec->venue)
        digest.add(venue->via).add(venue->build).add(build::Sources(side, root).content());
    for (const plan::Side& end : ends) {
        if (end.packages) digest.add(end.packages->id).add(end.packages->solved().digest());
    }
    for (const fs::path& patch : side.spec->build.patches) digest.add_content(fs::canonical(patch));
    job.earlier_key = digest.text();
    job.key = digest.add(spec.definition.only({settings::Role::workload, settings::Role::build}).digest())
                  .add(build::lasting_variables(inherited_environment()).text())
                  .text();
    return job;
}

}  // namespace regress::bisect
