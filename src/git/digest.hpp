#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/fs.hpp"

namespace regress::git {

// Names a sequence of texts and files by its content.
class Digest {
public:
    Digest& add(std::string_view text);
    Digest& add(const std::vector<std::string>& texts);

    // A file's bytes and whether it may be run, a link's target, or all that a folder holds.
    Digest& add_content(const fs::path& path);

    // As if all that the other was given had been given here.
    void append(const Digest& other) { parts_ += other.parts_; }

    // 20 hexadecimal digits.
    [[nodiscard]] std::string text() const;

private:
    std::string parts_;
};

}  // namespace regress::git
