#include "measure/suite_runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "formats/read_results.hpp"
#include "formats/source_text.hpp"
#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::measure {
namespace {

// Slots run at the same time, so each gets a file of its own.
std::string own_output(process::Command& command, const std::string& output, std::size_t slot) {
    if (slot == 0) return output;
    // Its folder may be quoted in the command, but the end of its name is plain.
    const std::string name = "/" + fs::path(output).filename().string();
    const std::string suffix = fmt::format("-{}", slot);
    for (std::string& word : command.words) boost::replace_all(word, name, name + suffix);
    for (auto& [variable, value] : command.environment) boost::replace_all(value, name, name + suffix);
    return output + suffix;
}

// A benchmark may be named after a file in the checkout, whose path differs between the sides.
void rename_checkout(SuiteResults& suite, const RunSetup& setup) {
    const auto rename_in = [&](std::string& text) {
        boost::replace_all(text, setup.checkout.native(), setup.project.native());
    };
    for (Reported& benchmark : suite.benchmarks()) {
        rename_in(benchmark.identity.name);
        rename_in(benchmark.identity.scope);
        for (auto& [name, value] : benchmark.identity.params) rename_in(value);
    }
}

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

// pytest keeps only the last -k, which may be the user's, in the command or in a config. --deselect adds to
// that, but takes every test whose id starts with its own.
std::vector<std::string> pytest_arguments(const std::set<std::string>& selectors,
                                          const std::vector<Identity>& listed) {
    constexpr std::size_t most_bytes = 500'000;  // of all arguments together, Linux allows 2 MiB
    std::set<std::string> wanted;
    std::set<std::string> others;
    for (const Identity& test : listed)
        (selectors.contains(test.name) ? wanted : others).insert(test.scope + "::" + test.name);
    std::vector<std::string> arguments{"--benchmark-only"};
    std::size_t bytes = 0;
    for (const std::string& id : others) {
        const auto next = wanted.lower_bound(id);
        if (next != wanted.end() && next->starts_with(id)) continue;
        bytes += arguments.emplace_back("--deselect=" + id).size();
        if (bytes > most_bytes) break;
    }
    return arguments;
}

template <typename Write>
std::string joined(const std::set<std::string>& selectors, std::string_view separator, Write write) {
    std::vector<std::string> parts = transformed(selectors, write);
    const std::string text = join(parts, separator);
    return text.size() <= longest_filter ? text : "";
}

}  // namespace

process::Command SuiteRunner::command_for(const std::set<std::string>& selection) const {
    process::Command command = setup_.command;
    if (!selection.empty() && suite_.with_filter) {
        command = suite_.with_filter(filter_pattern(index_->harness(), selection));
    } else if (!selection.empty() && suite_.takes_arguments) {
        append(command.words, filter_arguments(index_->harness(), selection, index_->listed(suite_.side)));
    }
    return suite_.driver ? suite_.driver->attached_to(std::move(command), selection) : command;
}

Sample SuiteRunner::run(const Placement& placement) {
    const process::Command for_all = command_for({});
    const process::Command narrowed = command_for(index_->selection(suite_.side));
    if (narrowed == for_all) return run_command(narrowed, placement);
    // The program may be a wrapper that takes no filter, or misreads it. The whole suite shows which.
    std::optional<std::size_t> gaps;
    try {
        Sample sample = run_command(narrowed, placement);
        if (sample.gaps.empty()) return sample;
        gaps = sample.gaps.size();
    } catch (const Failure&) {
        gaps.reset();
    }
    Sample whole = run_command(for_all, placement);
    if (!gaps || whole.gaps.size() < *gaps) {
        index_->stop_selecting();
        whole.notes.add(note::took_no_filter(setup_.name));
    }
    return whole;
}

Sample SuiteRunner::run_command(const process::Command& command, const Placement& placement) {
    RunSetup setup = setup_;
    setup.command = command;
    setup.errors_apart = true;
    setup.watch_addresses = true;
    if (const fs::path output = suite_.driver ? suite_.driver->result_file() : suite_.output; !output.empty())
        setup.result_file = own_output(setup.command, output, placement.slot->serial());
    std::string printed;
    process::Outcome outcome = run_once(setup, placement, [&](std::string_view bytes) {
        if (suite_.output.empty() && printed.size() <= formats::most_input_bytes) printed += bytes;
    });
    if (outcome.timed_out()) return sample_of_timeout(setup, outcome);

    SuiteResults suite;
    try {
        if (outcome.result) printed = std::move(*outcome.result);
        if (printed.size() > formats::most_input_bytes) throw UsageError("it is over the limit of 1 GB");
        suite =
            formats::read_results(std::move(printed), outcome.result ? "{output}" : "output", suite_.harness);
    } catch (const UsageError& error) {
        process::fail(fmt::format("{} gave results that cannot be read: {}", setup.name, error.what()),
                      outcome);
    }
    if (suite.benchmarks().empty()) {
        process::fail(fmt::format("{} {} no results that --read {} knows{}{}", setup.name,
                                  suite_.output.empty() ? "printed" : "left in {output}", suite_.harness,
                                  suite_.driver ? "; " : "", suite_.driver ? suite_.driver->advice() : ""),
                      outcome);
    }
    if (outcome.had_fixed_addresses) suite.notes.add(note::fixed_addresses());
    if (setup.checkout != setup.project) rename_checkout(suite, setup);
    Sample sample;
    if (index_->is_settled()) {
        const std::size_t benchmarks = std::ranges::count_if(
            suite.benchmarks(), [](const Reported& each) { return !each.columns.empty(); });
        sample = index_->read(std::move(suite), setup.name, suite_.side);
        sample.benchmarks = std::max<std::size_t>(benchmarks, 1);
        index_->note_benchmarks_given(benchmarks);
    } else {
        index_->introduce(std::move(suite));
        sample.benchmarks = 0;
    }
    sample.values[metrics::wall] = outcome.wall;
    sample.several_cores = outcome.several_cores;
    note_circumstances(outcome, sample);
    return sample;
}

std::string filter_pattern(const std::string& harness, const std::set<std::string>& selectors) {
    const auto whole_name = [](const std::string& name) { return "^" + escape_in_pattern(name) + "$"; };
    const std::string pattern =
        harness == "go" ? joined(selectors, "|", go_pattern) : joined(selectors, "|", whole_name);
    return pattern.empty() ? ".*" : pattern;
}

std::vector<std::string> filter_arguments(const std::string& harness, const std::set<std::string>& selectors,
                                          const std::vector<Identity>& listed) {
    if (harness == "pytest") return pytest_arguments(selectors, listed);
    const std::string pattern = filter_pattern(harness, selectors);
    if (pattern == ".*") return {};
    if (harness == "gbench") return {"--benchmark_filter=" + pattern};
    if (harness == "go") return {"-test.bench=" + pattern};
    if (harness == "vitest")
        return {"-t", joined(selectors, "|",
                             [](const std::string& name) { return escape_in_pattern(name) + "$"; })};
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
