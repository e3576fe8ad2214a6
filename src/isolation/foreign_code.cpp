#include "isolation/foreign_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "git/working_tree.hpp"
#include "isolation/file_kinds.hpp"
#include "process/command.hpp"
#include "shell/paths.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::isolation {
namespace {

using Origin = ForeignFile::Origin;
using Finding = std::optional<ForeignFile>;

// A library's name without its version, which may differ between the sides.
std::string unversioned_name(const fs::path& file) {
    const std::string name = file.filename();
    const std::size_t ending = name.find(".so.");
    return ending == std::string::npos ? name : name.substr(0, ending) + ".so";
}

fs::path tail_of(const fs::path& file) {
    return "/" / file.parent_path().filename() / file.filename();
}

bool lies_in_a_checkout(const fs::path& file) {
    static const Regex home(R"(\A(?:builds|checkouts|work/[^/]+)/[^/]+/(?:tree|prefix)/)");
    return home.is_in(file.lexically_relative(fs::weakly_canonical(store::cache_folder())).native());
}

}  // namespace

class Inspector::Search {
public:
    Search(Inspector& job, const TracedCommand& command)
        : job_(&job), command_(&command), tree_(&command.tree), is_run_(command.footprint.is_of_a_run) {
        for (const fs::path& file : command.files.read) {
            if (!tree_->holds(file) || !is_plain_file(file)) continue;
            own_names_read_.insert(unversioned_name(file));
            ran_own_code_ = ran_own_code_ || is_code(file);
        }
    }

    Finding check(const fs::path& opened) {
        static const fs::path regress = fs::read_symlink(process::own_program);
        static const fs::path cache = fs::weakly_canonical(store::cache_folder());
        // Python checks a compiled module against its source.
        const fs::path file = source_of(opened);
        if (tree_->holds(file) || !is_plain_file(file) || file == regress) return std::nullopt;
        if (lies_in(file, cache) && lies_in_a_checkout(file)) return ForeignFile{file, Origin::other_side};
        if (lies_in(file, cache) && !is_of_a_package("/" / file.lexically_relative(cache)))
            return std::nullopt;
        const fs::path name = lies_in(file, job_->project_) ? file.lexically_relative(job_->project_) : "";
        if (*(name / "").begin() == ".git" || *(name / "").begin() == own_folder) return std::nullopt;
        const bool is_in_project = !name.empty() && (job_->sources().contains(name) || !is_installed(name));
        const Footprint* writer = job_->ledger_.other_writer_of(file, tree_->owner());
        // The user may have edited a source of theirs during a build.
        if (writer != nullptr && is_in_project && !writer->made.contains(file) && !is_machine_code(file))
            writer = nullptr;
        const std::string* digest = own_digest_of(file);
        if (digest != nullptr ? is_overwritten(file, *digest, writer) : is_product_of(writer, file))
            return ForeignFile{file, Origin::other_side};
        if (digest != nullptr ||
            (tree_->build && tree_->build->span.holds(write_time(file)) && !is_in_project))
            return std::nullopt;
        if (is_in_project) return command_->is_of_a_revision ? from_working_tree(file, name) : std::nullopt;
        Finding found = command_->is_of_a_revision ? copy_of_a_source(file) : std::nullopt;
        if (!found && is_run_ && command_->is_of_a_revision) found = installed_module(file);
        return found ? found : installed_program(file);
    }

    // As when a server loads what the last run deployed, before its own run deploys again.
    [[nodiscard]] bool is_replaced_too_late(const fs::path& file) const {
        const auto made_it = [&](const Footprint& each) {
            return each.owner != tree_->owner() && each.made.contains(file);
        };
        return is_run_ && !tree_->holds(file) && source_of(file) == file &&
               std::ranges::any_of(job_->ledger_.known(), made_it) && is_plain_file(file) &&
               (is_code(file) ||
                contains(std::views::values(command_->footprint.opened), digest_of_source(file)));
    }

