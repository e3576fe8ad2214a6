#include "report/text_parts.hpp"

#include <fmt/core.h>

#include <map>

#include "report/sentence.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace regress {
namespace {

std::string paint(const std::string& text, std::optional<Verdict> verdict, Colour colour) {
    static const std::map<Verdict, const char*> codes{{Verdict::regressed, "1;31"},
                                                      {Verdict::failed, "1;31"},
                                                      {Verdict::inconclusive, "33"},
                                                      {Verdict::improved, "32"}};
    if (colour == Colour::off || !verdict || !codes.contains(*verdict)) return text;
    return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(*verdict), text);
}

}  // namespace

std::string line(std::string_view text) {
    return printable(text) + "\n";
}

std::string paragraphs(std::vector<std::string> parts) {
    std::erase(parts, "");
    return join(parts, "\n");
}

std::string row_text(const Row& row, Colour colour) {
    const Sentence sentence = sentence_for(row);
    const std::string verdict =
        sentence.verdict.empty() ? "" : " " + paint(sentence.verdict, row.verdict, colour);
    return printable(sentence.subject) + verdict + line(sentence.rest);
}

}  // namespace regress
