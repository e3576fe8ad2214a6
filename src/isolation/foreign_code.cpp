#include "isolation/foreign_code.hpp"

#include <algorithm>
#include <map>
#include "isolation/file_kinds.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::isolation {

namespace {

using Origin = ForeignFile::Origin;

bool is_own(const fs::path& file, const build::BuildTree& tree) {
    return lies_in(file, tree.top) || (!tree.prefix.empty() && lies_in(file, tree.prefix));
}

bool is_plain_file(const fs::path& file) {
    std::error_code none;
    return fs::is_regular_file(file, none);
}

bool have_same_bytes(const fs::path& a, const fs::path& b) {
    return fs::file_size(a) == fs::file_size(b) && read_file(a) == read_file(b);
}

// A library's name without its version, which may differ between the sides.
std::string unversioned_name(const fs::path& file) {
    const std::string name = file.filename();
    const std::size_t ending = name.find(".so.");
    return ending == std::string::npos ? name : name.substr(0, ending) + ".so";
}

class ForeignFileSearch {
public:
    explicit ForeignFileSearch(const TracedRun& run) : run_(&run) {
        for (const fs::path& file : run.files.read) {
            if (!is_own(file, run.tree) || !is_plain_file(file)) continue;
            own_names_read_.insert(unversioned_name(file));
            ran_own_code_ = ran_own_code_ || is_code(file);
        }
    }

    std::optional<ForeignFile> check(const fs::path& file) {
        if (is_own(file, run_->tree) || !is_plain_file(file)) return std::nullopt;
        const bool is_in_project =
            lies_in(file, run_->project) && !is_of_a_dependency("/" / file.lexically_relative(run_->project));
        std::optional<ForeignFile> found;
        if (run_->is_of_a_revision) found = is_in_project ? from_working_tree(file) : installed_module(file);
        if (!found && !is_in_project) found = installed_program(file);
        // The user may have edited a source of theirs during a build.
        if (!found && (!is_in_project || is_machine_code(file)) && is_from_other_build(file))
            found = {file, Origin::other_build};
        return found;
    }

private:
    // What a shared driver imports from beside itself is a part of it, unless that may be the code under
    // test.
    [[nodiscard]] bool belongs_to_driver(const fs::path& file) const {
        static const Regex for_benchmarks("(?i)bench|perf|test");
        return std::ranges::any_of(run_->shared, [&](const fs::path& driver) {
            const fs::path folder = driver.parent_path();
            if (folder != run_->project && for_benchmarks.is_in(folder.filename().native()))
                return lies_in(file, folder) && !is_machine_code(file);
            return file.parent_path() == folder && ran_own_code_ && !is_machine_code(file);
        });
    }

    // A file that only the working tree has may be a downloaded tool or library, which the sides rightly
    // share.
    [[nodiscard]] bool seems_built_from_project(const fs::path& file, const fs::path& own) const {
        static const Regex build_folder(R"(\A(?:.?build|cmake-build|target|out|dist)[^/]*/)");
        if (!ran_own_code_ || fs::exists(own.parent_path() / "__init__.py")) return true;
        return is_machine_code(file) && !run_->files.executed.contains(file) &&
               build_folder.is_in(file.lexically_relative(run_->project).native());
    }

    [[nodiscard]] std::optional<ForeignFile> from_working_tree(const fs::path& opened) const {
        const fs::path file = source_of(opened);
        const fs::path name = file.lexically_relative(run_->project);
        if (*name.begin() == ".git" || *name.begin() == own_folder || !is_plain_file(file) || !is_code(file))
            return std::nullopt;
        const fs::path own = run_->tree.top / name;
        const bool has_own = is_plain_file(own);
        if (has_own && have_same_bytes(file, own)) return std::nullopt;
        if (run_->shared.contains(file)) {
            // A driver that opens nothing of the checkout drives nothing.
            if (!has_own || reads_own_files(*run_) || !run_->files.is_complete) return std::nullopt;
        } else if (belongs_to_driver(file) || (!has_own && !seems_built_from_project(file, own))) {
            return std::nullopt;
        }
        return ForeignFile{file, Origin::working_tree, has_own ? own : ""};
    }

