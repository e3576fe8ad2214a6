#include "executors/job_ledger.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <random>
#include <thread>

#include "executors/piped_process.hpp"
#include "measure/machine.hpp"
#include "process/global_lock.hpp"
#include "process/lock.hpp"
#include "process/signals.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"

namespace regress::executors {
namespace {

std::vector<QueuedJob> queued(const std::string& name, bool as_steps) {
    std::vector<std::string> words{"squeue", "--noheader", "--all", fmt::format("--user={}", getuid())};
    words.insert(words.end(),
                 {as_steps ? "--steps" : "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED,COMPLETING",
                  as_steps ? "--format=%j|%i|RUNNING|" : "--format=%j|%i|%T|%r"});
    std::vector<QueuedJob> jobs;
    for (const std::string& line : ask(words)) {
        const std::vector<std::string> fields = split(line, '|');
        if (fields.size() == 4 && fields[0].starts_with(name))
            jobs.push_back({fields[1], fields[2], fields[3]});
    }
    return jobs;
}

// Gives how many there were.
std::size_t cancel_all(const std::string& name, bool as_steps) {
    std::vector<std::string> words{"scancel"};
    for (const QueuedJob& job : queued(name, as_steps)) words.push_back(job.id);
    if (words.size() == 1) return 0;
    ask(words);
    // A job on a dead node stays for minutes, but does nothing more.
    using namespace std::chrono_literals;
    for (auto pause = 100ms; pause < 4s && process::stop_signal() == 0 && !queued(name, as_steps).empty();
         pause *= 2) {
        const process::GlobalLockRelease waiting;
        std::this_thread::sleep_for(pause);
    }
    return words.size() - 1;
}

}  // namespace

JobLedger::JobLedger(const fs::path& cache, settings::SlurmAllocation allocation, Progress* progress)
    : allocation_(std::move(allocation)) {
    // By host, since a lock on a network folder holds only among the processes of one.
    const fs::path ledgers = cache / "slurm" / measure::this_machine().host;
    process::Backoff backoff;
    const Descriptor lock = process::wait_for_lock(ledgers, process::Hold::alone, backoff);
    for (const fs::path& folder : fs::directory_iterator(ledgers)) {
        const Descriptor abandoned = process::try_lock(folder, process::Hold::alone);
        if (!abandoned.is_open()) continue;
        std::size_t left = cancel_all(folder.filename(), false);
        if (left == 0) left = cancel_all(folder.filename(), true);
        if (left > 0 && progress != nullptr)
            progress->step(
                fmt::format("Cancelled {} that an earlier regress left behind", count_of(left, "Slurm job")));
        remove_tree(folder);
    }
    std::random_device chance;
    folder_ = ledgers / fmt::format("regress-{:08x}{:04x}", chance(), chance() & 0xFFFFU);
    lock_ = process::wait_for_lock(folder_, process::Hold::alone, backoff);
    write_file(marker(), "");
}

JobLedger::~JobLedger() {
    remove_tree(folder_);
}

std::string JobLedger::new_name() {
    // With an end, so that no name starts with another.
    return fmt::format("{}-{}.", folder_.filename().string(), ++names_);
}

std::vector<QueuedJob> JobLedger::find(const std::string& name) const {
    return queued(name, !allocation_.job.empty());
}

void JobLedger::cancel(const std::string& name) const {
    cancel_all(name, !allocation_.job.empty());
}

}  // namespace regress::executors
