// What a whole job found: the input of every writer in report/.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/note.hpp"
#include "results/row.hpp"
#include "util/errors.hpp"

namespace regress::inline results {

struct Machine {
    std::string cpu;
    std::size_t cores = 0;
    std::uint64_t memory_bytes = 0;
    std::string system;
    std::string architecture;
    std::string host;
    Params facts;  // whatever else may bear on a result, such as "governor"
};

// Something other than the code in which the two sides differ.
struct Difference {
    std::string what;
    std::string a;
    std::string b;

    bool operator==(const Difference&) const = default;
};

// For each name that both have, with different values.
std::vector<Difference> differences_between(const Params& a, const Params& b);

// All that is known of it, the host's name apart.
Params facts_of(const Machine& machine);

// The kind of machine, as a name: results of different platforms are kept apart.
std::string platform_of(const Machine& machine, const Params& device_models = {});

// What it takes to trust and to repeat a result.
struct Provenance {
    std::string version;
    std::string date;     // UTC, ISO 8601
    std::string command;  // a shell command that repeats the job, seed included
    std::uint64_t seed = 0;
    Machine machine;
};

struct SideLabel {
    std::string description;
    std::string commit;  // empty unless the side is a revision
};

// What became of a benchmark in a gate. One that still has `none` fails it.
enum class GateOutcome : std::uint8_t { none, measured, added, removed, failed, skipped };

std::string_view name_of(GateOutcome outcome);

struct Gate {
    struct Entry {
        std::string name;
        GateOutcome outcome = GateOutcome::none;
        std::string reason;  // why it was skipped
    };

    std::vector<Entry> benchmarks;          // of the branch's config and of the base's
    std::vector<std::string> rule_changes;  // that the branch has made to the gate itself, as sentences
};

struct Report {
    Provenance provenance;
    std::vector<SideLabel> sides;  // A, then any that were set against it
    std::vector<Row> rows;
    std::map<std::string, std::string> device_models;  // of the rows' devices, the CPU apart
    std::size_t runs = 0;                              // warm-ups included
    std::size_t builds = 0;
    double threshold = 0;
    double alpha = 0;
    bool interrupted = false;
    bool has_budget_left = false;
    Notes notes;
    bool is_suite = false;  // its rows come from a harness, and a mean of them says something
    std::vector<Difference> differences;
    double seconds = 0;                 // spent measuring
    std::optional<Gate> gate;           // of `regress ci`
    bool is_strict = false;             // an inconclusive verdict is not good enough
    std::vector<std::string> cautions;  // notes that come before the results
    std::string commit_at_start;  // of the working tree, if that was a side and had no uncommitted changes

    std::map<std::string, NothingToMeasure> omitted;  // the benchmarks that had nothing to measure, by label

    [[nodiscard]] bool is_from_files() const { return is_suite && runs == 0 && builds == 0; }
};

// Whether a benchmark is gone, and that is not waived.
bool any_has_vanished(const std::vector<Row>& rows);

std::optional<Verdict> verdict_of(const Report& report);

// Whether the verdict lets a pipeline go on.
bool passes(const Report& report);

// The largest slowdown that any row does not rule out, waived ones apart. Absent if no row says.
std::optional<double> could_miss(const Report& report);

struct Commit {
    std::string id;
    std::string subject;
    std::string author;
    std::string date;
};

enum class CauseKind : std::uint8_t { commit, value, switches, package };

// A commit, a value, a switch, a set of switches or a release.
struct Candidate {
    std::string id;     // in full
    std::string label;  // short, for people
    std::optional<Commit> commit;
};

// What a culprit does to one benchmark and metric.
struct Effect {
    Row confirmation;
    double explained = 0;  // its share of the change between the ends, on a log scale
};

// The lines that a change adds to a file and removes from it.
struct FileStat {
    std::string file;
    std::size_t added = 0;
    std::size_t removed = 0;
};

// The undoing of a culprit's hunks at the bad end.
struct Revert {
    bool applies = false;  // if not, the patch is against the culprit itself
    std::string patch;
    std::string file;               // where the patch was written
    std::optional<Row> comparison;  // of the bad end with the patch, against the bad end
    std::string error;              // why there is no comparison although it applies
};

// A version is empty where the package is absent.
struct PackageChange {
    std::string name;
    std::string from;
    std::string to;

    bool operator==(const PackageChange&) const = default;
};

struct Culprit {
    CauseKind kind = CauseKind::commit;
    // Oldest first. The cause is one of them, or for switches, all of them together.
    std::vector<Candidate> candidates;
    Candidate parent;       // what the last candidate was confirmed against
    std::string submodule;  // the path, if they are a submodule's commits
    std::optional<Candidate> moved_by;
    std::string remark;
    std::optional<Candidate> undone_by;      // the bad end no longer has its change
    std::vector<Effect> effects;             // never empty
    std::vector<std::string> check_options;  // the sides, for regress compare
    std::string check;                       // the whole command
    std::vector<FileStat> diffstat;
    std::array<std::string, 2> builds;  // the folders in which the parent's and its own are kept, if they are
    std::vector<Hunk> hunks;            // that make its change
    std::size_t hunks_searched = 0;
    std::optional<Revert> revert;
    std::vector<PackageChange> packages;  // the guilty one, then any that could not be moved apart from it
    std::string repository;               // that the candidates are commits of, unless it is the project's
    std::string pinned_in;  // the project's file that names the package or that repository's commit
};

// The likeliest segment when a search ended early.
struct Suspects {
    Candidate first;
    Candidate last;
    std::size_t count = 0;
    double probability = 0;
};

struct ChartPoint {
    Candidate candidate;
    std::size_t depth = 0;             // 1 inside a merge or a submodule, and so on
    double ratio = 1;                  // to the good end
    std::optional<Interval> interval;  // two standard errors either way
};

// What the culprits leave of the change: nothing, a change the other way, a gradual change, or an open
// question.
enum class Residual : std::uint8_t { none, offset, gradual, open };

// The search for one benchmark and metric.
struct Search {
    BenchmarkId id;
    Metric metric;
    Residual residual = Residual::open;
    double residual_ratio = 1;
    std::optional<Suspects> suspects;
    std::vector<ChartPoint> chart;
};

struct Skipped {
    Candidate candidate;
    std::string error;
};

struct BisectReport {
    Report ends;  // good against bad, or a gate's comparison; its count of runs covers the whole job
    CauseKind kind = CauseKind::commit;
    Verdict verdict = Verdict::inconclusive;
    std::size_t searched = 0;      // commits, values or switches
    std::size_t resumed_runs = 0;  // that the journal held at the start
    std::vector<Culprit> culprits;
    std::vector<Culprit> other_changes;  // confirmed, but in the other direction, and so not to blame
    std::vector<Culprit> unchecked;  // confirmed as built, but small enough for code layout to be the cause
    std::vector<Search> searches;
    std::vector<Skipped> skipped;
};

std::string_view name_of(CauseKind kind);
std::string_view name_of(Residual residual);

// "1 commit", "3 switches".
std::string count_of(std::size_t count, CauseKind kind);

// "pandas 2.2.0", or "the removal of pandas".
std::string label_of(const PackageChange& change);

// "pandas from 2.1.4 to 2.2.0", "the addition of pandas 2.2.0".
std::string phrase_for(const PackageChange& change);

// Its label, and a commit's subject.
std::string title_of(const Candidate& candidate);

// The leading digits of a commit id.
inline std::string short_id(const std::string& id) {
    return id.substr(0, 10);
}

}  // namespace regress::inline results
