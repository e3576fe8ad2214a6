#include "shell/words.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::shell {
namespace {

bool is_one_of(char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
}

bool only_a_shell_knows(std::string_view first_word) {
    constexpr std::array builtins{"!",     ".",      ":",     "alias",  "case",   "cd",    "command",
                                  "eval",  "exec",   "exit",  "export", "for",    "if",    "read",
                                  "set",   "source", "trap",  "type",   "ulimit", "umask", "unset",
                                  "until", "wait",   "while", "{"};
    const std::size_t equals = first_word.find('=');
    const bool assigns = equals != std::string_view::npos && is_identifier(first_word.substr(0, equals));
    return assigns || std::ranges::find(builtins, first_word) != builtins.end();
}

// Each of these moves text from the front of `rest` to `word`, and is false where a shell has to do it.

bool take_single_quoted(std::string_view& rest, std::string& word) {
    const std::size_t end = rest.find('\'');
    if (end == std::string_view::npos) return false;
    word += rest.substr(0, end);
    rest.remove_prefix(end + 1);
    return true;
}

bool take_double_quoted(std::string_view& rest, std::string& word) {
    for (; !rest.empty() && rest.front() != '"'; rest.remove_prefix(1)) {
        if (is_one_of(rest.front(), "$`") || rest.starts_with("\\\n")) return false;
        if (rest.front() == '\\' && rest.size() > 1 && is_one_of(rest[1], "$`\"\\")) rest.remove_prefix(1);
        word += rest.front();
    }
    if (rest.empty()) return false;
    rest.remove_prefix(1);
    return true;
}

bool take_escaped(std::string_view& rest, std::string& word) {
    if (rest.empty() || rest.front() == '\n') return false;
    word += rest.front();
    rest.remove_prefix(1);
    return true;
}

bool take_word(std::string_view& rest, std::string& word) {
    if (is_one_of(rest.front(), "#~")) return false;
    while (!rest.empty() && !is_one_of(rest.front(), " \t")) {
        const char letter = rest.front();
        rest.remove_prefix(1);
        bool taken = !is_one_of(letter, "|&;<>()$`*?[\n");
        switch (letter) {
            case '\'': taken = take_single_quoted(rest, word); break;
            case '"': taken = take_double_quoted(rest, word); break;
            case '\\': taken = take_escaped(rest, word); break;
            default: word += letter;
        }
        if (!taken) return false;
    }
    return true;
}

}  // namespace

std::optional<std::vector<std::string>> plain_words(std::string_view line) {
    std::vector<std::string> words;
    while (!line.empty()) {
        if (is_one_of(line.front(), " \t")) {
            line.remove_prefix(1);
        } else if (!take_word(line, words.emplace_back())) {
            return std::nullopt;
        }
    }
    if (words.empty() || only_a_shell_knows(words.front())) return std::nullopt;
    return words;
}

std::vector<std::string> words_for(std::string_view line) {
    if (auto words = plain_words(line)) return std::move(*words);
    return {"/bin/sh", "-c", "--", std::string(line)};
}

std::string escape_in_single_quotes(std::string_view text) {
    return join(split(text, '\''), R"('\'')");
}

std::string quote(std::string_view text) {
    constexpr std::string_view harmless =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:@%";
    if (!text.empty() && text.find_first_not_of(harmless) == std::string_view::npos) return std::string(text);
    return "'" + escape_in_single_quotes(text) + "'";
}

std::string quote_in_one_line(std::string_view text) {
    std::string word;
    for (std::size_t end = 0; (end = text.find_first_of("\n\r\t")) != std::string_view::npos;
         text.remove_prefix(end + 1)) {
        if (end > 0) word += quote(text.substr(0, end));
        word += std::string("$'\\") + std::string_view("nrt").at(std::string_view("\n\r\t").find(text[end])) +
                "'";
    }
    return text.empty() && !word.empty() ? word : word + quote(text);
}

std::string command_line(const std::vector<std::string>& words) {
    return join(transformed(words, quote), " ");
}

}  // namespace regress::shell
