#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "util/progress.hpp"

namespace regress::report {

// On a terminal, one line that rewrites itself. In a log, a plain line now and then. It uses no escape codes.
class ProgressLine : public Progress {
public:
    struct Screen {
        std::function<void(std::string_view)> write;
        std::function<std::size_t()> columns;  // gives 0 for a log
        std::function<double()> seconds;
    };

    explicit ProgressLine(Screen screen);

    void step(const std::string& line) override;
    void update(const std::function<std::string()>& describe) override;

    // Leaves the terminal's line empty, for whatever is printed next.
    void clear();

private:
    Screen screen_;
    double started_;
    double next_update_;
    std::size_t shown_ = 0;  // the characters on the terminal's line
};

}  // namespace regress::report
