#include "report/markdown.hpp"

#include <fmt/core.h>

#include <cctype>

#include "util/printable.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::report::markdown {

std::string code(std::string_view text) {
    const std::string safe = printable(text);
    if (trim(safe).empty()) return "";
    if (safe.find_first_of("`|<>&\\") == std::string::npos && safe.find("](") == std::string::npos &&
        safe.front() != ' ')
        return "`" + safe + "`";
    // Renderers disagree on those in a code span, but not on numbered characters.
    std::string html = "<code>";
    for (const char letter : safe) {
        const bool is_harmless =
            std::ispunct(static_cast<unsigned char>(letter)) == 0 || letter == ',' || letter == '/';
        html += is_harmless ? std::string(1, letter) : fmt::format("&#{};", static_cast<int>(letter));
    }
    return html + "</code>";
}

std::string prose(std::string_view text) {
    static const Regex special(R"([\\`*_\[\]<>&|~#@$!{}^]|://|:[a-z_]\w*:|(?i:www\.|\bgh-\d)|\A--|\A/)");
    static const Regex opens_a_block(R"(\A(?:[-+=]+|\d+[.)])\z)");
    std::vector<std::string> words = split(trim(text), ' ');
    for (std::string& word : words) {
        const bool is_first = &word == &words.front();
        word = special.is_in(word) || (is_first && opens_a_block.is_in(word)) || printable(word) != word
                   ? code(word)
                   : word;
    }
    return join(words, " ");
}

std::string fenced(std::string_view text, std::string_view language) {
    if (text.empty()) return "";
    std::string fence = "```";
    while (text.find(fence) != std::string_view::npos) fence += '`';
    return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, printable_lines(text),
                       text.ends_with('\n') ? "" : "\n");
}

std::string list(const std::vector<std::string>& items) {
    std::string text;
    for (const std::string& item : items) text += "- " + item + "\n";
    return text;
}

std::string table(const std::vector<std::string>& titles, const std::vector<std::vector<std::string>>& rows) {
    if (rows.empty()) return "";
    const auto line = [](const std::vector<std::string>& cells) {
        return "| " + join(cells, " | ") + " |\n";
    };
    std::string text = line(titles) + line(std::vector<std::string>(titles.size(), "---"));
    for (const std::vector<std::string>& row : rows) text += line(row);
    return text;
}

std::string folded(std::string_view summary, std::string_view content) {
    return content.empty()
               ? ""
               : fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n", summary, content);
}

}  // namespace regress::report::markdown
