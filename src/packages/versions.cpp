#include "packages/versions.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::packages {
namespace {

enum class Rank : std::uint8_t { nightly, alpha, beta, other_word, candidate, end, after, number };

// A number's digits are compared as text of equal length, since a date and time can overflow.
using Part = std::tuple<Rank, std::size_t, std::string>;

Part part_for(std::string text, bool is_last) {
    static const std::map<std::string, Rank> words{
        {"dev", Rank::nightly}, {"a", Rank::alpha},     {"alpha", Rank::alpha},  {"b", Rank::beta},
        {"beta", Rank::beta},   {"c", Rank::candidate}, {"rc", Rank::candidate}, {"post", Rank::after}};
    if (std::isdigit(static_cast<unsigned char>(text.front())) != 0) {
        text.erase(0, text.find_first_not_of('0'));
        return {Rank::number, text.size(), text};
    }
    // As in OpenSSL's 1.1.1w and the time zones' 2024a.
    if (is_last && text.size() == 1) return {Rank::after, 0, text};
    const auto known = words.find(text);
    return known != words.end() ? Part{known->second, 0, ""} : Part{Rank::other_word, 0, text};
}

std::vector<Part> parts_in(const std::string& version) {
    static const Regex whole(R"(\Av?(?:(\d+)!)?([\d.]*\d)?(-?)([^+]*))");
    static const Regex token(R"(\d+|[a-z]+)");
    std::string text = version;
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const Regex::Groups found = whole.find(text);
    std::vector<Part> parts{part_for("0" + std::string(found[1]), false)};
    for (const std::string& number : split(found[2], '.')) parts.push_back(part_for("0" + number, false));
    while (parts.size() > 1 && std::get<1>(parts.back()) == 0) parts.pop_back();
    const std::vector<Regex::Groups> rest = token.find_all(found[4]);
    const bool has_dash = !found[3].empty();
    for (const Regex::Groups& each : rest) {
        const Part part = part_for(std::string(each[0]), !has_dash && rest.size() == 1);
        if (&each == rest.data() && has_dash && std::get<0>(part) == Rank::number)
            parts.emplace_back(Rank::nightly, 0, "");
        parts.push_back(part);
    }
    parts.emplace_back(Rank::end, 0, "");
    return parts;
}

std::string local_part_of(const std::string& version) {
    return version.substr(std::min(version.find('+'), version.size()));
}

}  // namespace

std::weak_ordering compare_versions(const std::string& a, const std::string& b) {
    return parts_in(a) <=> parts_in(b);
}

bool is_prerelease(const std::string& version) {
    return std::ranges::any_of(parts_in(version),
                               [](const Part& part) { return std::get<0>(part) < Rank::end; });
}

std::vector<std::string> versions_between(std::vector<std::string> all, const std::string& from,
                                          const std::string& to) {
    static const Regex commit(R"(\+.*[0-9a-f]{7})");
    const std::weak_ordering forward = compare_versions(from, to);
    const auto comes_before = [&](const std::string& a, const std::string& b) {
        return std::is_neq(forward) && compare_versions(a, b) == forward;
    };
    const bool takes_prereleases = is_prerelease(from) || is_prerelease(to);
    std::erase_if(all, [&](const std::string& each) {
        const std::string local = local_part_of(each);
        const bool is_of_their_kind = local == local_part_of(from) || local == local_part_of(to) ||
                                      (commit.is_in(each) && commit.is_in(from + " " + to));
        return !comes_before(from, each) || !comes_before(each, to) || !is_of_their_kind ||
               (is_prerelease(each) && !takes_prereleases);
    });
    std::ranges::stable_sort(all, comes_before);
    const auto are_equal = [](const std::string& a, const std::string& b) {
        return std::is_eq(compare_versions(a, b));
    };
    all.erase(std::ranges::unique(all, are_equal).begin(), all.end());
    return all;
}

}  // namespace regress::packages
