// {name} stands for a value. ${name} and braces around anything else are left alone.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace regress::shell {

// Most have one value. A list gives a word for each where it stands bare, and is joined by spaces elsewhere.
using Placeholders = std::map<std::string, std::vector<std::string>>;

// For a shell command: each value is quoted for where it stands, so that it stays text.
std::string fill_command(std::string_view line, const Placeholders& values);

// For text that no shell will read.
std::string fill_text(std::string_view text, const Placeholders& values);

bool mentions(std::string_view text, const std::string& name);

}  // namespace regress::shell
