// The two values of --param that variants understand.
#pragma once

#include <cstddef>
#include <string>

#include "results/row.hpp"

namespace regress::settings {

struct VariantParams {
    static constexpr const char* cache_name = "cache";
    static constexpr const char* devices_name = "devices";

    // Throws UsageError for a value that will not do.
    explicit VariantParams(const Params& params);

    static bool has(const std::string& name) { return name == cache_name || name == devices_name; }

    bool cold = false;
    std::size_t devices = 1;
};

}  // namespace regress::settings
