#include "workflows/baseline/record.hpp"

#include <algorithm>
#include <chrono>

#include "git/digest.hpp"
#include "isolation/file_kinds.hpp"
#include "measure/catalog.hpp"
#include "measure/machine.hpp"
#include "plan/devices.hpp"
#include "results/note_kinds.hpp"
#include "shell/secrets.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"
#include "workflows/baseline/programs.hpp"
#include "workflows/job/job.hpp"
#include "workflows/job/job_planner.hpp"

namespace regress::baseline {
namespace {

// Of the tracked files, baselines apart, so that committing one is no change of the code.
std::string tracked_digest(const plan::Side& side, const fs::path& root) {
    const auto repository = git::Repository::around(root);
    const auto commit = side.commit || !repository ? side.commit : repository->find("HEAD");
    if (!repository || !commit) return "";
    git::Digest digest;
    try {
        for (const std::string& entry :
             git::git_list(repository->place(), {"ls-tree", "-z", commit->id}, '\0', "list a commit")) {
            if (!entry.ends_with(std::string("\t") + own_folder)) digest.add(entry);
        }
        for (const std::string& file :
             side.commit ? std::vector<std::string>() : repository->uncommitted_files())
            digest.add(file).add_content(root / file);
    } catch (const TransientFailure&) {
        return commit->id;
    }
    return digest.add(plan::version_of({.pins = side.pins})).text();
}

class ProgramKeeper {
public:
    ProgramKeeper(NewBaseline& recorded, fs::path root, std::string tracked)
        : recorded_(&recorded), root_(std::move(root)), tracked_(std::move(tracked)) {}

    // Looks at what is about to be measured.
    void look_at(job::RunnerFactory& factory, const plan::JobPart& part, const plan::Planned& planned) {
        store::RecordedBenchmark& benchmark = *std::ranges::find(
            recorded_->snapshot.benchmarks, part.spec->label, &store::RecordedBenchmark::name);
        const plan::Side& side = part.sides.front();
        const process::Command command = job::command_of(side, planned, factory.job().tree_of(side, planned));
        const fs::path program = process::find_program(command);
        git::Digest code;
        code.add(benchmark.code).add(tracked_).add(digest_of(side.is_private ? "" : program));
        for (const fs::path& file : files_named(command)) {
            if (!side.is_private && lies_in(file, root_)) code.add(digest_of(file));
        }
        benchmark.code = code.text();

        const bool can_be_rebuilt = side.is_private && !recorded_->snapshot.revision.empty();
        // With a server, the code under test is not the command.
        if (can_be_rebuilt || !side.spec->server.command.empty() || program.empty() ||
            isolation::is_tool(program) || !isolation::is_machine_code(program))
            return;
        constexpr std::uintmax_t most_bytes = 500'000'000;
        if (fs::file_size(program) > most_bytes) return;
        const fs::path folder = digest_of(program);
        benchmark.kept[planned.is_compiled_in() ? variants_program : command.words.front()] =
            keep(program, folder / (planned.is_compiled_in() ? variants_program : program.filename()));
        if (planned.is_compiled_in() && !side.is_private && planned.id.device != host_device) {
            const fs::path module =
                measure::own_catalog().module_of(DeviceName::from(planned.id.device).back_end);
            keep(module, folder / module.filename());
        }
    }

private:
    const std::string& digest_of(const fs::path& file) {
        std::string& digest = digests_[file];
        if (digest.empty() && !file.empty()) digest = git::Digest().add(read_file(file)).text();
        return digest;
    }

    std::string keep(const fs::path& file, const fs::path& copy) {
        if (!recorded_->programs.contains(copy)) recorded_->programs[copy] = read_file(file);
        return copy;
    }

    NewBaseline* recorded_;
    fs::path root_;
    std::string tracked_;
    std::map<fs::path, std::string> digests_;
};

store::RecordedBenchmark benchmark_for(const settings::BenchmarkSpec& spec, const fs::path& root,
                                       Notes& notes) {
    const settings::Definition recipe = spec.definition.recipe().masked();
    for (const std::string& name : shell::masks_in(join(recipe.as_flags(), " ")))
        notes.add(note::secret_not_stored(name));
    return {spec.label, recipe.values(), spec.sides.front().folder.lexically_relative(root),
            recipe.only({settings::Role::workload, settings::Role::build}).digest()};
}

}  // namespace

NewBaseline record(const settings::JobSpec& job, Progress& progress) {
    const settings::JobOptions& shared = job.options;
    const fs::path root = git::project_root(shared.folder);
    NewBaseline recorded;
    store::Snapshot& snapshot = recorded.snapshot;
    const std::vector<plan::JobPart> parts =
        job::JobPlanner(job.options, progress).plan_job(job, plan::plan_each, snapshot.report);
    const plan::Side& side = parts.front().sides.front();
    snapshot.revision = plan::commit_of(side);
    snapshot.started = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    snapshot.report.sides = {plan::label_of(parts, 0)};
    for (const plan::JobPart& part : parts)
        snapshot.benchmarks.push_back(benchmark_for(*part.spec, root, snapshot.report.notes));
    ProgramKeeper keeper(recorded, root, tracked_digest(side, root));
    const auto inspect = [&](job::RunnerFactory& factory, const plan::JobPart& part,
                             const plan::Planned& planned) {
        keeper.look_at(factory, part, planned);
        return job::Job::Sides::all;
    };
    for (const job::Task& task : job::run_job(job, parts, snapshot.report, progress, inspect)) {
        if (task.part->spec->has_program() && !task.answers.empty() &&
            agree(task.answers.front(), task.answers.back()))
            snapshot.benchmarks.at(task.part - parts.data())
                .answers[shell::with_secrets_masked(title_of(task.planned->id))] =
                task.answers.front().line();
    }
    if (!snapshot.revision.empty() && plan::commit_of(side) != snapshot.revision) {
        snapshot.revision.clear();
        snapshot.report.notes.add(note::changed_while_recording());
    }
    for (store::RecordedBenchmark& benchmark : snapshot.benchmarks) {
        benchmark.revision = snapshot.revision;
        benchmark.started = snapshot.started;
    }
    snapshot.report.provenance.machine =
        snapshot.report.interrupted ? measure::this_machine() : plan::machine_for_runs(*shared.executor);
    snapshot.platform = shared.platform.empty()
                            ? platform_of(snapshot.report.provenance.machine, snapshot.report.device_models)
                            : shared.platform;
    return recorded;
}

}  // namespace regress::baseline
