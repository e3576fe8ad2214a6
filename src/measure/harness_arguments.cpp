#include "measure/harness_arguments.hpp"

#include <algorithm>

#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::measure {
namespace {

// Linux allows one argument 128 KiB, and a harness's regular expressions may give up sooner.
constexpr std::size_t longest_filter = 30'000;

// Go matches each part between slashes on its own, and adds the number of threads to the last.
std::string go_pattern(const std::string& name) {
    static const Regex threads(R"(-\d+\z)");
    const Regex::Groups suffix = threads.find(name);
    std::vector<std::string> parts =
        split(name.substr(0, suffix.empty() ? name.size() : start_of(suffix[0], name)), '/');
    for (std::string& part : parts)
        part = "^" + escape_in_pattern(part) + (&part == &parts.back() ? "(-[0-9]+)?$" : "$");
    return join(parts, "/");
}

// What pytest's -k takes as one word. Without its parameters, a name selects them all.
std::string pytest_keyword(const std::string& name) {
    static const Regex word(R"(\A[\w:+.\[\]/-]+\z)");
    return word.is_in(name) ? name : name.substr(0, name.find('['));
}

template <typename Write>
std::string joined(const std::set<std::string>& selectors, std::string_view separator, Write write) {
    std::vector<std::string> parts = transformed(selectors, write);
    const std::string text = join(parts, separator);
    return text.size() <= longest_filter ? text : "";
}

}  // namespace

std::string filter_pattern(const std::string& harness, const std::set<std::string>& selectors) {
    const auto whole_name = [](const std::string& name) { return "^" + escape_in_pattern(name) + "$"; };
    const std::string pattern =
        harness == "go" ? joined(selectors, "|", go_pattern) : joined(selectors, "|", whole_name);
    return pattern.empty() ? ".*" : pattern;
}

std::vector<std::string> filter_arguments(const std::string& harness,
                                          const std::set<std::string>& selectors) {
    const std::string pattern = filter_pattern(harness, selectors);
    if (pattern == ".*") return {};
    if (harness == "gbench") return {"--benchmark_filter=" + pattern};
    if (harness == "go") return {"-test.bench=" + pattern};
    if (harness == "pytest") return {"-k", joined(selectors, " or ", pytest_keyword)};
    if (harness != "catch2") return {};
    return {joined(selectors, ",", [](const std::string& name) { return escape(name, R"(\,[]"~*)"); })};
}

// pytest-benchmark prints only a table, which lacks the samples.
std::string with_result_file(std::string line, const std::vector<std::string>& words) {
    const auto is_pytest = [](const std::string& word) {
        return word.ends_with("pytest") || word.ends_with("pytest-3");
    };
    if (std::ranges::any_of(words, is_pytest) && line.find("--benchmark-json") == std::string::npos)
        line += " --benchmark-json={output}";
    return line;
}

}  // namespace regress::measure
