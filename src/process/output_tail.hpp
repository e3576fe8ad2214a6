#pragma once

#include <string>
#include <string_view>

namespace regress::process {

// The end of a stream of any length, in bounded memory.
class OutputTail {
public:
    void add(std::string_view bytes);

    // The last few lines, without the final newline.
    [[nodiscard]] std::string lines() const;

private:
    std::string kept_;
};

}  // namespace regress::process
