#include "shell/placeholders.hpp"

#include <cctype>
#include <cstdint>
#include <vector>

#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::shell {
namespace {

// Follows a shell's quoting through a command line, one character at a time.
class Quoting {
public:
    void read(char letter) {
        follows_variable_ = is_in_variable_;
        const bool is_of_a_name = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
        const bool expands =
            !escaped_ && open_.back() != Context::single_quotes && open_.back() != Context::comment;
        is_in_variable_ = expands && (letter == '$' || (is_in_variable_ && is_of_a_name));
        if (escaped_) {
            escaped_ = false;
            previous_ = '\\';
            return;
        }
        const Context context = open_.back();
        if (context == Context::single_quotes || context == Context::comment) {
            if (letter == (context == Context::comment ? '\n' : '\'')) open_.pop_back();
        } else {
            read_where_special(letter, context);
        }
        previous_ = letter;
    }

    [[nodiscard]] bool escapes_next() const { return escaped_; }

    // The value as it must be written at this point.
    [[nodiscard]] std::string protect(const std::vector<std::string>& words) const {
        const std::string value = join(words, " ");
        std::string text;
        switch (open_.back()) {
            case Context::comment: break;
            case Context::single_quotes: text = escape_in_single_quotes(value); break;
            case Context::double_quotes: text = escape(value, "\\\"$`"); break;
            default: text = command_line(words);
        }
        // After $NAME, the value would become part of the name.
        if (follows_variable_) text.insert(0, "\"\"");
        // Backticks strip one level of backslashes before the command inside them is read.
        return contains(open_, Context::backticks) ? escape(text, "\\$`") : text;
    }

private:
    enum class Context : std::uint8_t { top, parentheses, backticks, single_quotes, double_quotes, comment };

    void read_where_special(char letter, Context context) {
        const bool bare = context != Context::double_quotes;
        if (letter == '\\') {
            escaped_ = true;
        } else if (letter == '"' || letter == '`') {
            toggle(letter == '"' ? Context::double_quotes : Context::backticks);
        } else if (letter == '(' && (bare || previous_ == '$')) {
            open_.push_back(Context::parentheses);
        } else if (letter == ')' && context == Context::parentheses) {
            open_.pop_back();
        } else if (letter == '\'' && bare) {
            open_.push_back(Context::single_quotes);
        } else if (letter == '#' && bare &&
                   std::string_view(" \t\n;").find(previous_) != std::string_view::npos) {
            open_.push_back(Context::comment);
        }
    }

    void toggle(Context context) {
        if (open_.back() == context) {
            open_.pop_back();
        } else {
            open_.push_back(context);
        }
    }

    std::vector<Context> open_{Context::top};
    char previous_ = ' ';
    bool escaped_ = false;
    bool is_in_variable_ = false;
    bool follows_variable_ = false;  // the letter last read does
};

// The placeholder that starts at this position, if one does.
const Placeholders::value_type* placeholder_at(std::string_view text, std::size_t at,
                                               const Placeholders& values) {
    if (text[at] != '{' || (at > 0 && text[at - 1] == '$')) return nullptr;
    const std::size_t end = text.find('}', at);
    if (end == std::string_view::npos) return nullptr;
    const auto found = values.find(std::string(text.substr(at + 1, end - at - 1)));
    return found != values.end() ? &*found : nullptr;
}

}  // namespace

std::string fill_command(std::string_view line, const Placeholders& values) {
    std::string filled;
    Quoting quoting;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const auto* placeholder = quoting.escapes_next() ? nullptr : placeholder_at(line, at, values);
        quoting.read(line[at]);
        if (placeholder == nullptr) {
            filled += line[at];
        } else {
            filled += quoting.protect(placeholder->second);
            at += placeholder->first.size() + 1;
        }
    }
    return filled;
}

std::string fill_text(std::string_view text, const Placeholders& values) {
    std::string filled;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (const auto* placeholder = placeholder_at(text, at, values)) {
            filled += join(placeholder->second, " ");
            at += placeholder->first.size() + 1;
        } else {
            filled += text[at];
        }
    }
    return filled;
}

bool mentions(std::string_view text, const std::string& name) {
    return fill_text(text, {{name, {}}}) != text;
}

}  // namespace regress::shell
