#include "cluster/executors.hpp"
#include "cluster/link.hpp"

namespace regress {
namespace {

class ParallelBuilds : public Executor {
public:
    explicit ParallelBuilds(std::size_t jobs) : jobs_(jobs) {}

    [[nodiscard]] std::size_t builds_at_once() const override { return jobs_; }

    // Through an agent, since one process can supervise only one command at a time.
    Outcome build(const Command& command, const LaunchOptions& options) override {
        Link link({own_program, std::string(agent_word), ""});
        while (link.await_hello() == nullptr) {
        }
        return link.launch(command, options);
    }

private:
    std::size_t jobs_;
};

}  // namespace

std::unique_ptr<Executor> parallel_builds(std::size_t jobs) {
    return std::make_unique<ParallelBuilds>(jobs);
}

}  // namespace regress