    Finding shared_at_once() {
        const Footprint& own = command_->footprint;
        for (const Footprint& other : job_->ledger_.known()) {
            if (other.owner == own.owner || other.span.start > own.span.end ||
                own.span.start > other.span.end)
                continue;
            for (const auto& [file, digest] : other.made) {
                if (command_->files.reread.contains(file)
                        ? !digest.empty()
                        : command_->files.read.contains(file) && is_product_of(&other, file))
                    return ForeignFile{file, Origin::other_side};
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool is_named(const fs::path& file) const { return shared_.contains(file); }

private:
    [[nodiscard]] bool is_installed(const fs::path& name) const {
        return is_of_a_dependency("/" / name) || !trace::environment_holding(job_->project_ / name).empty();
    }

    // As its own build or an earlier run of its own left it.
    [[nodiscard]] const std::string* own_digest_of(const fs::path& file) const {
        for (const Footprint& each : std::views::reverse(job_->ledger_.known())) {
            if (each.owner == tree_->owner() && each.made.contains(file)) return &each.made.at(file);
        }
        return tree_->build && tree_->build->made.contains(file) ? &tree_->build->made.at(file) : nullptr;
    }

    bool is_overwritten(const fs::path& file, const std::string& digest, const Footprint* writer) {
        if (digest.empty()) return is_product_of(writer, file);
        // Of two builds that ran at once, each has taken the digest of whichever wrote last.
        if (writer != nullptr && tree_->build && writer->span.start <= tree_->build->span.end &&
            tree_->build->span.start <= writer->span.end)
            return true;
        const std::int64_t changed = change_time(file);
        const auto wrote_it = [&](const Footprint& each) {
            return each.owner == tree_->owner() && each.span.holds(changed);
        };
        if (writer == nullptr &&
            (command_->files.written.contains(file) || std::ranges::any_of(job_->ledger_.known(), wrote_it)))
            return false;
        return digest_of(file) != digest;
    }

    // What another side has fetched, or has cached by its content, this one would have got just the same. It
    // shows that it would by reading the sources in which they differ.
    bool is_product_of(const Footprint* writer, const fs::path& file) {
        if (writer == nullptr || is_named_by_digest(file) || is_named_by_digest(file.parent_path()))
            return false;
        if (!writer->is_of_a_run && tree_->build && writer->span.start > tree_->build->span.end) return true;
        if (writer->is_of_a_run && is_machine_code(file) && !is_of_a_package(file)) return true;
        const auto [place, is_new] = differing_sources_.try_emplace(writer);
        if (is_new) place->second = sources_differing_from(*writer);
        const auto& [read, passed_over] = place->second;
        const auto is_its_source = [&](const fs::path& name) {
            return split(name.filename().native(), '.')[0] == split(file.filename().native(), '.')[0];
        };
        return !passed_over.empty() &&
               (passed_over.size() >= read || (is_machine_code(file) && !is_of_a_package(file)) ||
                (!is_of_a_package(file) && std::ranges::any_of(passed_over, is_its_source)));
    }

    // Of the sources that the other read and that differ here: how many this side read, and which it did not.
    using Differing = std::pair<std::size_t, std::vector<fs::path>>;

    [[nodiscard]] Differing sources_differing_from(const Footprint& other) const {
        Differing found;
        for (const auto& [name, digest] : other.opened) {
            const std::string own = digest_of_source(tree_->top / name);
            if (own.empty() || own == digest) continue;
            // An incremental build's footprint also has what earlier builds read there.
            const auto has_it = [&, &file = name](const Footprint* it) {
                return it != nullptr && it->opened.contains(file) && it->opened.at(file) == own;
            };
            if (has_it(&command_->footprint) || has_it(tree_->build.get())) {
                ++found.first;
            } else {
                found.second.push_back(name);
            }
        }
        return found;
    }

    // Its command lines, and the scripts that it ran.
    void read_intent() {
        if (std::exchange(knows_intent_, true)) return;
        constexpr std::uintmax_t most_bytes = 1U << 20U;
        shared_ = shared_paths(command_->text, job_->project_);
        std::string scripts;
        for (const fs::path& file : command_->files.read) {
            if ((!tree_->holds(file) && !shared_.contains(file)) || !is_plain_file(file) ||
                fs::file_size(file) > most_bytes)
                continue;
            const std::string text = read_file(file);
            if (text.find(shell::root_variable) != std::string::npos) scripts += text + "\n";
        }
        scripts_know_root_ = !scripts.empty();
        shared_.merge(shared_paths(scripts, job_->project_));
    }

    // What a shared driver imports from beside itself is a part of it, unless that may be the code under
    // test.
    [[nodiscard]] bool belongs_to_driver(const fs::path& file) const {
        static const Regex for_benchmarks("(?i)bench|perf|test");
        return !is_machine_code(file) && std::ranges::any_of(shared_, [&](const fs::path& driver) {
            const fs::path folder = driver.parent_path();
            if (!is_plain_file(driver) || !is_code(driver)) return false;
            if (folder != job_->project_ && for_benchmarks.is_in(folder.filename().native()))
                return lies_in(file, folder);
            return file.parent_path() == folder && ran_own_code_;
        });
    }

    // Code that git ignores may be a downloaded tool or library, which the sides rightly share.
    [[nodiscard]] bool seems_built_from_project(const fs::path& file, const fs::path& name) const {
        static const Regex build_folder(R"(\A(?:.?build|cmake-build|target|out|dist)[^/]*/)");
        if ((is_run_ && !ran_own_code_) || fs::exists(tree_->top / name.parent_path() / "__init__.py"))
            return true;
        const auto is_of_its_package = [&](const fs::path& other) {
            return other.parent_path() != job_->project_ && lies_in(file, other.parent_path()) &&
                   !shared_.contains(other) &&
                   job_->sources().contains(other.lexically_relative(job_->project_));
        };
        const bool is_library = (is_machine_code(file) && !command_->files.executed.contains(file)) ||
                                file.extension() == ".a" || file.extension() == ".jar" ||
                                file.extension() == ".class";
        return (is_library &&
                (build_folder.is_in(name.native()) || fs::exists(tree_->top / name.parent_path()))) ||
               std::ranges::any_of(command_->files.read, is_of_its_package);
    }

    Finding from_working_tree(const fs::path& file, const fs::path& name) {
        read_intent();
        const fs::path own = is_plain_file(tree_->top / name) ? tree_->top / name : "";
        const ForeignFile found{file, Origin::working_tree, own, have_same_bytes(file, own)};
        const bool is_source = !own.empty() || job_->sources().contains(name);
        const bool is_meant = scripts_know_root_ || std::ranges::any_of(shared_, [&](const fs::path& path) {
                                  return lies_in(file, path);
                              });
        if (!is_run_ || !is_code(file)) {
            // Tools look for their settings in every folder above the checkout.
            if (found.is_harmless || is_meant || (!is_code(file) && lies_in(tree_->top, file.parent_path())))
                return std::nullopt;
        } else if (shared_.contains(file)) {
            // A driver that opens nothing of the checkout drives nothing.
            const bool drives = reads_own_files(command_->files, *tree_) || !command_->files.is_complete;
            return own.empty() || found.is_harmless || drives ? std::nullopt : Finding(found);
        }
        if (belongs_to_driver(file)) return std::nullopt;
        return is_source || (is_code(file) && seems_built_from_project(file, name)) ? Finding(found)
                                                                                    : std::nullopt;
    }

    // An equal copy of some code counts too, since what was built from the rest may lie beside it.
    Finding copy_of_a_source(const fs::path& file) {
        constexpr std::size_t most_namesakes = 4;
        job_->sources();
        const fs::path key =
            job_->by_name_.count(file.filename()) > most_namesakes ? tail_of(file) : file.filename();
        if (!job_->by_name_.contains(key) || fs::file_size(file) == 0 ||
            (ran_own_code_ && command_->text.find(file.native()) != std::string::npos))
            return std::nullopt;
        // Projects keep copies of their build tools' scripts, and of the system's headers.
        const bool is_of_a_tool =
            !is_run_ && (is_of_the_system(file) || is_of_a_dependency(file) || contains(file, "share"));
        for (auto [each, end] = job_->by_name_.equal_range(key); each != end; ++each) {
            const fs::path own = tree_->top / each->second;
            if (command_->files.read.contains(own) || command_->files.made.contains(own) ||
                !is_plain_file(own))
                continue;
            const auto has_it = [&](const fs::path& top) {
                return have_same_bytes(file, top / each->second);
            };
            if (has_it(tree_->top) ? !is_of_a_tool && is_code(file) && tail_of(own) == tail_of(file)
                                   : has_it(job_->project_) || std::ranges::any_of(job_->trees_, has_it))
                return ForeignFile{file, Origin::installed_copy, own};
        }
        return std::nullopt;
    }

    // It has the name of a module of the checkout, or pip says that it was built from the working tree.
    Finding installed_module(const fs::path& file) {
        static const Regex module(R"(\A(.*/(?:site|dist)-packages)/(\w+(?:/.*)?(\.py|\.so))\z)");
        const Regex::Groups found = module.find(file.native());
        if (found.empty()) return std::nullopt;
        for (const fs::path& top : {tree_->folder, tree_->top}) {
            for (const char* folder : {"", "src", "lib", "python"}) {
                const fs::path own = top / folder / found[2];
                if (is_plain_file(own) && !command_->files.read.contains(own) &&
                    fs::file_size(own) + fs::file_size(file) > 0)
                    return ForeignFile{file, Origin::installed_copy, own};
            }
        }
        const auto [records, is_new] = installed_from_project_.try_emplace(found[1]);
        for (const fs::path& package : is_new ? fs::directory_iterator(found[1]) : fs::directory_iterator()) {
            if (!is_plain_file(package / "direct_url.json") || !is_plain_file(package / "RECORD")) continue;
            const Regex from_project(
                fmt::format(R"("dir_info": ?\{{\}}.*"file://{0}["/]|"file://{0}["/].*"dir_info": ?\{{\}})",
                            escape_in_pattern(job_->project_.native())));
            if (from_project.is_in(read_file(package / "direct_url.json")))
                records->second += "\n" + read_file(package / "RECORD");
        }
        const bool is_listed = records->second.find(fmt::format("\n{},", found[2])) != std::string::npos;
        return is_listed ? Finding({file, Origin::installed_copy}) : std::nullopt;
    }

    // The checkout has a program or library of this name, and the run took another.
    Finding installed_program(const fs::path& file) {
        const std::string name = unversioned_name(file);
        // The tools of a build load shared libraries of their own.
        const bool is_archive = file.extension() == ".jar" || file.extension() == ".a";
        const bool is_another_partys = is_of_the_system(file) || (is_of_a_dependency(file) && !is_archive);
        if (!tree_->build || (ran_own_code_ && is_another_partys) || own_names_read_.contains(name) ||
            !(is_archive || (is_run_ && is_machine_code(file))))
            return std::nullopt;
        for (const fs::path& top :
             own_files_.empty() ? std::vector{tree_->top, tree_->prefix} : std::vector<fs::path>()) {
            std::error_code none;
            for (const auto& entry :
                 fs::recursive_directory_iterator(top, fs::directory_options::skip_permission_denied, none)) {
                if (!entry.is_symlink(none) && entry.is_regular_file(none))
                    own_files_.emplace(unversioned_name(entry), entry);
            }
        }
        Finding found;
        for (auto [own, end] = own_files_.equal_range(name); own != end; ++own) {
            if (have_same_bytes(file, own->second)) return std::nullopt;
            if (is_archive || is_machine_code(own->second))
                found = {file, Origin::installed_copy, own->second};
        }
        return found;
    }

    Inspector* job_;
    const TracedCommand* command_;
    const Checkout* tree_;
    bool is_run_;
    bool ran_own_code_ = false;
    bool knows_intent_ = false;
    bool scripts_know_root_ = false;
    std::set<fs::path> shared_;
    std::set<std::string> own_names_read_;
    std::multimap<std::string, fs::path> own_files_;  // by name
    std::map<fs::path, std::string>
        installed_from_project_;  // the lists of files, by their folder of packages
    std::map<const Footprint*, Differing> differing_sources_;
};

std::vector<ForeignFile> Inspector::foreign_files(const TracedCommand& command) {
    ledger_.add(command.footprint);
    trees_.insert(command.tree.top);
    Search search(*this, command);
    std::vector<ForeignFile> all;
    for (const fs::path& file : command.files.read) {
        if (Finding found = search.check(file)) all.push_back(std::move(*found));
    }
    for (const fs::path& file : command.files.replaced) {
        if (search.is_replaced_too_late(file)) all.push_back({file, Origin::other_side});
    }
    // What a shared driver imports is a likelier cause than the driver.
    std::ranges::stable_sort(all, {}, [&](const ForeignFile& each) {
        return std::pair(each.is_harmless, search.is_named(each.path));
    });
    return all;
}

std::optional<ForeignFile> Inspector::shared_at_once(const TracedCommand& build) {
    return Search(*this, build).shared_at_once();
}

const std::set<fs::path>& Inspector::sources() {
    if (sources_) return *sources_;
    sources_.emplace();
    if (!git::find_working_tree(project_)) return *sources_;
    const git::WorkingTree files(project_, store::cache_folder());
    for (const fs::path& file : files.paths()) {
        const fs::path& name = *sources_->insert(file.lexically_relative(project_)).first;
        by_name_.insert({{name.filename(), name}, {tail_of(file), name}});
    }
    return *sources_;
}

std::string refusal_for(const std::string& who, const ForeignFile& foreign, const Checkout& tree) {
    const std::string own = foreign.own.empty() ? "code" : foreign.own.lexically_relative(tree.top).string();
    const std::string& file = foreign.path.native();
    const bool is_python =
        !trace::environment_holding(file).empty() || fs::exists(foreign.path.parent_path() / "__init__.py");
    std::string what;
    switch (foreign.origin) {
        case Origin::working_tree:
            if (fs::is_symlink(tree.top / "node_modules")) {
                what = file +
                       " from your working tree, to which your node_modules leads; let --build run 'npm ci'";
                break;
            }
            what = fmt::format("{} from your working tree, {}", file,
                               foreign.own.empty()
                                   ? "and its checkout has no such file; let --build make it there"
                                   : "and not its own copy; reach that by a relative path");
            break;
        case Origin::installed_copy:
            what =
                fmt::format("the installed {}, and not its own {}; {}", file, own,
                            is_python ? "let --build install it" : "run its own, or install into {prefix}");
            break;
        case Origin::other_side:
            what = fmt::format(
                "{}, which another side wrote; keep that within the checkout or {{prefix}}{}", file,
                file.find("/.m2/") != std::string::npos ? ", as with -Dmaven.repo.local={prefix}" : "");
    }
    return fmt::format(
        "{} did not run its own code: it used {}{} (or, if that is meant, give --no-isolation-check)", who,
        what, is_python && foreign.origin != Origin::other_side ? ", as with 'pip install .'" : "");
}

std::set<fs::path> shared_paths(std::string text, const fs::path& project) {
    static const Regex search_path(R"(\b(?:\w*PATH|LD_PRELOAD)=\S*)");
    search_path.replace_all(text, "");
    std::set<fs::path> paths;
    for (const fs::path& path : shell::paths_named(text, project)) paths.insert(fs::canonical(path));
    return paths;
}

bool reads_own_files(const trace::FileTrace& files, const Checkout& tree) {
    return std::ranges::any_of(files.read, [&](const fs::path& file) {
        return (tree.holds(file) || (tree.build && tree.build->made.contains(file))) && is_plain_file(file);
    });
}

}  // namespace regress::isolation
