#include "variants/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "family_headers.hpp"
#include "util/errors.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress {

const std::vector<Family>& families() {
    static const std::vector<Family> table{
        capture::family(),   //
        cat::family(),       //
        dispatch::family(),  //
        tile::family(),      //
        step::family(),      //
    };
    return table;
}

namespace {

Selection select_by_name(const std::string& name, std::string_view place) {
    std::vector<std::string> known;
    for (const Family& family : families()) {
        Selection whole{&family, {}, true};
        known.push_back(family.name);
        for (std::size_t variant = 0; variant < family.variants.size(); ++variant) {
            if (known.emplace_back(full_name(family, {variant})) == name)
                return {&family, {{variant}}, false};
            whole.choices.push_back({variant});
        }
        if (family.name == name) return whole;
    }
    throw UsageError(fmt::format("{}: unknown variant '{}'; {} (regress list shows all)", place, name,
                                 suggest(name, known)));
}

}  // namespace

Selection select_variants(const std::string& name, std::string_view place) {
    const std::vector<std::string> parts = split(name, '+');
    Selection selection = select_by_name(parts.front(), place);
    if (parts.size() == 1) return selection;
    Choice choice = selection.choices.front();
    for (std::size_t i = 1; i < parts.size(); ++i) {
        const std::size_t equals = parts[i].find('=');
        const std::string key = parts[i].substr(0, equals);
        choice.switches[key] = equals == std::string::npos ? "" : parts[i].substr(equals + 1);
        require_switch(*selection.family, key, choice.switches[key], place);
    }
    return {selection.family, {choice}, false};
}

std::string full_name(const Family& family, const Choice& choice) {
    std::string name = family.name + "/" + family.variants.at(choice.variant).name;
    for (const auto& [key, value] : choice.switches) name += fmt::format("+{}={}", key, value);
    return name;
}

void require_switch(const Family& family, const std::string& name, const std::string& value,
                    std::string_view place) {
    const auto found = std::ranges::find(family.switches, name, &Switch::name);
    if (found == family.switches.end()) {
        throw UsageError(
            fmt::format("{}: {} has no switch '{}'; {}", place, family.name, name,
                        suggest(name, names_of(family.switches), "regress list shows who has any")));
    }
    if (std::ranges::count(found->values, value) == 0) {
        throw UsageError(fmt::format("{}: the switch {} cannot be '{}'; {}", place, name, value,
                                     suggest(value, found->values)));
    }
}

}  // namespace regress
