#include "workflows/job/workload_files.hpp"

#include <fnmatch.h>

#include <boost/algorithm/string/erase.hpp>

#include <algorithm>

#include "isolation/file_kinds.hpp"
#include "results/note_kinds.hpp"
#include "shell/paths.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::job {
namespace {

// A pattern takes what lies below a folder too.
bool matches(const fs::path& pattern, const fs::path& file) {
    const std::string plain = pattern.lexically_normal().native();
    const std::string_view trimmed = std::string_view(plain).substr(0, plain.find_last_not_of('/') + 1);
    return lies_in(file, trimmed) ||
           fnmatch(std::string(trimmed).c_str(), file.c_str(), FNM_LEADING_DIR) == 0;
}

// What the options of its workload name, whether or not it is still there.
std::set<fs::path> paths_named_by(const settings::BenchmarkSpec& spec, const plan::Side& side,
                                  const plan::Planned& planned) {
    const shell::Placeholders values = build::placeholders_of(side, planned.id);
    const fs::path start = side.spec->folder / shell::fill_text(side.spec->run_folder.native(), values);
    std::set<fs::path> paths;
    settings::Definition workload = spec.definition.only({settings::Role::workload});
    for (const settings::Option& each :
         std::array<settings::Option, 3>{option::folder, option::extract, option::variant})
        workload.set(each, {});
    for (const std::string& text : workload.as_flags()) {
        const std::string filled = shell::fill_text(text, values);
        std::set<std::string> words = shell::words_named(filled);
        words.insert(filled);
        static const Regex quoted(R"re("([^"]+)"|'([^']+)'|((?:\\ |[^\s])+))re");
        for (const Regex::Groups& found : quoted.find_all(filled))
            words.insert(boost::erase_all_copy(fmt::format("{}{}{}", found[1], found[2], found[3]), "\\"));
        fs::path folder = start;
        static const Regex change_of_folder(R"(\bcd +([\w./-]+))");
        if (const Regex::Groups found = change_of_folder.find(filled); !found.empty()) folder /= found[1];
        for (const std::string& word : words) {
            // The last is for python -m.
            for (const fs::path& path :
                 {start / word, folder / word, folder / (join(split(word, '.'), "/") + ".py")}) {
                std::error_code none;
                paths.insert({path.lexically_normal(), fs::weakly_canonical(path, none)});
            }
        }
    }
    return paths;
}

void distrust(Row& row) {
    row.has_other_workloads = true;
    const double gain = (row.metric.better == Better::lower ? -1 : 1) * (row.result.ratio.value_or(1) - 1);
    if (row.verdict != Verdict::improved &&
        (row.verdict != Verdict::inconclusive || gain < settings::defaults::rule_out))
        return;
    row.verdict = Verdict::failed;
    row.error =
        "it seems to have improved, but this branch changes its workload too, and neither version of that "
        "runs on both sides; if it does no less work, add a [[waive]] with verdict = \"failed\"";
}

bool is_prose(const std::string& file) {
    static const Regex name(
        R"((?i)(?:\.(?:md|rst|adoc)|(?:\A|/)(?:README|LICEN[CS]E|NEWS|CHANGELOG|\.gitignore))\z)");
    return name.is_in(file);
}

bool is_used(const std::string& file, const std::optional<WorkloadFiles::Files>& used) {
    const auto lies_there = [&](const std::string& each) {
        return lies_in(each, file);
    };  // it may be a submodule
    return used ? used->contains(file) || std::ranges::any_of(*used, lies_there) : !is_prose(file);
}

}  // namespace

WorkloadFiles::WorkloadFiles(const git::Repository& repository, const std::string& commit,
                             const fs::path& config)
    : root_(repository.root()), base_(git::parts_of(repository, commit, {})) {
    for (const git::Part& part : base_) {
        const auto there = fs::exists(root_ / part.path / ".git") ? git::Repository::around(root_ / part.path)
                                                                  : std::nullopt;
        if (!there || !there->find(part.commit)) continue;
        const auto listed = [&](const std::vector<std::string>& words) {
            const auto from_top = [&](const std::string& file) {
                return (fs::path(part.path) / file).string();
            };
            return transformed(git::git_list(there->place(), words, '\0', "list what has changed"), from_top);
        };
        std::vector<std::string> files = listed({"ls-files", "--others", "--exclude-standard", "-z"});
        append(all_, files);
        append(all_, listed({"ls-files", "-z"}));
        append(files, listed({"diff", "--name-only", "--no-renames", "-z", part.commit, "--"}));
        for (const std::string& file : files) {
            if (!lies_in(file, own_folder) && root_ / file != config) changed_.insert(file);
        }
    }
}

void WorkloadFiles::require_matches(const settings::BenchmarkSpec& spec) const {
    for (const std::string& glob : spec.definition.all(option::workload)) {
        const fs::path pattern = spec.sides.back().folder / glob;
        if (std::ranges::none_of(all_,
                                 [&](const std::string& file) { return matches(pattern, root_ / file); }))
            throw OptionError(option::workload,
                              "'{}' matches no file that git sees; give it from the config's folder", glob);
    }
}

std::vector<WorkloadFiles::Files> WorkloadFiles::changed_for(const plan::JobPart& part,
                                                             const plan::Planned& planned,
                                                             const std::vector<std::string>& globs,
                                                             const std::optional<Files>& used) const {
    const plan::Side& side = part.sides.back();
    const auto is_inner = [&](const fs::path& path) {
        return lies_in(path, root_) && (path / "") != (root_ / "");
    };
    std::set<fs::path> named = paths_named_by(*part.spec, side, planned);
    std::erase_if(named, [&](const fs::path& path) { return !is_inner(path); });
    std::set<fs::path> around = named;
    for (const fs::path& path : named) {
        const bool is_there = fs::exists(path) || changed_.contains(path.lexically_relative(root_));
        if (is_there && isolation::is_code(path) && is_inner(path.parent_path()))
            around.insert(path.parent_path());
    }
    // It is opened before a trace begins.
    const fs::path input =
        side.spec->folder / shell::fill_text((side.spec->run_folder / part.spec->input).native(),
                                             build::placeholders_of(side, planned.id));
    std::vector<Files> sets(3);
    for (const std::string& file : changed_) {
        const fs::path path = root_ / file;
        const auto takes_it = [&](const fs::path& pattern) {
            return matches(side.spec->folder / pattern, path);
        };
        const bool is_declared = path == input.lexically_normal() || std::ranges::any_of(globs, takes_it);
        if (fs::is_directory(path) ||
            (!is_declared && !(is_used(file, used) && std::ranges::any_of(around, takes_it))))
            continue;
        if (is_declared || !isolation::is_code(path)) sets[0].insert(file);
        if (sets[0].contains(file) || named.contains(path)) sets[1].insert(file);
        sets[2].insert(file);
    }
    // Where all that has changed is named, one of those files may be the program. Unless `workload` says
    // which, each is pinned by itself.
    constexpr std::size_t most_by_themselves = 4;
    if (const Files all = sets[1]; globs.empty() && all.size() > 1 && all.size() <= most_by_themselves &&
                                   !has_other_changes(part, all, used)) {
        for (const std::string& file : all) {
            if (Files{file} != sets[0]) sets.insert(sets.begin() + 1, {file});
        }
    }
    sets.erase(std::ranges::unique(sets).begin(), sets.end());
    std::erase(sets, Files());
    return sets;
}

bool WorkloadFiles::has_other_changes(const plan::JobPart& part, const Files& own,
                                      const std::optional<Files>& used) const {
    const auto build_of = [](const plan::Side& side) {
        return std::tuple(side.spec->build.command, side.spec->build.setup, side.spec->build.setup_inputs,
                          side.spec->build.environment.value_or(side.spec->environment));
    };
    return build_of(part.sides.front()) != build_of(part.sides.back()) ||
           std::ranges::any_of(
               changed_, [&](const std::string& file) { return !own.contains(file) && is_used(file, used); });
}

const plan::JobPart& WorkloadFiles::pinned(const plan::JobPart& part, const Files& files, Copy copy) {
    const auto edits = std::make_shared<git::Edits>();
    for (const std::string& file : files)
        (*edits)[file] = copy == Copy::base ? git::version_in(base_, file) : git::version_at(root_ / file);
    const std::string more = files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "";
    Pinned& made = pinned_.emplace_back(
        Pinned{*part.spec, part,
               fmt::format("{}'s {}{}", copy == Copy::base ? "base" : "branch", *files.begin(), more)});
    // For a bisect, which has them at every commit.
    for (settings::SideSpec& side : made.spec.sides) side.pinned = edits;
    made.part.spec = &made.spec;
    plan::Side& changed = copy == Copy::base ? made.part.sides.back() : made.part.sides.front();
    changed.edits = edits;
    changed.is_private = true;
    return made.part;
}

void WorkloadFiles::conclude(Task& task, Notes& notes) const {
    const auto pinned = std::ranges::find(pinned_, task.part, [](const Pinned& each) { return &each.part; });
    for (Row& row : task.rows) {
        if (pinned != pinned_.end()) {
            if (!row.stands_for) row.stands_for = row.id;
            row.id.params["files"] = pinned->label;
        } else if (in_doubt_.contains(task.planned)) {
            notes.add(note::no_common_workload(title_of(task.planned->id)));
            distrust(row);
        }
    }
}

std::optional<WorkloadFiles::Files> files_used(const Task& task, JobContext& job) {
    WorkloadFiles::Files used;
    if (task.part->sides.size() < 2) return std::nullopt;
    for (const auto& [side, runner] : {std::pair(&task.part->sides.front(), &task.benchmark.a),
                                       std::pair(&task.part->sides.back(), &task.benchmark.b)}) {
        if (!runner->files || !runner->files->is_complete || side->spec->build.needs_checkout())
            return std::nullopt;
        const fs::path top = job.tree_of(*side, *task.planned).top;
        for (const fs::path& file : runner->files->read) {
            if (lies_in(file, top) && !fs::is_directory(file))
                used.insert(isolation::source_of(file).lexically_relative(top));
        }
    }
    return used;
}

bool is_sound(const std::optional<Task>& task) {
    const auto is_lost = [](const Row& row) {
        return row.verdict == Verdict::failed || row.verdict == Verdict::removed;
    };
    return task && !task->failure && !task->benchmark.specs.empty() &&
           std::ranges::none_of(task->benchmark.unmeasured, is_lost);
}

}  // namespace regress::job
