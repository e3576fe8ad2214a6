#include "util/colours.hpp"

#include <utility>

namespace regress::inline util {

void strip_colours(std::string& text) {
    // tput ends a colour with a choice of the character set, and compilers print links.
    static const Regex code(R"(\x1b(?:\[[0-9;:?]*[A-Za-z]|\(B|\][^\x07\x1b\n]*(?:\x07|\x1b\\)))");
    if (text.find('\x1b') != std::string::npos) code.replace_all(text, "");
}

void strip_colours_for(const Regex& pattern, std::string& text) {
    if (text.find('\x1b') == std::string::npos) return;
    std::string plain = text;
    strip_colours(plain);
    if (pattern.is_in(plain)) text = std::move(plain);
}

}  // namespace regress::inline util
