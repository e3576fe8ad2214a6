#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "process/descriptor.hpp"
#include "process/launch.hpp"
#include "process/output_tail.hpp"

namespace regress::process {

// A child's output, on its way to the tail and to whoever listens.
class Streams {
public:
    // The options outlive it.
    explicit Streams(const LaunchOptions& options);

    [[nodiscard]] std::map<int, int> for_child() const;
    // Waits for output or a signal. We hold the writing ends open, so only the child's end ends a run.
    void pump(double seconds);
    // Takes what an ended child left in the pipes. Bounded, since its own children may write for ever.
    void drain();
    [[nodiscard]] std::string last_lines() const { return tail_.lines(); }

private:
    bool read_from(const Pipe& pipe);

    const std::function<void(std::string_view)>* listener_;
    Pipe output_;
    Pipe errors_;
    OutputTail tail_;
};

}  // namespace regress::process
