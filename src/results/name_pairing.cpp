#include "results/name_pairing.hpp"

#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"

namespace regress::inline results {
namespace {

std::size_t length_of_match(const Regex& pattern, const std::string& name) {
    const Regex::Groups found = pattern.find(name);
    return found.empty() ? 0 : found[0].size();
}

// A name that both patterns match, as with "sort" and "stable_sort", goes to the longer match.
std::vector<const Identity*> taken_by(const Regex& own, const Regex& other, const SuiteResults& suite) {
    std::vector<const Identity*> taken;
    for (const Reported& benchmark : suite.benchmarks()) {
        const std::string& name = benchmark.identity.name;
        if (length_of_match(own, name) > length_of_match(other, name)) taken.push_back(&benchmark.identity);
    }
    if (!taken.empty()) return taken;
    const std::vector<std::string> names =
        transformed(suite.benchmarks(), [](const Reported& benchmark) { return benchmark.identity.name; });
    throw OptionError(Place::of_option("pair"), "'{}' matches no benchmark that '{}' leaves; {}", own.text(),
                      other.text(), suggest(own.text(), names));
}

Identity with_label(Identity identity, const Regex& pattern, const std::string& label) {
    const auto replace_in = [&](std::string& text) {
        if (const Regex::Groups found = pattern.find(text); !found.empty())
            text.replace(start_of(found[0], text), found[0].size(), label);
    };
    replace_in(identity.name);
    for (auto& [name, value] : identity.params) replace_in(value);
    return identity;
}

}  // namespace

NamePairing::NamePairing(const std::array<Regex, 2>& patterns, const SuiteResults& a, const SuiteResults& b) {
    const std::array taken{taken_by(patterns[0], patterns[1], a), taken_by(patterns[1], patterns[0], b)};
    const bool are_single = taken[0].size() == 1 && taken[1].size() == 1;
    const std::string label = fmt::format("[{} vs {}]", patterns[0].text(), patterns[1].text());
    for (std::size_t side = 0; side < taken.size(); ++side) {
        for (const Identity* identity : taken.at(side)) {
            shared_.at(side)[identity->key_without_scope()] =
                are_single ? Identity{.name = taken[0].front()->name + " vs " + taken[1].front()->name,
                                      .device = taken[1].front()->device}
                           : with_label(*identity, patterns.at(side), label);
        }
    }
}

void NamePairing::apply(std::size_t side, SuiteResults& suite) const {
    const std::map<std::string, Identity>& names = shared_.at(side);
    std::erase_if(suite.benchmarks(),
                  [&](const Reported& each) { return !names.contains(each.identity.key_without_scope()); });
    for (Reported& benchmark : suite.benchmarks()) {
        Identity shared = names.at(benchmark.identity.key_without_scope());
        shared.scope = benchmark.identity.scope;
        benchmark.identity = std::move(shared);
        benchmark.traits.clear();
    }
}

}  // namespace regress::inline results
