// What a whole job found: the input of every writer in report/.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/row.hpp"

namespace regress {

struct Machine {
    std::string cpu;
    std::size_t cores = 0;
    std::uint64_t memory_bytes = 0;
    std::string system;
    std::string architecture;
    std::string host;
};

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

struct Report {
    Provenance provenance;
    std::vector<SideLabel> sides;  // A, then B where there is one
    std::vector<Row> rows;
    std::map<std::string, std::string> device_models;  // of the rows' devices, the CPU apart
    std::size_t runs = 0;                              // warm-ups included
    std::size_t builds = 0;
    double threshold = 0;
    double alpha = 0;
    bool interrupted = false;
    std::vector<std::string> notes;
};

struct Commit {
    std::string id;
    std::string subject;
    std::string author;
    std::string date;
};

struct Culprit {
    std::vector<Commit> candidates;  // oldest first; several where neighbours could not be measured
    Commit parent;                   // what the last candidate was confirmed against
    Row confirmation;
    double explained = 0;  // its share of the change between the ends, on a log scale
};

// The likeliest commits when a search ended early.
struct Suspects {
    Commit first;
    Commit last;
    std::size_t count = 0;
    double probability = 0;
};

struct SkippedCommit {
    Commit commit;
    std::string error;
};

struct BisectReport {
    Report ends;  // good against bad; its counts of runs and builds cover the whole job
    Verdict verdict = Verdict::inconclusive;
    std::size_t commits = 0;
    std::vector<Culprit> culprits;
    std::optional<Suspects> suspects;
    std::vector<SkippedCommit> skipped;
};

// The leading digits of a commit id.
inline std::string short_id(const std::string& id) {
    return id.substr(0, 10);
}

}  // namespace regress
