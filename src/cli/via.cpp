#include "cli/via.hpp"

#include <boost/algorithm/string/erase.hpp>

#include "build/build.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/via_files.hpp"
#include "elsewhere/remote_job.hpp"
#include "formats/own_json.hpp"
#include "git/digest.hpp"
#include "git/repository.hpp"
#include "results/note_kinds.hpp"
#include "settings/read_specs.hpp"
#include "shell/secrets.hpp"
#include "store/baselines.hpp"
#include "util/folders.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"

namespace regress::cli {
namespace {

constexpr const char* event_variable = "GITHUB_EVENT_PATH";

void add_baseline(const std::string& name, elsewhere::Cargo& cargo) {
    if (name.empty()) return;
    const fs::path file = name.find('/') != std::string::npos ? fs::absolute(name).lexically_normal()
                                                              : store::Baselines(cargo.root).path_of(name);
    const fs::path kept = file.parent_path() / "kept";
    append(cargo.extras, std::array{file, kept / file.stem(), kept / ".gitignore"});
}

// Without it, the far job would quietly do something else. Only a relative link is still right there.
void add_config(fs::path file, elsewhere::Cargo& cargo) {
    for (; fs::is_symlink(file) && fs::read_symlink(file).is_relative();
         file = (file.parent_path() / fs::read_symlink(file)).lexically_normal())
        cargo.bare.push_back(file);
    cargo.extras.push_back(file);
}

// An absolute path names a file of the far side's own.
void add_inputs(const settings::OptionSet& options, const fs::path& folder, elsewhere::Cargo& cargo) {
    const auto add = [&](const fs::path& start, const fs::path& path) {
        const fs::path whole = (start / path / "").lexically_normal().parent_path();
        if (path.is_relative() && !lies_in(cargo.root, whole)) cargo.extras.push_back(whole);
    };
    for (const std::string& path : options.all(option::build_input)) add(folder, path);
    for (const settings::Option& each : {option::packages, option::patch}) {
        for (const std::string& path : options.all(each)) add(fs::current_path(), path);
    }
    for (const std::string& path : options.all(option::input)) {
        add(folder / options.text(option::folder), path);
        if (!options.lines.has(option::input)) add(fs::current_path() / options.text(option::folder), path);
    }
}

elsewhere::Message request_for(settings::CommandLine typed, const elsewhere::Link& link,
                               const fs::path& folder) {
    const auto far_path = [&](const fs::path& path) {
        return elsewhere::below(link.far_top(), fs::absolute(path).lexically_normal()).string();
    };
    for (const settings::Option& each : {option::config, option::baseline}) {
        if (typed.text(each).starts_with('/')) typed[each] = {far_path(typed.text(each))};
    }
    // These are only printed there, and a password that gets us in is none of its business.
    typed.words = transformed(typed.words, shell::with_secrets_masked);
    if (typed.has(option::via))
        typed[option::via] = transformed(typed.all(option::via), shell::with_secrets_masked);
    Environment variables = inherited_environment();
    std::erase_if(variables, [](const auto& each) { return !is_passed_on(each.first); });
    if (!own_variable(event_variable).empty())
        variables[event_variable] = far_path(own_variable(event_variable));
    return {{"has_modules", !own_variable("REGRESS_MODULES").empty()},
            {"command", typed.command},
            {"words", typed.words},
            {"values", typed.values},
            {"operands", typed.operands},
            {"known", typed.known},
            {"variables", variables},
            {"folder", folder.empty() ? "/" : far_path(folder)}};
}

std::string with_our_paths(std::string text, const elsewhere::Link& link) {
    boost::erase_all(text, link.far_top().native());
    return text;
}

Document document_in(const std::string& text, const elsewhere::Link& link) {
    formats::Json json = formats::Json::parse(text);
    formats::change_texts(json, [&](const std::string& each) { return with_our_paths(each, link); });
    return formats::read_document(
        formats::JsonValue::parse(formats::to_text(json), "the far side's report", ""));
}

}  // namespace

bool is_passed_on(const std::string& variable) {
    static const Regex known(
        R"(\A(?:CI|CI_(?:COMMIT_BEFORE_SHA|DEFAULT_BRANCH|MERGE_REQUEST_(?:DIFF_BASE_SHA|TARGET_BRANCH_(?:NAME|SHA)))|)"
        R"(GITHUB_(?:BASE_REF|EVENT_NAME|EVENT_PATH)|REGRESS_(?:SEED|CACHE_LIMIT))\z)");
    return known.is_in(variable);
}

bool goes_elsewhere(const settings::OptionSet& options) {
    return options.has(option::via) && !settings::compares_venues(options) &&
           options.text(option::via) != elsewhere::here_word && !has_recipient();
}

fs::path folder_of_via(const settings::OptionResolver& resolver) {
    return resolver.options().lines.has(option::via) ? resolver.folder() : fs::current_path();
}

elsewhere::Cargo cargo_for(const settings::OptionResolver& resolver) {
    elsewhere::Cargo cargo{git::project_root(resolver.folder()), {fs::current_path(), resolver.folder()}};
    const settings::CommandLine& typed = resolver.typed();
    add_inputs(resolver.options(), resolver.folder(), cargo);
    add_baseline(resolver.options().text(option::baseline), cargo);
    if (typed.command == "record") add_baseline(typed.operands.front(), cargo);
    if (const std::string event = own_variable(event_variable); !event.empty())
        cargo.extras.push_back(fs::absolute(event).lexically_normal());
    const std::optional<settings::Config>& config = resolver.config();
    if (!config) return cargo;
    add_config(fs::absolute(config->file).lexically_normal(), cargo);
    for (const settings::ConfigTable& benchmark : config->benchmarks)
        add_inputs(benchmark, resolver.folder(), cargo);
    if (config->commands.contains("ci")) {
        const std::string name = config->commands.at("ci").text(option::baseline);
        add_baseline(name.find('/') == std::string::npos ? name : (resolver.folder() / name).string(), cargo);
    }
    return cargo;
}

int execute_elsewhere(const settings::OptionResolver& resolver) {
    Output output(resolver);
    const settings::OptionSet& options = resolver.options();
    const ReturningFiles files(resolver);
    elsewhere::Link link({options.text(option::via), folder_of_via(resolver)}, cargo_for(resolver), "",
                         output.progress());
    const auto request = [&](bool is_again) {
        settings::CommandLine typed = resolver.typed();
        // What the lost job has measured is in its journal.
        if (is_again) typed[option::fresh].clear();
        elsewhere::Message message = request_for(std::move(typed), link, fs::current_path());
        message["variables"][build::place_variable] = git::Digest().add(options.text(option::via)).text();
        message["keeps_history"] = !options.has(option::no_history);
        return message;
    };
    elsewhere::JobEnding ending;
    options.lines.blame([&] { ending = elsewhere::run_remote_job(link, request, output.progress()); });
    const int code =
        ending.result.at("was_stopped") ? exit_code::interrupted() : ending.result.at("code").get<int>();
    int own_code = exit_code::fine;
    if (ending.result.contains("document")) {
        Document document = document_in(ending.result["document"], link);
        Report& report = report_in(document);
        report.notes.add(note::measured_via(report.provenance.machine.host, options.text(option::via)));
        if (contains(report.rows, Verdict::failed, &Row::verdict)) report.notes.add(note::ignored_not_sent());
        try {
            files.keep(ending.result.at("files"), document);
        } catch (...) {
            output.deliver(document);  // so that the measurements are not lost
            throw;
        }
        own_code = output.deliver(std::move(document));
    }
    output.clear_progress();
    print_message(printable_lines(with_our_paths(ending.errors, link)));
    if (code == exit_code::fine && !ending.result.contains("document"))
        throw std::runtime_error("the far job ended without a report");
    return code != exit_code::fine ? code : own_code;
}

int ask_elsewhere(settings::CommandLine typed) {
    typed.take_in_secrets();
    Progress quiet;
    elsewhere::Link link({typed.text(option::via), fs::current_path()}, {}, "", quiet);
    const elsewhere::JobEnding ending =
        elsewhere::run_remote_job(link, [&](bool) { return request_for(typed, link, ""); }, quiet);
    print_message(printable_lines(ending.errors));
    print_result(printable_lines(ending.output));
    return ending.result.at("code");
}

}  // namespace regress::cli
