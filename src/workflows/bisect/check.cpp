#include "workflows/bisect/check.hpp"

#include "build/build_tree.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::bisect {
namespace {

// Once, if it serves both sides.
void set_for_each_side(settings::Definition& options, const settings::Option& option, const std::string& a,
                       const std::string& b) {
    options.set(option, a == b ? std::vector{a} : std::vector{a, b});
}

std::vector<std::string> revision_flags(const plan::Side& a, const plan::Side& b) {
    settings::Definition options;
    std::vector<std::string> revisions;
    std::vector<std::string> pins;
    for (const plan::Side* side : {&a, &b}) {
        if (side->commit) revisions.push_back(short_id(side->commit->id));
        for (const auto& [path, commit] : side->pins)
            pins.push_back(fmt::format("{}={}", path, short_id(commit)));
    }
    options.set(option::rev, revisions);
    options.set(option::submodule, pins);
    return options.as_flags();
}

// False if no flags give these sides.
bool choose_packages(const plan::Side& a, const plan::Side& b, const std::vector<plan::Side>& ends,
                     const std::vector<std::string>& lists, settings::Definition& options) {
    if (a.packages == ends[0].packages && b.packages == ends[1].packages) {
        options.set(option::packages, lists);
        return true;
    }
    constexpr std::size_t most_releases = 24;
    const packages::PackageSet& base = ends[0].packages->solved();
    std::set<std::string> names;
    for (const plan::Side* side : {&a, &b}) {
        for (const std::string& name : packages::differing(base, side->packages->solved()))
            names.insert(name);
    }
    std::vector<std::string> releases;
    for (const std::string& name : names) {
        const packages::Package* before = a.packages->solved().find(name);
        const packages::Package* after = b.packages->solved().find(name);
        if (base.find(name) == nullptr || before == nullptr || after == nullptr)
            continue;  // the solver sees to those
        releases.push_back(fmt::format("{}={}", name, before->version));
        if (before->version != after->version) releases.push_back(fmt::format("{}={}", name, after->version));
    }
    options.set(option::packages, {lists.front()});
    options.set(option::release, releases);
    return releases.size() <= most_releases && std::ranges::any_of(names, [&](const std::string& name) {
               const PackageChange change =
                   packages::change_of(name, a.packages->solved(), b.packages->solved());
               return change.from != change.to && contains(releases, name + "=" + change.from) &&
                      contains(releases, name + "=" + change.to);
           });
}

void choose_row(const plan::Planned& planned, const Row& row, settings::Definition& options) {
    const auto assignment = [](const auto& param) { return param.first + "=" + escape(param.second, ","); };
    options.set(option::param, transformed(planned.id.params, assignment));
    if (options.has(option::device)) options.set(option::device, {planned.id.device});
    if (options.has(option::read)) options.set(option::filter, {settings::printed_filter(row.id)});
    if (planned.is_variant())
        options.set(option::filter, {fmt::format("/{}$", escape_in_pattern(planned.id.case_name))});
    if (const double own = row.threshold.value_or(settings::defaults::paired_threshold);
        own != settings::defaults::paired_threshold)
        options.set(option::threshold, {fmt::format("{:g}%", 100 * own)});
}

}  // namespace

std::vector<std::string> options_to_compare(const plan::Side& a, const plan::Side& b,
                                            const plan::Planned& planned, const Row& row,
                                            const settings::BenchmarkSpec& spec,
                                            const std::vector<plan::Side>& ends) {
    if (a.edits || b.edits || a.upstream || !a.lock_file.empty()) return {};
    // What a run does, and how a pair of them is taken.
    settings::Definition options = spec.definition.recipe();
    for (const settings::Option& each :
         std::array<settings::Option, 7>{option::via, option::layouts, option::sliced, option::at_once,
                                         option::no_isolation_check, option::timeout, option::build_timeout})
        options.set(each, spec.definition.all(each));

    choose_row(planned, row, options);
    if (a.packages && !choose_packages(a, b, ends, spec.definition.all(option::packages), options)) return {};

    // --env serves both sides, so a variable that differs between them goes into the commands.
    const auto variables_of = [&](const plan::Side& side) {
        Environment variables = build::run_variables_for(*b.spec, side.values);
        variables.merge(build::variables_for(*b.spec, side.values));
        return variables;
    };
    const Environment for_a = variables_of(a);
    const Environment for_b = variables_of(b);
    std::array<std::string, 2> exports;
    std::array<std::vector<std::string>, 2> shared;  // for builds and runs, and for runs alone
    for (const auto& [name, value] : for_a) {
        if (value == for_b.at(name)) {
            shared.at(b.spec->run_environment.count(name)).push_back(fmt::format("{}={}", name, value));
            continue;
        }
        if (planned.is_variant()) return {};
        exports[0] += fmt::format("export {}={}; ", name, shell::quote(value));
        exports[1] += fmt::format("export {}={}; ", name, shell::quote(for_b.at(name)));
    }
    options.set(option::env, shared[0]);
    options.set(option::run_env, shared[1]);

    const auto set_commands = [&](const settings::Option& option, const std::string& of_a,
                                  const std::string& of_b) {
        if (!of_b.empty())
            set_for_each_side(options, option, exports[0] + shell::fill_command(of_a, a.values),
                              exports[1] + shell::fill_command(of_b, b.values));
    };
    set_commands(option::build, a.spec->build.command, b.spec->build.command);
    if (const auto& venue = b.spec->venue) {
        options.set(option::via,
                    {shell::fill_command(venue->via, a.values), shell::fill_command(venue->via, b.values)});
        set_commands(option::build, venue->build, venue->build);
    }
    set_commands(option::prepare, a.spec->prepare, b.spec->prepare);
    set_commands(option::server, a.spec->server.command, b.spec->server.command);
    set_commands(option::program, a.spec->program, b.spec->program);
    if (planned.kind == plan::Subject::kernels) {
        set_for_each_side(options, option::kernels, shell::fill_text(plan::subject_of(a, planned), a.values),
                          shell::fill_text(plan::subject_of(b, planned), b.values));
    } else {
        set_commands(planned.is_variant() ? option::variant : option::run, plan::subject_of(a, planned),
                     plan::subject_of(b, planned));
    }
    options.set(option::set, {});  // the variants' names hold their switches
    // No flag gives each side its own.
    for (const settings::Option& each : {option::input, option::folder, option::ready}) {
        for (const std::string& text : options.all(each)) {
            if (shell::fill_text(text, a.values) != shell::fill_text(text, b.values)) return {};
            options.set(each, {shell::fill_text(text, b.values)});
        }
    }
    std::vector<std::string> words = revision_flags(a, b);
    append(words, options.as_flags());
    return words;
}

void add_checks(BisectReport& report, const settings::JobOptions& job, bool has_config) {
    const fs::path folder = job.folder.lexically_relative(fs::current_path());
    const std::string start = fmt::format(
        "{}regress compare {}", folder == "." ? "" : "cd " + shell::quote("./" + folder.string()) + " && ",
        has_config ? "--no-config " : "");
    for (std::vector<Culprit>* list : {&report.culprits, &report.other_changes, &report.unchecked}) {
        for (Culprit& culprit : *list) {
            if (!culprit.check_options.empty())
                culprit.check = start + settings::printed_command(culprit.check_options);
        }
    }
}

}  // namespace regress::bisect
