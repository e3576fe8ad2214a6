#include "settings/combinations.hpp"

#include <algorithm>

#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

struct Conflict {
    // What happens if `one` meets another: in a lower layer, or else at all.
    enum Effect : std::uint8_t { displaces = 1, refuses = 2, both = 3 };

    Option one;
    std::vector<Option> others;
    Effect effect;
    std::string_view advice = "give one or the other";
};

const std::vector<Conflict>& conflicts() {
    using namespace option;
    using enum Conflict::Effect;
    constexpr std::string_view one_search = "search one kind of thing at a time";
    static const std::vector<Conflict> table{
        {run, {variant, program, kernels}, both},
        {kernels,
         {run, variant, program, extract, take, stop_after, option::read, unit, better, server, prepare,
          input, sliced, same_output, device, fail_on},
         both,
         "kernels are read, and not run"},
        {run, {set}, displaces},
        {program, {run, kernels, extract, take, stop_after, option::read, unit, server, sliced}, both},
        {variant, {run, kernels, extract, take, stop_after, option::read, unit, server, sliced}, both},

        {name, {variant, program}, refuses, "a variant has a name already"},
        {extract, {option::read}, both},
        {option::read, {extract, take, stop_after, unit}, both},
        {option::read, {same_output}, both, "a harness prints timings, and no answer"},
        {artifact, {checkouts}, both, "give --artifact if the build's files can be moved"},
        {checkouts, {artifact}, displaces},
        {checkouts, {over, switches}, refuses, "checkouts are for commits, whose files differ"},
        {sliced,
         {variant, program, prepare, server, fast, at_once, slurm},
         refuses,
         "slices are for timing plain commands on this machine's CPU"},
        {at_once, {server, prepare, fast}, refuses},
        {stop_after, {sliced}, refuses},
        {option::history, {no_history}, displaces},
        {config, {no_config}, refuses},
        {against, {option::baseline}, both},
        {option::baseline, {against, rev, a}, displaces},
        {rev, {option::baseline, a, b}, displaces},
        {good, {over, switches, option::packages}, both, one_search},
        {option::packages, {good, bad, first_parent, paths, over, switches, pin}, both, one_search},
        {option::packages, {checkouts}, both, "checkouts are for commits, whose files differ"},
        {option::packages, {option::baseline}, both, "a baseline does not keep its packages"},
        {patch, {option::baseline}, refuses, "a baseline is built as it was recorded"},
        {over, {good, bad, first_parent, paths, hunks, switches}, both, one_search},
        {switches, {good, bad, first_parent, paths, hunks, over}, both, one_search},
        {skip, {switches}, refuses, "leave the switch out instead"},
        {first_only, {thorough}, both},
        {thorough, {first_only}, displaces},
        {no_bisect, {option::bisect}, displaces}};
    return table;
}

struct Need {
    Option one;
    std::vector<Option> any_of;
    bool is_for_each;  // benchmark, even in a config; if not, a flag must only be of use to some

    [[nodiscard]] bool is_met_by(const auto& options) const {
        return std::ranges::any_of(any_of, [&](const Option& each) { return options.has(each); });
    }

    [[noreturn]] void reject() const {
        const auto flags = transformed(any_of, [](const Option& each) { return Place(each).name; });
        throw OptionError(one, " does nothing without {}; give that too, or leave it out",
                          join(flags, " or "));
    }
};

const std::vector<Need>& needs() {
    using namespace option;
    static const std::vector<Need> table{{unit, {extract}, true},
                                         {take, {extract}, true},
                                         {stop_after, {extract}, true},
                                         {set, {variant, program}, true},
                                         {artifact, {option::build, variant}, true},
                                         {build_input, {option::build, variant}, true},
                                         {checkouts, {option::build, variant}, true},
                                         {build_timeout, {option::build, variant, setup}, false},
                                         {setup, {setup_input}, true},
                                         {setup_input, {setup}, true},
                                         {release, {option::packages}, true},
                                         {pin, {good}, false},
                                         {source, {good, option::packages}, false},
                                         {ready, {server}, false},
                                         {ready_timeout, {server}, false},
                                         {server_runs, {server}, false},
                                         {tag, {variant, program}, false},
                                         {fast, {run}, false},
                                         {require_devices, {device}, false},
                                         {timing_loop, {explain, hunks}, false},
                                         {stored, {option::baseline}, false}};
    return table;
}

