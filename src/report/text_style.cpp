#include "report/text_style.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "report/sentence.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

// Breaks at spaces, or within a word that no line could hold. Later lines are indented further.
std::string wrapped(std::string_view text, std::size_t width, std::size_t* mark = nullptr) {
    const std::string margin(std::min(text.find_first_not_of(' '), width / 4) + 2, ' ');
    std::string lines;
    std::size_t taken = 0;
    const std::size_t marked = mark != nullptr ? *mark : 0;
    for (std::size_t room = width; !text.empty(); room = width - margin.size()) {
        std::size_t end = width == 0 ? text.size() : bytes_within(text, room);
        const std::size_t space = text.rfind(' ', end);
        if (end < text.size() && space != std::string_view::npos && space > text.find_first_not_of(' '))
            end = space;
        if (!lines.empty()) lines += margin;
        if (mark != nullptr && marked >= taken && marked < taken + end) *mark = lines.size() + marked - taken;
        lines.append(text.substr(0, end)).append("\n");
        end = std::min(text.find_first_not_of(' ', end), text.size());
        text.remove_prefix(end);
        taken += end;
    }
    return lines;
}

// Follows a shell through a command line, to know where it may be broken.
struct QuoteState {
    char quote = 0;
    bool is_escaped = false;

    void pass(char letter) {
        if (std::exchange(is_escaped, false)) return;
        is_escaped = letter == '\\' && quote != '\'';
        if (letter == quote) {
            quote = 0;
        } else if (quote == 0 && (letter == '\'' || letter == '"')) {
            quote = letter;
        }
    }
};

struct CommandBreak {
    std::size_t at;
    bool is_between_words;
};

// The best place within that many columns.
CommandBreak break_in(std::string_view command, std::size_t columns, QuoteState state) {
    std::size_t end = bytes_within(command, columns);
    std::size_t between_words = 0;
    for (std::size_t at = 0; at < end; ++at) {
        state.pass(command[at]);
        if (command[at] == ' ' && state.quote == 0 && at > end / 3) between_words = at + 1;
    }
    if (between_words == 0 && state.is_escaped && end > 1) --end;
    if (between_words > 0) end = between_words;
    // A word may hold $'\n', which cannot be broken.
    static const Regex line_break(R"(\$'\\[nrt]')");
    for (const Regex::Groups& found : line_break.find_all(command)) {
        const std::size_t start = start_of(found[0], command);
        if (start < end && end < end_of(found[0], command)) end = start > 0 ? start : found[0].size();
    }
    return {end, between_words > 0};
}

}  // namespace

std::string TextStyle::line(std::string_view text) const {
    return wrapped(printable(text), width);
}

std::string TextStyle::lines(const std::vector<std::string>& texts, std::string_view margin) const {
    std::string all;
    for (const std::string& text : texts) all += line(std::string(margin) + text);
    return all;
}

std::string TextStyle::row(const Row& row, std::string_view opening) const {
    const Sentence words = sentence_for(row);
    return sentence(fmt::format("{}{}{}", opening, words.subject, words.verdict.empty() ? "" : " "),
                    words.verdict, words.rest);
}

std::string TextStyle::sentence(std::string_view before, const std::string& word,
                                std::string_view after) const {
    static const std::map<std::string, const char*> codes{{"regressed", "1;31"}, {"failed", "1;31"},
                                                          {"removed", "33"},     {"inconclusive", "33"},
                                                          {"improved", "32"},    {"passed", "32"}};
    std::size_t start = printable(before).size();
    std::string text = wrapped(printable(before) + word + printable(after), width, &start);
    if (colour == Colour::on && codes.contains(word) && text.compare(start, word.size(), word) == 0)
        text.replace(start, word.size(), fmt::format("\x1b[{}m{}\x1b[0m", codes.at(word), word));
    return text;
}

std::string TextStyle::command(std::string_view label, std::string_view command) const {
    if (command.empty()) return "";
    const std::string safe = printable(command);
    std::string_view rest = safe;
    std::string text;
    std::string start(label);
    for (QuoteState state; width > 0 && columns_of(start) + columns_of(rest) > width;) {
        // Room is left for a closing quote and a backslash.
        const auto [end, is_between_words] =
            break_in(rest, width - std::min(width - 1, start.size() + 2), state);
        for (const char letter : rest.substr(0, end)) state.pass(letter);
        const bool is_quoted = state.quote == '\'';
        text += fmt::format("{}{}{}\\\n", start, rest.substr(0, end), is_quoted ? "'" : "");
        start = is_quoted ? "'" : std::string(is_between_words ? 4 : 0, ' ');
        rest.remove_prefix(end);
    }
    return fmt::format("{}{}{}\n", text, start, rest);
}

std::string paragraphs(std::vector<std::string> parts) {
    std::erase(parts, "");
    return join(parts, "\n");
}

}  // namespace regress::report
