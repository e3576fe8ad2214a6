#include "git/names.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::git {
namespace {

using namespace std::string_view_literals;

bool is_of_a_word(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// The length of the comment, or of the quoted text, with which `rest` starts. In a script, comments start
// with #, and a string often holds names, as in "$name", so it stays.
std::size_t length_to_skip(std::string_view rest, bool is_script) {
    const auto up_to = [&](std::string_view end) { return std::min(rest.find(end, 1), rest.size()); };
    if (is_script) return rest.starts_with('#') ? up_to("\n") : 0;
    if (rest.starts_with("//")) return up_to("\n");
    if (rest.starts_with("/*")) return std::min(up_to("*/") + 2, rest.size());
    if (!rest.starts_with('"') && !rest.starts_with('\'')) return 0;
    static const Regex quoted(R"("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)')");
    const Regex::Groups found = quoted.match_start(rest);
    return found.empty() ? 0 : found[0].size();
}

std::vector<Token> cut_into_tokens(std::string_view text, bool is_script) {
    std::vector<Token> tokens;
    bool starts_line = true;
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view rest = text.substr(at);
        std::size_t length = length_to_skip(rest, is_script);
        const bool is_comment = length > 0 && (rest.starts_with('#') || rest.starts_with('/'));
        if (length == 0)
            length = std::max<std::size_t>(std::ranges::find_if_not(rest, is_of_a_word) - rest.begin(), 1);
        if (!is_comment && std::isspace(static_cast<unsigned char>(rest.front())) == 0)
            tokens.push_back({rest.substr(0, length), at, std::exchange(starts_line, false)});
        starts_line = starts_line || rest.starts_with('\n');
        at += length;
    }
    return tokens;
}

// As in `int *name`, `def name`, `name: Type`, `} name;`, `(*name)(int)`, and a script's `name = 1`.
bool seems_declared(const std::vector<Token>& tokens, std::size_t at, bool is_script) {
    static constexpr std::array before_a_use{"return"sv, "else"sv,  "new"sv,   "case"sv, "in"sv,   "of"sv,
                                             "await"sv,  "yield"sv, "throw"sv, "and"sv,  "or"sv,   "not"sv,
                                             "if"sv,     "elif"sv,  "while"sv, "is"sv,   "goto"sv, "raise"sv,
                                             "match"sv,  "impl"sv,  "assert"sv};
    const auto text = [&](std::size_t place) { return place < tokens.size() ? tokens[place].text : ""; };
    if (tokens[at].starts_line) {
        const bool is_set = (is_script && text(at + 1) == "=" && text(at + 2) != "=") ||
                            (text(at + 1) == ":" && text(at + 2) != ":");
        return is_set || (text(at + 1) == "(" && text(at + 2) == ")" && text(at + 3) == "{");
    }
    if (text(at - 1) == "}") return text(at + 1) == ";";
    if (text(at - 1) == "*" && text(at - 2) == "(") return text(at + 1) == ")" && text(at + 2) == "(";
    std::size_t type = at - 1;
    while (!tokens[type].starts_line && (text(type) == "*" || text(type) == "&" || text(type) == ">")) --type;
    // `a * b` is a product, and `a->b` a use.
    const bool stands_apart = type + 1 < at &&
                              tokens[type].byte + text(type).size() < tokens[type + 1].byte &&
                              tokens[at - 1].byte + 1 < tokens[at].byte;
    return tokens[type].is_name() && !stands_apart && !contains(before_a_use, text(type));
}

// The later names of `int a, b;` and of `import a, b`.
bool goes_on_declaring(const std::vector<Token>& tokens, std::size_t at, std::string_view first_of_line) {
    if (contains(std::array{"use"sv, "import"sv, "from"sv, "using"sv}, first_of_line))
        return at + 1 == tokens.size() || (tokens[at + 1].text != ":" && tokens[at + 1].text != ".");
    return at >= 2 && at + 1 < tokens.size() && tokens[at - 1].text == "," && tokens[at - 2].is_declared &&
           (tokens[at + 1].text == "," || tokens[at + 1].text == ";");
}

void count_arguments(std::vector<Token>& tokens) {
    std::vector<std::pair<std::size_t, std::size_t>> open;  // each bracket's place, and the commas in it
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const char sign = tokens[at].text.front();
        if (sign == '(' || sign == '[' || sign == '{') open.emplace_back(at, 0);
        if (open.empty()) continue;
        const auto [start, commas] = open.back();
        if (sign == ',') ++open.back().second;
        if (sign == ')' && start > 0 && tokens[start - 1].is_name())
            tokens[start - 1].arity = 1 + commas + (at == start + 1 || tokens[at - 1].text == "," ? 0 : 1);
        if (sign == ')' || sign == ']' || sign == '}') open.pop_back();
    }
}

// A block ends at the first line that is indented less. That of a parameter starts below its line.
void find_scopes(std::vector<Token>& tokens, std::string_view text) {
    std::vector<std::pair<std::size_t, Token*>> open;  // by their depths
    std::size_t depth = 0;
    int brackets = 0;
    for (Token& token : tokens) {
        if (token.starts_line) {
            depth = token.byte - (text.substr(0, token.byte).rfind('\n') + 1);
            brackets = 0;
        }
        const bool may_end = token.starts_line && token.text != "#" && token.text != "{";
        for (; may_end && !open.empty() && open.back().first > depth; open.pop_back())
            open.back().second->end_of_scope = token.byte;
        brackets += (token.text == "(" ? 1 : 0) - (token.text == ")" ? 1 : 0);
        if (!token.is_declared) continue;
        token.end_of_scope = text.size();
        open.emplace_back(depth + (brackets > 0 ? 1 : 0), &token);
    }
}

}  // namespace

bool Token::is_name() const {
    return is_of_a_word(text.front()) && std::isdigit(static_cast<unsigned char>(text.front())) == 0;
}

bool share_a_language(const fs::path& file, const fs::path& other) {
    static const Regex of_c(R"(\.(?:c|cc|cpp|cxx|cu|hip|h|hh|hpp|hxx|cuh|inc)\z)");
    return file.extension() == other.extension() || (of_c.is_in(file.native()) && of_c.is_in(other.native()));
}

std::vector<Token> tokens_of(std::string_view text, const std::string& file) {
    static const Regex script(
        R"((?:\.(?:py|pyx|sh|bash|rb|pl|[rR]|jl|exs?|awk|cmake|mk|toml|ya?ml|txt)|(?:\A|/)[^./]*)\z)");
    const bool is_script = script.is_in(file);
    std::vector<Token> tokens = cut_into_tokens(text, is_script);
    std::string_view first_of_line;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        Token& token = tokens[at];
        if (token.starts_line) first_of_line = token.text;
        token.is_declared =
            token.is_name() && (seems_declared(tokens, at, is_script) ||
                                (!token.starts_line && goes_on_declaring(tokens, at, first_of_line)));
    }
    count_arguments(tokens);
    find_scopes(tokens, text);
    return tokens;
}

}  // namespace regress::git