bool assigns_to_names(const std::string& name) {
    return std::ranges::any_of(option::of_a_job, [&](const Option* each) {
        return each->name == name && (each->type == ValueType::variables || each->type == ValueType::matrix);
    });
}

// Whole families are benchmarks, and not sides.
std::vector<Option> options_of_a_side(const OptionSet& options) {
    std::vector<Option> all{option::run,    option::program, option::rev, option::build,   option::prepare,
                            option::server, option::kernels, option::via, option::packages};
    const auto is_one_variant = [](const std::string& name) { return name.find('/') != std::string::npos; };
    if (std::ranges::all_of(options.all(option::variant), is_one_variant)) all.push_back(option::variant);
    return all;
}

}  // namespace

void drop_assignments(const std::vector<std::string>& named, std::vector<std::string>& from) {
    std::erase_if(from, [&](const std::string& old) {
        return std::ranges::any_of(
            named, [&](const std::string& each) { return old.starts_with(split(each, '=').front() + "="); });
    });
}

void lay_over(const OptionSet& upper, OptionSet& lower) {
    for (const Conflict& conflict : conflicts()) {
        if (!upper.has(conflict.one) || conflict.effect == Conflict::refuses) continue;
        for (const Option& other : conflict.others) lower.erase(other);
    }
    drop_assignments(upper.all(option::env), lower[option::run_env]);
    for (const auto& [name, texts] : upper.values) {
        std::vector<std::string>& kept = lower.values[name];
        if (!assigns_to_names(name)) kept.clear();
        drop_assignments(texts, kept);
        append(kept, texts);
        lower.lines.of_options.erase(name);
        if (upper.lines.of_options.contains(name))
            lower.lines.of_options[name] = upper.lines.of_options.at(name);
    }
    std::erase_if(lower.values, [](const auto& each) { return each.second.empty(); });
}

void require_compatible(const OptionSet& options) {
    for (const auto& [one, others, effect, advice] : conflicts()) {
        for (const Option& other : others) {
            if (effect != Conflict::displaces && options.has(one) && options.has(other))
                throw OptionError(one, " and --{} do not mix; {}", other.name, advice);
        }
    }
    for (const Need& need : needs()) {
        if (need.is_for_each && options.has(need.one) && !need.is_met_by(options)) need.reject();
    }
}

void require_use_of(const OptionSet& typed, const std::vector<Definition>& benchmarks) {
    for (const Need& need : needs()) {
        const auto uses_it = [&](const Definition& each) { return need.is_met_by(each); };
        if (typed.has(need.one) && std::ranges::none_of(benchmarks, uses_it)) need.reject();
    }
}

std::optional<Option> rival_of(const Option& option, const OptionSet& options) {
    for (const Conflict& conflict : conflicts()) {
        for (const Option& other : conflict.others) {
            if (conflict.one == option && options.has(other)) return other;
        }
    }
    return std::nullopt;
}

std::vector<OptionSet> each_against_the_first(const OptionSet& options) {
    const std::vector<Option> varying = options_of_a_side(options);
    const Option most =
        std::ranges::max(varying, {}, [&](const Option& each) { return options.all(each).size(); });
    const std::size_t sides = options.all(most).size();
    if (sides <= 2) return {options};
    if (sides > most_sides)
        throw OptionError(most, "{} sides are too many; give at most {}", sides, most_sides);

    std::vector<OptionSet> pairs(sides - 1, options);
    for (const Option& each : varying) {
        const std::vector<std::string> values = options.all(each);
        if (values.size() <= 1) continue;
        if (values.size() != sides)
            throw OptionError(each,
                              " is given {} times, and --{} {} times; give it once, or once for each side",
                              values.size(), most.name, sides);
        for (std::size_t side = 1; side < sides; ++side)
            pairs[side - 1][each] = {values.front(), values[side]};
    }
    return pairs;
}

}  // namespace regress::settings
