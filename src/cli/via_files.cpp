#include "cli/via_files.hpp"

#include "cli/output.hpp"
#include "git/repository.hpp"
#include "process/lock.hpp"
#include "report/writers.hpp"
#include "results/note_kinds.hpp"
#include "store/baselines.hpp"
#include "store/build_logs.hpp"
#include "store/history.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"
#include "util/temporary_folder.hpp"
#include "workflows/history/history.hpp"

namespace regress::cli {
namespace {

// Empty unless the command records one.
fs::path baseline_recorded_by(const settings::CommandLine& typed) {
    if (typed.command != "record") return {};
    return store::Baselines(git::project_root(fs::current_path())).path_of(typed.operands.front());
}

fs::path programs_kept_for(const fs::path& baseline) {
    return baseline.parent_path() / "kept" / baseline.stem();
}

std::string text_if_any(const fs::path& file) {
    return !file.empty() && fs::exists(file) ? read_file(file) : "";
}

void for_each_revert(auto& document, const auto& visit) {
    auto* bisect = std::get_if<BisectReport>(&document);
    if (bisect == nullptr) return;
    for (auto* culprits : {&bisect->culprits, &bisect->other_changes, &bisect->unchecked}) {
        for (auto& culprit : *culprits) {
            if (culprit.revert) visit(*culprit.revert);
        }
    }
}

void add_to_our_history(const std::string& bytes, const settings::OptionSet& options) {
    const TemporaryFolder folder;
    write_file(folder.path() / "history", bytes);
    store::HistoryFile(history::history_file(options), store::Database::Access::shared)
        .add(history::read_series_file(folder.path() / "history"));
}

}  // namespace

Report& report_in(Document& document) {
    auto* bisect = std::get_if<BisectReport>(&document);
    return bisect != nullptr ? bisect->ends : std::get<Report>(document);
}

elsewhere::Message files_to_return(const settings::CommandLine& typed, const Document& document,
                                   const fs::path& history) {
    Params patches;
    for_each_revert(document, [&](const Revert& revert) { patches[revert.file] = text_if_any(revert.file); });
    Params logs;
    static const Regex pointer(store::pointer_to_build_log("([0-9a-f]+)"));
    const std::string text = report::write_as("json", document);
    for (const Regex::Groups& found : pointer.find_all(text))
        logs[std::string(found[1])] = store::output_behind(std::string(found[0]));
    const fs::path baseline = baseline_recorded_by(typed);
    Params programs;
    std::error_code none;
    for (const fs::directory_entry& entry :
         baseline.empty() ? fs::recursive_directory_iterator()
                          : fs::recursive_directory_iterator(programs_kept_for(baseline), none)) {
        if (entry.is_regular_file())
            programs[entry.path().lexically_relative(programs_kept_for(baseline))] = read_file(entry);
    }
    return {{"history", text_if_any(history)},
            {"patches", patches},
            {"logs", logs},
            {"baseline", text_if_any(baseline)},
            {"programs", programs}};
}

ReturningFiles::ReturningFiles(const settings::OptionResolver& resolver)
    : resolver_(&resolver), baseline_(baseline_recorded_by(resolver.typed())) {
    if (baseline_.empty()) return;
    store::Baselines(git::project_root(fs::current_path()))
        .require_savable(resolver.typed().operands.front());
    baseline_before_ = text_if_any(baseline_);
}

void ReturningFiles::keep_baseline(const std::string& text, const Params& programs) const {
    process::Backoff backoff;
    const Descriptor lock = process::wait_for_lock(baseline_.parent_path(), process::Hold::alone, backoff);
    if (text_if_any(baseline_) != baseline_before_)
        throw UsageError(
            "{} was changed while the job ran, so the new recording was not saved after all; record it again",
            baseline_.string());
    const fs::path kept = programs_kept_for(baseline_);
    if (!programs.empty()) write_file(kept.parent_path() / ".gitignore", "*\n");
    std::set<fs::path> used;
    for (const auto& [name, bytes] : programs) {
        const fs::path copy = (kept / name).lexically_normal();
        if (!lies_in(copy, kept)) continue;
        used.insert(copy.parent_path());
        if (text_if_any(copy) == bytes) continue;
        write_file(copy, bytes);
        fs::permissions(copy, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                        fs::perm_options::add);
    }
    write_file(baseline_, text);
    std::error_code none;
    for (const fs::path& each : fs::directory_iterator(kept, none)) {
        if (!used.contains(each)) remove_tree(each);
    }
}

void ReturningFiles::keep(const elsewhere::Message& files, Document& document) const {
    const Params patches = files.value("patches", Params());
    for_each_revert(document, [&](Revert& revert) {
        const std::string patch = patches.contains(revert.file) ? patches.at(revert.file) : revert.patch;
        revert.file =
            last_job_file().parent_path() / fs::path(revert.file).filename().replace_extension(".patch");
        write_file(revert.file, patch);
    });
    for (const auto& [id, text] : files.value("logs", Params())) {
        if (is_identifier("_" + id)) store::keep_build_log(id, text);
    }
    try {
        if (const std::string bytes = files.value("history", ""); !bytes.empty())
            add_to_our_history(bytes, resolver_->options());
    } catch (const std::runtime_error& error) {
        report_in(document).notes.add(note::not_in_history(error.what()));
    }
    if (const std::string text = files.value("baseline", "");
        !baseline_.empty() && !text.empty() && text != baseline_before_)
        keep_baseline(text, files.at("programs"));
}

}  // namespace regress::cli
