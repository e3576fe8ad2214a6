#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "util/fs.hpp"
#include "util/regex.hpp"

namespace regress::measure {

// Tells whether two runs printed the same, in bounded memory.
class OutputDigest {
public:
    void add(std::string_view bytes);

    // The measurements that `extractions` take do not count, and `checkout` counts as `project`.
    [[nodiscard]] std::size_t finish(const std::vector<Regex>& extractions, const fs::path& checkout,
                                     const fs::path& project);

private:
    std::string last_;
    std::size_t earlier_ = 0;
};

}  // namespace regress::measure
