#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <map>
#include <set>

#include "executors/agent.hpp"
#include "executors/executors.hpp"
#include "executors/job_ledger.hpp"
#include "formats/own_json.hpp"
#include "process/global_lock.hpp"
#include "store/cache.hpp"
#include "util/clock.hpp"
#include "util/errors.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::executors {
namespace {

class Refusal : public UsageError {
public:
    using UsageError::UsageError;
};

// One srun, with an agent in it. The job ends with the object.
class SlurmJob : public AgentConnection {
public:
    SlurmJob(const std::vector<std::string>& words, std::string job_name, const JobLedger& ledger)
        : AgentConnection(words), name(std::move(job_name)), ledger_(&ledger) {}

    ~SlurmJob() override {
        constexpr double moment = 3;
        process().close_input();
        if (is_up() && !is_lost && process().wait_for_end(moment)) return;
        try {
            ledger_->cancel(name);
        } catch (const std::exception&) {
            is_lost = true;  // srun gives its job up as it ends
        }
        process().signal(SIGTERM);
        process().wait_for_end(moment);
    }

    std::string name;
    double asked_at = steady_seconds();
    bool is_lost = false;

private:
    const JobLedger* ledger_;
};

std::string on_one_line(const std::string& complaints) {
    static const Regex routine(
        "queued and waiting|has been allocated|Force Terminated|Job step aborted|First task exited|cpu "
        "binding|: (?:running|exited)$");
    std::vector<std::string> lines = split(complaints, '\n');
    std::erase_if(lines, [](const std::string& line) { return line.empty() || routine.is_in(line); });
    return lines.empty() ? "it ended without a word" : join(lines, "; ");
}

class Slurm final : public process::Executor, public process::GpuModels {
public:
    Slurm(settings::SlurmOptions options, std::size_t jobs)
        : options_(std::move(options)),
          allocation_(settings::allocation_in(inherited_environment())),
          jobs_(jobs),
          minds_gpus_(!options_.run.gpus.empty()) {}
    ~Slurm() override { release(); }

    [[nodiscard]] bool is_here() const override { return false; }
    [[nodiscard]] std::size_t builds_at_once() const override { return jobs_; }

    // Steps that overlap could land on one node.
    [[nodiscard]] std::size_t slots() const override {
        if (allocation_.job.empty()) return jobs_;
        return allocation_.is_in_step
                   ? 1
                   : std::clamp<std::size_t>(allocation_.nodes / options_.run.nodes, 1, jobs_);
    }

    process::Outcome build(const process::Command& command, const process::LaunchOptions& options) override {
        release();
        const std::unique_ptr<SlurmJob> job = submit(settings::Work::build);
        try {
            while (welcome(*job, settings::Work::build, true) == nullptr) {
            }
            return job->launch(command, options);
        } catch (const process::NodeLost& lost) {
            note_loss(*job, lost);
            throw process::NodeLost(on_one_line(lost.what()));
        }
    }

    void spread(std::size_t count, const std::function<void(std::size_t, process::Slot&)>& task) override {
        Tasks tasks{.run = &task, .losses = std::vector<int>(count)};
        for (std::size_t index = 0; index < count; ++index) tasks.waiting.push_back(index);
        while (!tasks.waiting.empty()) {
            std::erase(slots_, nullptr);
            // A lone task keeps to the slot that it had before, which is warm.
            std::ranges::stable_partition(slots_, [](const auto& slot) { return slot->is_up(); });
            const std::size_t wanted =
                std::min(slots() - std::min(slots() - 1, refused_), tasks.waiting.size());
            slots_.resize(std::max(slots_.size(), wanted));
            process::run_concurrently(wanted, [&](std::size_t place) {
                try {
                    serve(slots_[place], tasks);
                } catch (...) {
                    tasks.waiting.clear();
                    throw;
                }
            });
        }
    }

