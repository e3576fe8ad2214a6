#include "process/output_tail.hpp"

#include <algorithm>

namespace regress::process {
namespace {

constexpr std::size_t most_bytes = 4096;
constexpr std::size_t most_lines = 20;

std::string_view last_bytes(std::string_view text) {
    return text.substr(text.size() - std::min(text.size(), most_bytes));
}

}  // namespace

void OutputTail::add(std::string_view bytes) {
    if (kept_.size() > 2 * most_bytes) kept_.erase(0, kept_.size() - most_bytes);
    kept_ += last_bytes(bytes);
}

std::string OutputTail::lines() const {
    std::string_view text = last_bytes(kept_);
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    std::size_t lines = 0;
    for (std::size_t at = text.size(); at > 0; --at) {
        if (text[at - 1] == '\n' && ++lines == most_lines) return std::string(text.substr(at));
    }
    return std::string(text);
}

}  // namespace regress::process
