#include "measure/answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "util/strings.hpp"

namespace regress::measure {

std::optional<Answer> Answer::from_line(const std::string& line) {
    constexpr std::size_t first_number = 5;
    const std::vector<std::string> words = split(line, ' ');
    if (words.size() < first_number || (words.size() - first_number) % 2 != 0) return std::nullopt;
    const auto read = [](std::string_view word, double& number) {
        return std::from_chars(word.begin(), word.end(), number).ptr == word.end();
    };
    Answer answer{words[1], words[2], words[3], words[4]};
    for (std::size_t place = first_number; place < words.size(); place += 2) {
        Number& number = answer.numbers.emplace_back();
        if (!read(words[place], number.value) || !read(words[place + 1], number.slack)) return std::nullopt;
    }
    return answer;
}

std::string Answer::line() const {
    std::string text = fmt::format("answer {} {} {} {}", method, shape, types, integers);
    for (const auto& [value, slack] : numbers) text += fmt::format(" {} {}", value, slack);
    return text;
}

bool agree(const Answer& a, const Answer& b) {
    const auto are_close = [](const Answer::Number& x, const Answer::Number& y) {
        if (std::isfinite(x.value) && std::isfinite(y.value))
            return !(std::abs(x.value - y.value) > x.slack + y.slack);
        return x.value == y.value || (std::isnan(x.value) && std::isnan(y.value));
    };
    return a.method != b.method || (a.shape == b.shape && (a.types != b.types || a.integers == b.integers) &&
                                    std::ranges::equal(a.numbers, b.numbers, are_close));
}

}  // namespace regress::measure
