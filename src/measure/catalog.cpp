#include "measure/catalog.hpp"

#include <algorithm>

#include "measure/worker_protocol.hpp"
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

void add_line(const std::vector<std::string>& fields, Catalog& catalog) {
    const std::string& kind = fields.front();
    const auto is_true = [&](std::size_t field) { return fields.at(field) == "true"; };
    if (kind == "back-end") catalog.back_ends.push_back(fields.at(1));
    if (kind == "module") catalog.modules[fields.at(1)] = join({fields.begin() + 2, fields.end()}, "\t");
    if (kind == "family")
        catalog.families.push_back({fields.at(1), fields.at(2), static_cast<Reach>(std::stoi(fields.at(3)))});
    if (catalog.families.empty()) return;
    FamilyInfo& family = catalog.families.back();
    if (kind == "variant") family.variants.push_back({fields.at(1), fields.at(2)});
    if (kind == "case")
        family.cases.push_back({fields.at(1), is_true(2), std::stoul(fields.at(3)), is_true(4), is_true(5)});
    if (kind == "counter")
        family.counters.push_back(
            {fields.at(1), fields.at(2), better_named(fields.at(3)).value_or(Better::lower)});
    if (kind == "switch") family.switches.push_back({fields.at(1), {fields.begin() + 2, fields.end()}});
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
        selection.family->require_switch(key, choice.switches[key], place);
    }
    return {selection.family, {choice}, false};
}

std::string FamilyInfo::full_name(const Choice& choice) const {
    std::string text = name + "/" + variants.at(choice.variant).name;
    for (const auto& [key, value] : choice.switches) text += fmt::format("+{}={}", key, value);
    return text;
}

void FamilyInfo::require_switch(const std::string& key, const std::string& value, const Place& place) const {
    const auto found = std::ranges::find(switches, key, &Switch::name);
    if (found == switches.end())
        throw OptionError(place, "{} has no switch '{}'; {}", name, key,
                          suggest(key, names_of(switches), "regress list shows who has any"));
    if (!contains(found->values, value))
        throw OptionError(place, "the switch {} cannot be '{}'; {}", key, value,
                          suggest(value, found->values));
}

std::string write_catalog(const Catalog& catalog) {
    std::string text;
    const auto line = [&](const auto&... fields) {
        text += join({fmt::format("{}", fields)...}, "\t") + "\n";
    };
    for (const std::string& name : catalog.back_ends) line("back-end", name);
    for (const auto& [name, file] : catalog.modules) line("module", name, file);
    for (const FamilyInfo& family : catalog.families) {
        line("family", family.name, family.summary, static_cast<int>(family.reach));
        for (const Variant& each : family.variants) line("variant", each.name, each.summary);
        for (const Case& each : family.cases)
            line("case", each.name, each.is_short, each.images, each.has_background, each.uses_device);
        for (const Metric& each : family.counters)
            line("counter", each.name, each.unit, name_of(each.better));
        for (const Switch& each : family.switches) line("switch", each.name, join(each.values, "\t"));
    }
    return text;
}

const Catalog& own_catalog() {
    static const Catalog catalog = [] {
        std::string output;
        process::launch_or_fail({{process::own_program, std::string(worker_word), std::string(catalog_word)},
                                 fs::current_path(),
                                 process::inherited_environment()},
                                {.errors_apart = true, .on_output = process::collect_into(output)},
                                "listing the variants");
        Catalog read;
        for (const std::string& line : split(output, '\n')) add_line(split(line, '\t'), read);
        return read;
    }();
    return catalog;
}

}  // namespace regress::measure
