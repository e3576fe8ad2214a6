#include "measure/catalog.hpp"

#include <algorithm>

#include "measure/catalog_reader.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"
#include "util/strings.hpp"

namespace regress::measure {
namespace {

Selection select_by_name(const std::vector<FamilyInfo>& families, const std::string& name,
                         const Place& place) {
    std::vector<std::string> known;
    for (const FamilyInfo& family : families) {
        Selection whole{&family, {}, true};
        known.push_back(family.name);
        for (std::size_t variant = 0; variant < family.variants.size(); ++variant) {
            if (known.emplace_back(family.full_name({variant})) == name) return {&family, {{variant}}, false};
            whole.choices.push_back({variant});
        }
        if (family.name == name) return whole;
    }
    throw OptionError(place, "unknown variant '{}'; {} (regress list shows all)", name, suggest(name, known));
}

}  // namespace

Selection Catalog::select(const std::string& name, const Place& place) const {
    const std::vector<std::string> parts = split(name, '+');
    Selection selection = select_by_name(families, parts.front(), place);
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

std::vector<std::string> Catalog::expanded(const std::vector<std::string>& names) const {
    return contains(names, all_families) ? names_of(families) : names;
}

std::string Catalog::module_of(const std::string& back_end) const {
    const auto found = std::ranges::find(back_ends, back_end, &variants::BackEndInfo::name);
    return found != back_ends.end() ? found->module : "";
}

void require_switch(const FamilyInfo& family, const std::string& key, const std::string& value,
                    const Place& place) {
    const auto found = std::ranges::find(family.switches, key, &Switch::name);
    if (found == family.switches.end())
        throw OptionError(place, "{} has no switch '{}'; {}", family.name, key,
                          suggest(key, names_of(family.switches), "regress list shows who has any"));
    if (!contains(found->values, value))
        throw OptionError(place, "the switch {} cannot be '{}'; {}", key, value,
                          suggest(value, found->values));
}

const Catalog& own_catalog() {
    static const Catalog catalog =
        ask_for_catalog({{process::own_program}, fs::current_path(), process::inherited_environment()},
                        "listing the variants", process::own_slot());
    return catalog;
}

}  // namespace regress::measure
