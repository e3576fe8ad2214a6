#include "report/progress_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "util/printable.hpp"

namespace regress::report {
namespace {

constexpr double terminal_interval = 0.1;
constexpr double shortest_log_interval = 1;
constexpr double longest_log_interval = 60;

// Describing the state may take at most this share of the time.
constexpr double share_of_time = 0.02;

}  // namespace

ProgressLine::ProgressLine(Screen screen)
    : screen_(std::move(screen)),
      started_(screen_.seconds()),
      next_update_(started_ + (screen_.columns() > 0 ? 0 : shortest_log_interval)) {}

void ProgressLine::step(const std::string& line) {
    clear();
    screen_.write(printable(line) + "\n");
}

void ProgressLine::update(const std::function<std::string()>& describe) {
    const double now = screen_.seconds();
    if (now < next_update_) return;
    const auto elapsed = static_cast<long>(now - started_);
    const std::string text = fmt::format("[{}:{:02}] {}", elapsed / 60, elapsed % 60, printable(describe()));

    double interval = terminal_interval;
    if (const std::size_t columns = screen_.columns(); columns > 0) {
        // The last column stays free, or some terminals would wrap.
        const std::string fitted = shorten(text, std::max<std::size_t>(columns, 2) - 1);
        const std::size_t length = columns_of(fitted);
        screen_.write(fmt::format("\r{}{}", fitted, std::string(shown_ - std::min(shown_, length), ' ')));
        shown_ = length;
    } else {
        screen_.write(text + "\n");
        interval = std::clamp(now - started_, shortest_log_interval, longest_log_interval);
    }
    next_update_ = now + std::max(interval, (screen_.seconds() - now) / share_of_time);
}

void ProgressLine::clear() {
    if (shown_ > 0) screen_.write(fmt::format("\r{}\r", std::string(std::exchange(shown_, 0), ' ')));
}

}  // namespace regress::report
