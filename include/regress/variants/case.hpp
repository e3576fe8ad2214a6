#pragma once

#include <locale>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

#include "gpu_queue.hpp"
#include "workload.hpp"

namespace regress {

// What a set-up or a variant may ask about the benchmark that it runs in. Asking takes time, so a variant
// that is very quick should leave it to the set-up.
class Case {
public:
    Case(std::string name, std::map<std::string, std::string> settings, variants::Queue& queue)
        : name_(std::move(name)), settings_(std::move(settings)), queue_(&queue) {}

    // One of the family's cases(), or nothing.
    [[nodiscard]] const std::string& name() const { return name_; }

    // The value of an axis or a switch.
    [[nodiscard]] const std::string& text(const std::string& key) const {
        const auto found = settings_.find(key);
        if (found == settings_.end())
            throw std::invalid_argument("the family has no axis or switch '" + key + "'");
        return found->second;
    }

    template <typename Number = std::size_t>
    [[nodiscard]] Number number(const std::string& key) const {
        std::istringstream digits(text(key));
        digits.imbue(std::locale::classic());
        Number value{};
        if (!(digits >> value) || !digits.eof())
            throw std::invalid_argument(key + " is '" + text(key) +
                                        "', which is no number of the type asked for");
        return value;
    }

    // Sets one of the family's counters. The last value counts.
    void count(const std::string& counter, double value) { counters_[counter] = value; }
    [[nodiscard]] const std::map<std::string, double>& counters() const { return counters_; }

#ifdef REGRESS_GPU
    // On which a family that is on_gpu() launches its work.
    [[nodiscard]] REGRESS_GPU(Stream_t) stream() const {
        return static_cast<REGRESS_GPU(Stream_t)>(queue_->native_handle());
    }
#endif

    // Waits for the device.
    void finish() const { queue_->finish(); }

private:
    std::string name_;
    std::map<std::string, std::string> settings_;
    std::map<std::string, double> counters_;
    variants::Queue* queue_;
};

}  // namespace regress
