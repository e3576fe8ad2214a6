#include "measure/catalog.hpp"

#include <algorithm>

#include "regress/variants/protocol.hpp"
#include "results/metrics.hpp"
#include "results/units.hpp"
#include "util/printable.hpp"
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

class CatalogLine {
public:
    explicit CatalogLine(const std::string& line) : fields_(split(line, '\t')) {}

    [[nodiscard]] bool is(std::string_view kind) const {
        return fields_.size() > 1 && fields_.front() == kind;
    }
    [[nodiscard]] std::vector<std::string> from(std::size_t field) const {
        return {fields_.begin() + static_cast<std::ptrdiff_t>(std::min(field, fields_.size())),
                fields_.end()};
    }
    [[nodiscard]] std::string text(std::size_t field) const {
        return field < fields_.size() ? fields_[field] : "";
    }

    [[nodiscard]] bool flag(std::size_t field, bool by_default) const {
        if (!contains(std::array{"", "true", "false"}, text(field)))
            reject(fmt::format("field {} is neither true nor false", field));
        return text(field).empty() ? by_default : text(field) == "true";
    }

    [[nodiscard]] std::size_t count(std::size_t field, double most) const {
        const std::optional<double> number = text(field).empty() ? 0 : parse_number(text(field));
        if (!number || *number < 0 || *number > most)
            reject(fmt::format("field {} is not a number from 0 to {}", field, most));
        return static_cast<std::size_t>(*number);
    }

    // A name goes into requests and rows, where these characters have a meaning.
    template <typename Named>
    [[nodiscard]] std::string new_name(const std::vector<Named>& earlier, std::string_view forbidden) const {
        std::string name = text(1);
        if (name.empty() || name == variants::request_separator || name == all_families ||
            name != printable(name) || name.find_first_of(forbidden) != std::string::npos)
            reject(fmt::format("that is no name; give printable text{}",
                               forbidden.empty() ? "" : fmt::format(" without any of '{}'", forbidden)));
        if (contains(earlier, name, &Named::name)) reject("that name was given before; give each its own");
        return name;
    }

    [[noreturn]] void reject(std::string_view problem) const {
        throw Failure(fmt::format("lists '{}', but {}", shorten(printable(join(fields_, " ")), 80), problem));
    }

private:
    std::vector<std::string> fields_;
};

void add_to_back_ends(const CatalogLine& line, std::vector<variants::BackEndInfo>& back_ends) {
    if (line.is("back-end") && line.text(1) != host_device)
        back_ends.push_back({line.new_name(back_ends, ": ")});
    if (!line.is("device") && !line.is("no-device") && !line.is("module") && !line.is("unfit-driver")) return;
    const auto back_end = std::ranges::find(back_ends, line.text(1), &variants::BackEndInfo::name);
    if (back_end == back_ends.end()) line.reject("no such back-end came before");
    if (line.is("unfit-driver")) {
        back_end->has_unfit_driver = true;
        return;
    }
    const std::string rest = join(line.from(2), "\t");
    if (line.is("device")) {
        back_end->models.push_back(rest.empty() ? "unknown" : rest);
    } else {
        (line.is("module") ? back_end->module : back_end->reason) = rest;
    }
}

void add_to_family(const CatalogLine& line, FamilyInfo& family) {
    constexpr double most_images = 1e15;
    if (line.is("variant")) family.variants.push_back({line.new_name(family.variants, "/+"), line.text(2)});
    if (line.is("case"))
        family.cases.push_back({line.new_name(family.cases, ""), line.flag(2, true),
                                line.count(3, most_images), line.flag(4, false), line.flag(5, true),
                                line.text(6)});
    if (line.is("counter")) {
        const std::string name = line.new_name(family.counters, " ");
        if (contains(metrics::built_in, name, &metrics::BuiltIn::name))
            line.reject("that is the name of a metric; choose another");
        family.counters.push_back({name, line.text(2), line.text(3) == "higher"});
    }
    if (line.is("switch")) {
        const std::vector<std::string> values = line.from(2);
        const auto is_unfit = [](const std::string& value) {
            return value.empty() || value.find('+') != std::string::npos;
        };
        if (!is_identifier(line.text(1)) || values.empty() || std::ranges::any_of(values, is_unfit))
            line.reject("a switch needs a name of letters, digits and underscores, and values without '+'");
        family.switches.push_back({line.new_name(family.switches, ""), values});
    }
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
        ask_for_catalog({{process::own_program}, fs::current_path(), inherited_environment()},
                        "listing the variants", process::own_slot());
    return catalog;
}

Catalog read_catalog(std::string_view output) {
    Catalog catalog{.back_ends = {{std::string(host_device)}}};
    bool has_version = false;
    for (const std::string& text : split(output, '\n')) {
        const CatalogLine line(text);
        if (line.is("protocol") && line.count(1, 1e9) != variants::protocol_version)
            line.reject(fmt::format("this regress knows only protocol {}; {}", variants::protocol_version,
                                    line.count(1, 1e9) > variants::protocol_version
                                        ? "upgrade it"
                                        : "build the program again with its header or module"));
        has_version = has_version || line.is("protocol");
        if (!has_version) continue;
        add_to_back_ends(line, catalog.back_ends);
        if (line.is("family"))
            catalog.families.push_back({line.new_name(catalog.families, "/+"), line.text(2),
                                        static_cast<Reach>(line.count(3, static_cast<int>(Reach::one_gpu)))});
        if (!catalog.families.empty()) add_to_family(line, catalog.families.back());
    }
    if (!has_version)
        throw Failure("lists no variants; end its main with suite.main(), or measure it with --run");
    if (catalog.families.empty()) throw Failure("lists no family; add one with suite.family()");
    for (const FamilyInfo& family : catalog.families) {
        if (family.variants.empty() || family.cases.empty())
            throw Failure(fmt::format("lists the family {} without a {}; add one", family.name,
                                      family.variants.empty() ? "variant" : "case"));
    }
    return catalog;
}

Catalog ask_for_catalog(process::Command program, const std::string& name, process::Slot& slot,
                        std::optional<double> timeout) {
    constexpr std::size_t most_bytes = 16U << 20U;
    // Beyond this, most of a sample's time would be the start of its process.
    constexpr double seconds_of_a_slow_start = 0.3;
    program.words.insert(program.words.end(),
                         {std::string(variants::worker_word), std::string(variants::catalog_word)});
    std::string output;
    const auto collect = [&](std::string_view bytes) {
        output += bytes.substr(0, most_bytes - output.size());
    };
    const process::Outcome outcome =
        slot.launch(program, {.timeout = timeout, .errors_apart = true, .on_output = collect});
    if (!outcome.problem.empty()) process::fail(fmt::format("{} {}", name, outcome.problem), outcome);
    try {
        Catalog catalog = read_catalog(output);
        catalog.is_slow_to_start = outcome.cpu > seconds_of_a_slow_start;
        return catalog;
    } catch (const Failure& failure) {
        throw Failure(fmt::format("{} {}", name, failure.what()));
    }
}

}  // namespace regress::measure
