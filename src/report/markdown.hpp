// Any text as Markdown that shows just that text: no markup, link, mention or issue number.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regress::report::markdown {

// Both are one line, and may stand in a table's cell.
std::string code(std::string_view text);
std::string prose(std::string_view text);

std::string fenced(std::string_view text, std::string_view language = "");

// These take Markdown, and give nothing for no items.
std::string list(const std::vector<std::string>& items);
std::string table(const std::vector<std::string>& titles, const std::vector<std::vector<std::string>>& rows);
std::string folded(std::string_view summary, std::string_view content);

}  // namespace regress::report::markdown
