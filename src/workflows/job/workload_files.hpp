// A benchmark's own files are its workload as much as its options are. A branch that shrinks them could hide
// a slowdown of the code, so a gate measures once more with the same copy of them on both sides.
#pragma once

#include <deque>

#include "workflows/job/job.hpp"

namespace regress::job {

class WorkloadFiles {
public:
    using Files = std::set<std::string>;  // from the project's top
    enum class Copy : std::uint8_t { base, branch };

    // For what the working tree has changed since that commit. The config does not count.
    WorkloadFiles(const git::Repository& repository, const std::string& commit, const fs::path& config);

    // The changed files that are the benchmark's own. Any of them may hold the code under test instead, so
    // this gives several sets: its data, with the scripts that it names, and with those beside them. `globs`
    // add to the data.
    [[nodiscard]] std::vector<Files> changed_for(const plan::JobPart& part, const plan::Planned& planned,
                                                 const std::vector<std::string>& globs,
                                                 const std::optional<Files>& used) const;

    // Whether the sides differ in their builds, or in another file that the runs use. If not, a row would
    // show nothing.
    [[nodiscard]] bool has_other_changes(const plan::JobPart& part, const Files& own,
                                         const std::optional<Files>& used) const;

    // The part with one copy of these files on both sides. It lasts as long as this does.
    const plan::JobPart& pinned(const plan::JobPart& part, const Files& files, Copy copy);

    // For a benchmark whose sides run different workloads, where no copy of them would run on both.
    void doubt(const plan::Planned& planned) { in_doubt_.insert(&planned); }
    void trust(const plan::Planned* planned) { in_doubt_.erase(planned); }

    // Labels the rows of a pinned part. Of those in doubt, it fails the ones that seem to have improved.
    void conclude(Task& task, Notes& notes) const;

    // Refuses a `workload` that matches no file, since it would protect nothing.
    void require_matches(const settings::BenchmarkSpec& spec) const;

private:
    struct Pinned {
        settings::BenchmarkSpec spec;
        plan::JobPart part;
        std::string label;
    };

    fs::path root_;
    std::vector<git::Part> base_;
    Files changed_;
    std::vector<std::string> all_;
    std::set<const plan::Planned*> in_doubt_;
    std::deque<Pinned> pinned_;
};

// The project's files that a task's first runs opened. Absent if that does not tell, as where a build reads
// others.
std::optional<WorkloadFiles::Files> files_used(const Task& task, JobContext& job);

// Whether its first runs gave all that the sides should.
bool is_sound(const std::optional<Task>& task);

}  // namespace regress::job