    void release() override {
        const std::vector<std::unique_ptr<SlurmJob>> going = std::exchange(slots_, {});
        for (const auto& slot : going) {
            if (slot) slot->process().close_input();
        }
    }

    [[nodiscard]] std::optional<Machine> machine() const override { return machine_; }

    process::GpuModels* gpu_models() override { return this; }

    std::string keep_to_one() override {
        minds_gpus_ = true;
        if (!gpu_) release();
        if (!gpu_) spread(1, [](std::size_t, process::Slot&) {});
        return gpu_.value_or("");
    }

    [[nodiscard]] bool are_kept_apart() const override { return minds_gpus_; }

    std::string next_model() override {
        done_gpus_.insert(gpu_.value_or(""));
        const auto other = std::ranges::find_if(
            gpus_by_node_, [&](const auto& node) { return !done_gpus_.contains(node.second); });
        if (other == gpus_by_node_.end()) return "";
        release();
        refused_ = 0;
        gpu_ = other->second;
        return other->second;
    }

    void tell(Progress* progress) override { progress_ = progress; }

private:
    struct Tasks {
        const std::function<void(std::size_t, process::Slot&)>* run;
        std::deque<std::size_t> waiting;
        std::vector<int> losses;  // of each
        int failed_starts = 0;    // in a row
    };

    void say(const std::string& line) const {
        if (progress_ != nullptr) progress_->step(line);
    }

    std::unique_ptr<SlurmJob> submit(settings::Work work) {
        if (!ledger_) {
            // Opening it waits, and another build may get here meanwhile.
            auto opened = std::make_unique<JobLedger>(store::cache_folder(), allocation_, progress_);
            if (!ledger_) ledger_ = std::move(opened);
        }
        std::vector<std::string> excluded;
        for (const auto& [node, gpu] : gpus_by_node_) {
            if (work == settings::Work::run && gpu != gpu_) excluded.push_back(node);
        }
        const std::string name = ledger_->new_name();
        std::vector<std::string> words = settings::srun_words(options_, work, allocation_, name, excluded);
        words.insert(words.end(),
                     {fs::read_symlink(process::own_program), std::string(agent_word), ledger_->marker()});
        return std::make_unique<SlurmJob>(words, name, *ledger_);
    }

    // Waits a moment for the job to start. Null until it has.
    const Hello* welcome(SlurmJob& job, settings::Work work, bool is_awaited) {
        try {
            const Hello* hello = job.await_hello();
            if (hello == nullptr && is_awaited) explain_wait(job);
            if (hello == nullptr || hello->sees_marker) return hello;
            throw UsageError(
                "node {} cannot see the cache, {}; set XDG_CACHE_HOME to a folder that the nodes share",
                hello->node, store::cache_folder().string());
        } catch (const process::NodeLost& lost) {
            reject_if_refused(on_one_line(lost.what()), work);
            throw;
        }
    }

    static void reject_if_refused(const std::string& reason, settings::Work work) {
        static const Regex passing(
            "(?i)revoked|cancelled|preempt|node fail|timed out|unable to contact|temporar|task "
            "launch|connect|communicat|terminated|killed|without a word");
        if (reason.find("execve") != std::string::npos ||
            reason.find("shared libraries") != std::string::npos)
            throw UsageError(
                "the node cannot start regress ({}); install it in a folder that the nodes share", reason);
        if (passing.is_in(reason)) return;
        throw Refusal(fmt::format("Slurm refused a job for {} ({}); change [executor] or --slurm",
                                  work == settings::Work::build ? "a build" : "runs", reason));
    }

