#pragma once

#include <functional>
#include <map>
#include <memory>

#include "process/substitutes.hpp"
#include "profile/recording.hpp"
#include "results/profile.hpp"

namespace regress::profile {

// Gives the addresses of recordings their names. It keeps what it has read for the next recording.
class Symbolizer {
public:
    // Debug information is read only for the programs and libraries that `is_own` accepts. The others get
    // symbols, or else their file's name in brackets.
    explicit Symbolizer(std::function<bool(const fs::path&)> is_own) : is_own_(std::move(is_own)) {}

    // The substitutes were in place while it was recorded.
    Profile name(const Recording& recording, const process::Substitutes& substitutes);

private:
    class Object;
    struct Named;

    std::function<bool(const fs::path&)> is_own_;
    std::map<fs::path, std::shared_ptr<Object>> objects_;
};

}  // namespace regress::profile
