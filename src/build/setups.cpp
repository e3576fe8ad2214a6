#include "build/setups.hpp"

#include <fmt/core.h>

#include "build/manifest.hpp"
#include "build/shared_files.hpp"
#include "git/digest.hpp"
#include "isolation/file_kinds.hpp"
#include "shell/paths.hpp"
#include "util/clock.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"

namespace regress::build {
namespace {

// Not "tree" and "prefix", which no other side may use.
constexpr const char* setup_top = "setup";
constexpr const char* setup_prefix = "layer";
constexpr const char* list_of_bound = "bound";

Build setup_of(Build build) {
    build.line = build.spec().setup;
    build.is_setup = true;
    return build;
}

// From the top. A folder stands for all that is in it.
std::set<fs::path> inputs_in(const Build& build, const fs::path& top) {
    std::set<fs::path> inputs;
    for (const std::string& pattern : build.spec().setup_inputs) {
        for (const fs::path& match : shell::paths_matching(top / build.start(), pattern)) {
            const fs::path name = (match / "").lexically_normal().parent_path().lexically_relative(top);
            if (*name.begin() != ".." && fs::exists(match) && !isolation::is_of_a_package("/" / name))
                inputs.insert(name);
        }
    }
    return inputs;
}

// The scripts and links that name the folder in which they were made, as a virtual environment's do.
std::vector<std::string> files_bound_to(const fs::path& home) {
    constexpr std::uintmax_t most_bytes = 1U << 20U;
    std::vector<std::string> bound;
    for (const char* part : {setup_top, setup_prefix}) {
        for (const fs::directory_entry& file : fs::recursive_directory_iterator(home / part)) {
            if (!file.is_symlink() && (!file.is_regular_file() || file.file_size() > most_bytes)) continue;
            const std::string text = file.is_symlink() ? fs::read_symlink(file).string() : read_file(file);
            if (text.find(home.native()) != std::string::npos && text.find('\0') == std::string::npos)
                bound.push_back(file.path().lexically_relative(home));
        }
    }
    return bound;
}

std::string moved_to(const BuildTree& tree, const fs::path& home, std::string text) {
    for (const auto& [from, to] : {std::pair((home / setup_top).string(), tree.top.string()),
                                   {(home / setup_prefix).string(), tree.prefix.string()}}) {
        for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
            text.replace(at, from.size(), to);
    }
    return text;
}

void rebind(const fs::path& home, const BuildTree& tree) {
    for (const std::string& name : split(read_file(home / list_of_bound), '\0')) {
        if (name.empty()) continue;
        const fs::path original = home / name;
        const fs::path copy = moved_to(tree, home, original);
        fs::remove(copy);
        if (fs::is_symlink(original)) {
            fs::create_symlink(moved_to(tree, home, fs::read_symlink(original)), copy);
            continue;
        }
        git::write_plainly(copy, moved_to(tree, home, read_file(original)));
        fs::permissions(copy, fs::status(original).permissions());
    }
}

// A setup that did not see a file of the commit must not replace it, as `npm install` would a lock file.
void require_no_clash(const Build& build, const fs::path& made, const fs::path& sources) {
    const std::set<fs::path> inputs = inputs_in(build, sources);
    for (fs::recursive_directory_iterator entry(made), end; entry != end; ++entry) {
        const fs::path name = entry->path().lexically_relative(made);
        const fs::file_status own = fs::symlink_status(sources / name);
        if (!fs::exists(own) || inputs.contains(name) || inputs.contains(".")) {
            entry.disable_recursion_pending();
        } else if (!(fs::is_directory(own) && fs::is_directory(entry->symlink_status())) &&
                   !isolation::have_same_bytes(*entry, sources / name)) {
            throw TransientFailure(fmt::format(
                "{} made {}, which would replace the project's own; name that file in --setup-input",
                setup_of(build).subject(), name.string()));
        }
    }
}

}  // namespace

std::string Setups::key_for(const Build& build, const fs::path& top) {
    if (build.spec().setup.empty()) return "";
    git::Digest digest;
    digest.add(setup_of(build).cache_key());
    for (const fs::path& name : inputs_in(build, top))
        digest.add(name.native()).add_content(fs::canonical(top / name));
    return digest.text();
}

void Setups::run(const Build& build, const fs::path& top, store::CacheEntry& entry, Notes& notes) {
    const Build setup = setup_of(build);
    const fs::path& home = entry.folder();
    BuildTree tree = setup.tree_at(home / setup_top, home / setup_prefix);
    tree.links.clear();
    const std::set<fs::path> inputs = inputs_in(build, top);
    const fs::path root = git::project_root(build.side->spec->folder);
    for (const fs::path& name : inputs) {
        if (shell::paths_named(setup.line, root).contains(root / name))
            throw OptionError(
                option::setup,
                "it names your own {}, so every commit would get the same; name it by a relative path",
                name.string());
        fs::create_directories((tree.top / name).parent_path());
        fs::copy(top / name, tree.top / name, fs::copy_options::recursive | fs::copy_options::skip_existing);
    }
    progress_->step("Setting up for " + build.title());
    store::CacheRecord record{
        .project = root, .title = "the setup of " + build.title(), .digest = key_for(build, top)};
    const double start = job_seconds();
    const std::string error =
        isolated_->run(setup, tree, record, *executor_, workspace_->new_folder(), notes);
    if (!error.empty()) {
        failures_[record.digest] =
            fmt::format("{}\n  | It saw only the {} of --setup-input; name there all that it reads.", error,
                        count_of(inputs.size(), "file"));
        return;
    }
    record.seconds = job_seconds() - start;
    for (const fs::path& name : inputs) {
        if (isolation::have_same_bytes(top / name, tree.top / name)) fs::remove(tree.top / name);
    }
    write_cached_file(home / list_of_bound, join(files_bound_to(home), std::string(1, '\0')));
    for (const fs::path& part : {tree.top, tree.prefix}) share_files(part, *cache_);
    write_manifest(home);
    entry.keep(record);
}

const store::CacheEntry& Setups::entry_for(const Build& build, const fs::path& top, Notes& notes) {
    const std::string key = key_for(build, top);
    const auto will_do = [](const store::CacheEntry& entry) {
        return entry.record() && matches_manifest(entry.folder());
    };
    while (!held_.contains(key) && !failures_.contains(key)) {
        store::CacheEntry entry =
            cache_->claim_build(key, process::Hold::shared, will_do, process::Backoff());
        if (!entry.record() && !failures_.contains(key)) run(build, top, entry, notes);
        if (!entry.record()) continue;
        entry.share();
        held_.emplace(key, std::move(entry));
    }
    if (failures_.contains(key)) throw TransientFailure(setup_of(build).subject() + " " + failures_.at(key));
    return held_.at(key);
}

void Setups::furnish(const Build& build, const BuildTree& tree, const fs::path& sources, Notes& notes) {
    if (build.spec().setup.empty()) return;
    const fs::path home = homes_[tree.top] = entry_for(build, tree.top, notes).folder();
    require_no_clash(build, home / setup_top, sources);
    lay_files_over(home / setup_top, tree.top, true);
    lay_files_over(home / setup_prefix, tree.prefix, true);
    rebind(home, tree);
}

void Setups::require_kept(const Build& build, const BuildTree& tree) const {
    if (!homes_.contains(tree.top) || build.spec().setup.empty()) return;
    if (const std::string file = first_altered(homes_.at(tree.top)); !file.empty())
        throw OptionError(
            option::setup,
            "{} wrote into {}, which all checkouts share; do that in --setup, or install in --build",
            build.subject(), file.substr(file.find('/') + 1));
}

}  // namespace regress::build
