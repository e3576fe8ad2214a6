#include "results/namesakes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>

#include "results/shared_key.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::inline results {
namespace {

// Go ends every name with the number of threads, unless that is one.
std::string thread_suffix(const SuiteResults& suite) {
    std::set<std::string> suffixes;
    for (const Reported& benchmark : suite.benchmarks()) {
        const std::string& name = benchmark.identity.name;
        const std::size_t dash = name.find_last_not_of("0123456789");
        if (!benchmark.columns.empty())
            suffixes.insert(dash < name.size() - 1 && name[dash] == '-' ? name.substr(dash) : "");
    }
    return suffixes.size() == 1 && suite.benchmarks().front().identity.name.starts_with("Benchmark")
               ? *suffixes.begin()
               : "";
}

// What does not count in the names of one side.
struct Leniency {
    std::string suffix;
    bool spelling = false;                        // of parameters
    std::optional<std::set<std::string>> titles;  // the only parameters that count

    [[nodiscard]] std::string key_of(const Reported& benchmark) const {
        Identity identity = benchmark.identity;
        if (titles) identity.params = params_under(*titles, benchmark);
        if (identity.name.ends_with(suffix)) identity.name.resize(identity.name.size() - suffix.size());
        for (auto& [name, value] : identity.params) value = spelling ? plain_spelling(value) : value;
        return identity.key_without_scope();
    }
};

std::vector<Namesakes> group_by_name(const SuiteResults& a, const SuiteResults& b, const Leniency& of_a,
                                     const Leniency& of_b) {
    std::vector<Namesakes> groups;
    std::unordered_map<std::string, std::size_t> places;
    const auto add = [&](const SuiteResults& suite, const Leniency& leniency, auto side) {
        for (const Reported& benchmark : suite.benchmarks()) {
            const auto [place, is_new] = places.try_emplace(leniency.key_of(benchmark), groups.size());
            if (is_new) groups.emplace_back();
            (groups[place->second].*side).push_back(&benchmark);
        }
    };
    add(a, of_a, &Namesakes::a);
    add(b, of_b, &Namesakes::b);
    return groups;
}

// False if it joins benchmarks of one side, such as those of the versions 3.1 and 3.10.
bool keeps_parameters_apart(const Namesakes& group) {
    const auto are_alike = [](const std::vector<const Reported*>& side) {
        return std::ranges::all_of(side, [&](const Reported* each) {
            return each->identity.params == side.front()->identity.params;
        });
    };
    return are_alike(group.a) && are_alike(group.b);
}

// Without the words that all of them have, such as the commit in each of a report's headings.
std::vector<std::string> distinctive_parts(const std::vector<std::string>& scopes) {
    static const Regex word(R"([^\s,;()\[\]]+)");
    std::vector<std::vector<std::string>> words;
    std::map<std::string, std::size_t> counts;
    for (const std::string& scope : scopes) {
        const auto& own = words.emplace_back(transformed(
            word.find_all(scope), [](const Regex::Groups& found) { return std::string(found[0]); }));
        for (const std::string& each : std::set(own.begin(), own.end())) ++counts[each];
    }
    return transformed(words, [&](std::vector<std::string> own) {
        std::erase_if(own, [&](const std::string& each) { return counts[each] == scopes.size(); });
        return join(own, " ");
    });
}

}  // namespace

std::vector<Partners> pairs_in(const Namesakes& group) {
    if (group.a.size() < 2 && group.b.size() < 2)
        return {{group.a.empty() ? nullptr : group.a.front(), group.b.empty() ? nullptr : group.b.front()}};
    const auto scope_of = [](const Reported* each) { return each->identity.scope; };
    std::vector<std::string> of_a = transformed(group.a, scope_of);
    std::vector<std::string> of_b = transformed(group.b, scope_of);
    const std::set<std::string> as_written(of_a.begin(), of_a.end());
    if (std::ranges::none_of(of_b, [&](const std::string& scope) { return as_written.contains(scope); })) {
        const std::vector<std::string> short_a = distinctive_parts(of_a);
        const std::vector<std::string> short_b = distinctive_parts(of_b);
        const auto are_distinct = [](const std::vector<std::string>& scopes) {
            return scopes.size() > 1 && std::set(scopes.begin(), scopes.end()).size() == scopes.size();
        };
        if (are_distinct(short_a) && are_distinct(short_b)) std::tie(of_a, of_b) = std::tie(short_a, short_b);
    }
    std::map<std::string, const Reported*> unmatched;
    for (std::size_t at = 0; at < of_b.size(); ++at) unmatched[of_b[at]] = group.b[at];
    std::vector<Partners> pairs;
    for (std::size_t at = 0; at < of_a.size(); ++at) {
        const auto b = unmatched.extract(of_a[at]);
        pairs.emplace_back(group.a[at], b.empty() ? nullptr : b.mapped());
    }
    for (const auto& [scope, b] : unmatched) pairs.emplace_back(nullptr, b);
    return pairs;
}

std::string plain_spelling(const std::string& value) {
    if (const auto number = parse_written_number(value)) return fmt::format("{}", *number);
    if (value == "True" || value == "TRUE") return "true";
    return value == "False" || value == "FALSE" ? "false" : value;
}

// The fewer the groups, the more has matched.
std::vector<Namesakes> namesakes_in(const SuiteResults& a, const SuiteResults& b) {
    std::vector<Namesakes> best = group_by_name(a, b, {}, {});
    const auto is_matched = [](const Namesakes& group) { return !group.a.empty() && !group.b.empty(); };
    if (std::ranges::all_of(best, is_matched)) return best;
    // Only those that could match more, since every filtered run of a live suite comes here.
    std::vector<std::pair<Leniency, Leniency>> tries;
    const Leniency of_a{thread_suffix(a)};
    const Leniency of_b{thread_suffix(b)};
    if (!of_a.suffix.empty() || !of_b.suffix.empty()) tries = {{of_a, of_b}, {of_a, {}}, {{}, of_b}};
    const auto has_params = [](const Reported& benchmark) { return !benchmark.identity.params.empty(); };
    if (std::ranges::any_of(a.benchmarks(), has_params))
        tries.emplace_back(Leniency{.spelling = true}, Leniency{.spelling = true});
    if (a.trait_titles || b.trait_titles) {
        const std::set<std::string> titles = shared_key(a, b);
        for (const bool spelling : {false, true})
            tries.emplace_back(Leniency{"", spelling, titles}, Leniency{"", spelling, titles});
    }
    for (const auto& [one, other] : tries) {
        std::vector<Namesakes> groups = group_by_name(a, b, one, other);
        if (groups.size() < best.size() && std::ranges::all_of(groups, keeps_parameters_apart))
            best = std::move(groups);
    }
    return best;
}

}  // namespace regress::inline results