    [[nodiscard]] std::optional<ForeignFile> installed_module(const fs::path& opened) const {
        static const Regex module(R"(/(?:site|dist)-packages/((\w+)(?:/.*)?\.py)\z)");
        const fs::path file = source_of(opened);
        const Regex::Groups found = module.find(file.native());
        if (found.empty() || !is_plain_file(file)) return std::nullopt;
        for (const fs::path& top : {run_->tree.folder, run_->tree.top}) {
            for (const char* folder : {"", "src", "lib", "python"}) {
                const fs::path own = top / folder / found[1];
                if (is_plain_file(own) && !run_->files.read.contains(own) && !have_same_bytes(file, own))
                    return ForeignFile{file, Origin::installed_copy, own};
            }
        }
        return std::nullopt;
    }

    // The checkout has a program or library of this name, and the run took another.
    std::optional<ForeignFile> installed_program(const fs::path& file) {
        const std::string name = unversioned_name(file);
        const bool is_another_partys = is_of_the_system(file) || is_of_a_dependency(file);
        const bool is_suspect = !is_another_partys || !ran_own_code_ || other_build_at(change_time(file));
        if (!is_suspect || run_->tree.built.end == 0 || own_names_read_.contains(name) ||
            run_->tree.built.holds(change_time(file)) || !is_machine_code(file))
            return std::nullopt;
        if (own_files_.empty()) list_own_files();
        std::optional<ForeignFile> found;
        for (auto [own, end] = own_files_.equal_range(name); own != end; ++own) {
            if (!is_machine_code(own->second)) continue;
            if (have_same_bytes(file, own->second)) return std::nullopt;
            found = {file, other_build_at(change_time(file)) ? Origin::other_build : Origin::installed_copy,
                     own->second};
        }
        return found;
    }

    void list_own_files() {
        for (const fs::path& top : {run_->tree.top, run_->tree.prefix}) {
            std::error_code none;
            for (const fs::directory_entry& entry :
                 fs::recursive_directory_iterator(top, fs::directory_options::skip_permission_denied, none)) {
                if (!entry.is_symlink(none) && entry.is_regular_file(none))
                    own_files_.emplace(unversioned_name(entry), entry);
            }
        }
    }

    [[nodiscard]] bool other_build_at(std::int64_t moment) const {
        return std::ranges::any_of(run_->builds, [&](const store::TimeSpan& build) {
            return build != run_->tree.built && build.holds(moment);
        });
    }

    // What an earlier build fetched, the side's own build has found and accepted.
    [[nodiscard]] bool is_from_other_build(const fs::path& file) const {
        const std::int64_t written = change_time(file);
        if (is_of_the_system(file) || is_of_a_dependency(file) || source_of(file) != file ||
            !other_build_at(written))
            return false;
        return written >= run_->tree.built.start || !ran_own_code_;
    }

    const TracedRun* run_;
    bool ran_own_code_ = false;
    std::set<std::string> own_names_read_;
    std::multimap<std::string, fs::path> own_files_;  // by name
};

}  // namespace

std::optional<ForeignFile> find_foreign_file(const TracedRun& run) {
    ForeignFileSearch search(run);
    // A shared driver comes last, since what it imports is the likelier cause.
    std::vector<fs::path> files(run.files.read.begin(), run.files.read.end());
    std::ranges::stable_partition(files, [&](const fs::path& file) { return !run.shared.contains(file); });
    for (const fs::path& file : files) {
        if (auto found = search.check(file)) return found;
    }
    return std::nullopt;
}

bool reads_own_files(const TracedRun& run) {
    return std::ranges::any_of(
        run.files.read, [&](const fs::path& file) { return is_own(file, run.tree) && is_plain_file(file); });
}

}  // namespace regress::isolation
