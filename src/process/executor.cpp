#include "process/executor.hpp"

#include "process/run.hpp"

namespace regress::process {
namespace {

class OwnSlot : public Slot {
public:
    Outcome launch(const Command& command, const LaunchOptions& options) override {
        return launch_run(command, options);
    }

    [[nodiscard]] int cpu() const override { return current_cpu(); }
    [[nodiscard]] std::string node() const override { return ""; }
    [[nodiscard]] std::size_t serial() const override { return 0; }
};

}  // namespace

Slot& own_slot() {
    static OwnSlot slot;
    return slot;
}

Executor& plain_executor() {
    static Executor executor;
    return executor;
}

}  // namespace regress::process
