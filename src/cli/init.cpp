#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>
#include <span>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "results/units.hpp"
#include "settings/config.hpp"
#include "settings/schema.hpp"
#include "settings/starter.hpp"
#include "util/descriptor.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/ci/base.hpp"
#include "workflows/ci/gate.hpp"
#include "workflows/ci/job_file.hpp"

namespace regress::cli {
namespace {

constexpr option::OneOf job_option{
    settings::Scope::command,
    settings::Role::presentation,
    "job",
    "SERVICE",
    "Write the job that runs the gate there, and a config only if there is none",
    {.choices = "github gitlab"}};
constexpr option::Text source_option{
    settings::Scope::command, settings::Role::presentation, "from", "REPOSITORY",
    "Where that job gets regress: OWNER/NAME[@TAG] for GitHub, URL[#TAG] for GitLab"};

// The name is claimed first, so that a file which has just appeared is not replaced either.
void write_new_file(const fs::path& file, const std::string& text) {
    constexpr mode_t for_all = 0666;
    if (file.has_parent_path()) fs::create_directories(file.parent_path());
    if (!Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, for_all)).is_open()) {
        throw UsageError(
            errno == EEXIST
                ? fmt::format("{} exists, and was left as it is; --print shows what a new one would hold",
                              file.string())
                : fmt::format("{}: cannot write it ({}); try --print", file.string(), std::strerror(errno)));
    }
    try {
        write_file(file, text);
    } catch (...) {
        fs::remove(file);
        throw;
    }
}

// Builds and runs what the new config names, and lets the choices follow. Gives what the user should know.
std::vector<std::string> try_config(const settings::Starter& starter, settings::StarterChoices& choices) {
    constexpr std::size_t most_errors = 3;
    settings::CommandLine gate{.command = "ci"};
    for (const settings::Option& each : ci_command().options()) gate.known.emplace(each.name);
    ci::Trial trial;
    try {
        const settings::OptionResolver resolver = resolve(gate);
        Output output(resolver);
        trial = ci::try_benchmarks(resolver.job(), output.progress());
    } catch (const UsageError& error) {
        return {fmt::format("It could not be tried: {}.", error.what())};
    }
    std::vector<std::string> advice;
    bool works = true;
    for (const auto& [name, errors] : trial.errors) {
        // GPU code is often only a part that the usual build leaves out.
        const bool is_of_kernels = starter.of_kernels.contains(name);
        (is_of_kernels ? choices.gates_kernels : works) = false;
        advice.push_back(
            is_of_kernels ? "The GPU code could not be read, so the benchmark 'kernels' is left as a comment:"
                          : fmt::format("'{}' does not work yet, so mend its command:", name));
        for (const std::string& error : std::span(errors).first(std::min(errors.size(), most_errors)))
            append(advice, split(error, '\n'));
        if (errors.size() > most_errors)
            advice.push_back(fmt::format("… and {} more.", errors.size() - most_errors));
    }
    if (trial.rows > 0)
        advice.push_back(fmt::format("A trial run gave {} in {}.", count_of(trial.rows, "result"),
                                     format_value(trial.seconds, "s")));
    if (works && trial.minutes_for_a_gate > choices.minutes) {
        choices.minutes = trial.minutes_for_a_gate;
        advice.push_back(fmt::format(
            "At that pace a gate may need {} minutes, which max_time allows. A filter would make it quicker.",
            choices.minutes));
    }
    return advice;
}

// What stands between this folder and a gate in CI.
std::vector<std::string> advice_on_ci(const std::optional<git::Repository>& repository, bool offers_a_job) {
    if (repository) {
        const std::string service = offers_a_job ? ci::service_without_a_gate(*repository) : "";
        if (service.empty()) return {};
        return {
            fmt::format("To run the gate in CI, regress init --job {} --from {} writes the job. --from says "
                        "where it gets regress.",
                        service, service == "github" ? "OWNER/NAME" : "URL")};
    }
    if (const auto top = git::find_working_tree(fs::current_path())) {
        try {
            const git::Repository unreadable(*top);
        } catch (const UsageError& error) {
            return {fmt::format("regress ci will not work yet: {}.", error.what())};
        }
    }
    return {"This is no git repository, which regress ci needs unless it is given a baseline."};
}

void write_config(const settings::CommandLine& arguments) {
    const auto repository = git::Repository::around(fs::current_path());
    settings::StarterChoices choices{repository ? ci::main_branch(*repository) : ""};
    settings::Starter starter = settings::starter_for(fs::current_path(), choices);
    if (arguments.has(option::print)) {
        print_result(starter.text);
        return;
    }
    write_new_file(settings::config_name, starter.text);
    if (starter.has_benchmarks && !arguments.has(option::no_try)) {
        const std::vector<std::string> learnt = try_config(starter, choices);
        if (read_file(settings::config_name) == starter.text) {
            starter = settings::starter_for(fs::current_path(), choices);
            write_file(settings::config_name, starter.text);
        }
        append(starter.advice, learnt);
    }
    append(starter.advice, advice_on_ci(repository, !arguments.has(job_option)));
    const std::string kinds = join(starter.found, " and ");
    print_result(fmt::format(
        "Wrote {}{}.\n{}{} regress run --runs 3, then commit it and run regress ci.\n", settings::config_name,
        kinds.empty() ? "" : fmt::format(" for {} {} project", kinds.starts_with('a') ? "an" : "a", kinds),
        report::TextStyle().lines(starter.advice),
        starter.has_benchmarks ? "Try it with" : "Once it has one, try"));
}

void write_job(const settings::CommandLine& arguments) {
    const std::string service = arguments.text(job_option);
    if (!contains(job_option.choices(), service))
        throw OptionError(job_option, "'{}' is not known; give {}", service,
                          join(job_option.choices(), " or "));
    if (!arguments.has(source_option))
        throw OptionError(job_option, " needs --from, to say which repository holds regress: {}",
                          service == "github" ? "OWNER/NAME on GitHub" : "its URL");
    const git::Repository repository = git::Repository::holding(fs::current_path(), job_option);
    const ci::JobFile job =
        ci::job_file(repository, {service, arguments.text(source_option), fs::current_path()}, source_option);
    if (arguments.has(option::print)) {
        print_result(job.text);
        return;
    }
    write_new_file((repository.root() / job.path).lexically_relative(fs::current_path()), job.text);
    print_result(fmt::format("Wrote {}. Add the steps that install what your build needs.\n{}",
                             job.path.string(), job.next_step.empty() ? "" : job.next_step + "\n"));
    if (!fs::exists(fs::symlink_status(settings::config_name))) write_config(arguments);
}

int execute_init(const settings::CommandLine& arguments) {
    if (arguments.has(option::schema)) {
        print_result(settings::config_schema());
    } else if (arguments.has(job_option)) {
        write_job(arguments);
    } else if (arguments.has(source_option)) {
        throw OptionError(source_option, " is for a CI job; add --job github or --job gitlab");
    } else {
        write_config(arguments);
    }
    return exit_code::fine;
}

}  // namespace

CliCommand init_command() {
    return {.name = "init",
            .summary = "Write a regress.toml for this project, or the job that runs its gate",
            .groups = {{"CI", {job_option, source_option}},
                       {"Instead", {option::no_try, option::print, option::schema}}},
            .examples =
                "Its commands are tried once, in a private copy, and the budget is set to fit.\nA file that "
                "exists is never replaced.",
            .execute = execute_init};
}

}  // namespace regress::cli
