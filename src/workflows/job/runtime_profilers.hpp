// The profilers that runtimes bring. Each is started from outside, through the environment, beside our own.
#pragma once

#include <memory>

#include "isolation/own_code.hpp"
#include "results/timed_profile.hpp"
#include "util/environment.hpp"
#include "util/interface.hpp"

namespace regress::job {

class RuntimeProfiler : public Interface {
public:
    // As in "PyTorch's operators".
    [[nodiscard]] virtual std::string what_it_shows() const = 0;

    // The folder is empty, and is for its files.
    virtual void start_with(Environment& environment, const fs::path& folder) const = 0;

    // `samples` are of the same run, and have been marked. Throws Failure or UsageError.
    virtual Profile join(TimedProfile samples, const fs::path& folder) = 0;

    // After a failure. Whether the next run may fare better.
    virtual bool try_another_way() { return false; }

    // Once it has been given up.
    [[nodiscard]] virtual Profile without_it(TimedProfile samples) const {
        return std::move(samples.profile);
    }
};

// For what these samples show to have run. Null if that has no profiler. `own_code` outlives it.
std::unique_ptr<RuntimeProfiler> runtime_profiler_for(const Profile& samples, std::uint64_t peak_memory,
                                                      const isolation::OwnCode& own_code,
                                                      const fs::path& top);

}  // namespace regress::job
