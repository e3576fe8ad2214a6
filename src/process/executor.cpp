#include "process/executor.hpp"

#include "process/counted_launch.hpp"

namespace regress::process {
namespace {

class OwnSlot : public Slot {
public:
    Outcome launch(const Command& command, const LaunchOptions& options) override {
        return launch_counted(command, options);
    }

    void watch(const std::vector<fs::path>& folders, const std::vector<fs::path>& except) override {
        watch_.emplace(folders, except);
    }

    OpenWatch::Seen stop_watching() override {
        OpenWatch::Seen seen = watch_ ? watch_->stop() : OpenWatch::Seen{.is_complete = false};
        watch_.reset();
        return seen;
    }

    [[nodiscard]] int cpu() const override { return current_cpu(); }
    [[nodiscard]] std::string node() const override { return ""; }
    [[nodiscard]] std::size_t serial() const override { return 0; }

private:
    std::optional<OpenWatch> watch_;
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
