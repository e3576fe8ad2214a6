#pragma once

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "timer.hpp"
#include "workload.hpp"

namespace regress::variants {

// For work that is done by the time its function returns.
class HostQueue : public Queue {
public:
    [[nodiscard]] bool is_host() const override { return true; }
    void finish() override {}
    void call(std::function<void()> function) override { function(); }
    void record_start() override { start_ = wall_clock(); }
    void record_stop() override { stop_ = wall_clock(); }
    double seconds_from_start_to_stop() override { return stop_ - start_; }

    // By a write to each line, since a memset may go round the cache.
    void flush_cache() override {
        constexpr std::size_t line = 64;
        long cache_bytes = 32L << 20U;
#ifdef _SC_LEVEL3_CACHE_SIZE
        cache_bytes = std::max(cache_bytes, sysconf(_SC_LEVEL3_CACHE_SIZE));
#endif
        buffer_.resize(2 * static_cast<std::size_t>(cache_bytes));
        for (std::size_t at = 0; at < buffer_.size(); at += line) ++buffer_[at];
        keep(buffer_);
    }

private:
    std::vector<unsigned char> buffer_;
    double start_ = 0;
    double stop_ = 0;
};

}  // namespace regress::variants
