#include "process/secrets.hpp"

#include <fmt/core.h>

#include "process/shell.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::process {

bool assigns_a_secret(const std::string& assignment) {
    if (assignment.find('=') == std::string::npos) return false;
    static const Regex secret(
        R"((?i)\A(?:\w*(?:secret|password|passwd)\w*|\w*(?:token|credentials?|(?:api|access|private|auth)_?key))=)");
    return secret.is_in(assignment);
}

std::string command_line_without_secrets(const std::vector<std::string>& words) {
    std::vector<std::string> written;
    for (const std::string& word : words) {
        const std::size_t start = word.starts_with("--") ? word.find('=') + 1 : 0;
        const std::string assignment = word.substr(start);
        written.push_back(assigns_a_secret(assignment)
                              ? fmt::format("{0}{1}=\"${1}\"", start > 0 ? quote(word.substr(0, start)) : "",
                                            split(assignment, '=').front())
                              : quote_in_one_line(word));
    }
    return join(written, " ");
}

}  // namespace regress::process