    // Ever more seldom, to spare the controller.
    void explain_wait(SlurmJob& job) {
        constexpr double first_look = 3;
        const double now = steady_seconds();
        const double waited = now - job.asked_at;
        if (waited < first_look || now < last_look_ + std::clamp(waited / 2, first_look, 120.0) || !ledger_)
            return;
        last_look_ = now;
        const std::vector<QueuedJob> jobs = ledger_->find(job.name);
        if (!jobs.empty() && jobs.front().state != "PENDING") return;
        const std::string line =
            jobs.empty() ? "Waiting for Slurm: " + (allocation_.job.empty()
                                                        ? on_one_line(job.process().complaints())
                                                        : "other steps hold the allocation's nodes")
                         : fmt::format("Waiting in Slurm's queue: job {}, reason {}", jobs.front().id,
                                       jobs.front().reason);
        if (line != std::exchange(last_explained_, line)) say(line);
    }

    void note_loss(SlurmJob& job, const process::NodeLost& lost) const {
        job.is_lost = true;
        say(fmt::format("A Slurm job{} was lost, and its work is done again: {}",
                        job.node().empty() ? "" : " on " + job.node(), on_one_line(lost.what())));
    }

    // False if it is a slot with another GPU.
    bool will_do(const Hello& hello) {
        if (minds_gpus_) {
            gpus_by_node_[hello.node] = hello.gpus.empty() ? "no GPU" : hello.gpus;
            if (!gpu_) gpu_ = gpus_by_node_[hello.node];
            if (gpus_by_node_[hello.node] != gpu_) return false;
        }
        if (!machine_)
            machine_ =
                formats::read_machine(formats::JsonValue::parse(hello.machine, "node " + hello.node, ""));
        return true;
    }

    [[nodiscard]] bool has_live_slot() const {
        return std::ranges::any_of(slots_, [](const auto& slot) { return slot && slot->is_up(); });
    }

    // Takes tasks while there are any. A slot that is still in the queue stays there for the next.
    void serve(std::unique_ptr<SlurmJob>& slot, Tasks& tasks) {
        while (!tasks.waiting.empty()) {
            if (!slot) slot = submit(settings::Work::run);
            std::optional<std::size_t> taken;
            try {
                const Hello* hello = welcome(*slot, settings::Work::run, !has_live_slot());
                if (hello != nullptr && !will_do(*hello)) {
                    slot.reset();
                } else if (hello != nullptr && !tasks.waiting.empty()) {
                    taken = tasks.waiting.front();
                    tasks.waiting.pop_front();
                    (*tasks.run)(*taken, *slot);
                    tasks.failed_starts = 0;
                }
            } catch (const process::NodeLost& lost) {
                if (taken) tasks.waiting.push_front(*taken);
                const int losses = taken ? ++tasks.losses[*taken] : ++tasks.failed_starts;
                if (losses >= process::most_losses + static_cast<int>(slots_.size())) {
                    throw std::runtime_error(
                        fmt::format("Slurm ended {} jobs in a row before their work was done ({}); if that "
                                    "is their time limit, raise it",
                                    losses, on_one_line(lost.what())));
                }
                note_loss(*slot, lost);
                slot.reset();
            } catch (const Refusal&) {
                // It may only be one too many, as by a limit on each user's jobs.
                slot.reset();
                if (std::ranges::all_of(slots_, [](const auto& other) { return !other; })) throw;
                ++refused_;
                return;
            }
        }
    }

    settings::SlurmOptions options_;
    settings::SlurmAllocation allocation_;
    std::size_t jobs_;
    bool minds_gpus_;
    Progress* progress_ = nullptr;
    std::unique_ptr<JobLedger> ledger_;
    std::vector<std::unique_ptr<SlurmJob>> slots_;  // null where there is none yet
    std::size_t refused_ = 0;
    std::optional<Machine> machine_;
    std::optional<std::string> gpu_;
    std::map<std::string, std::string> gpus_by_node_;
    std::set<std::string> done_gpus_;
    double last_look_ = 0;
    std::string last_explained_;
};

}  // namespace

std::unique_ptr<process::Executor> slurm_executor(settings::SlurmOptions options, std::size_t jobs) {
    return std::make_unique<Slurm>(std::move(options), jobs);
}

}  // namespace regress::executors
