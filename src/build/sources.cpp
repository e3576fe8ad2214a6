#include "build/sources.hpp"

#include <fmt/core.h>

#include "git/patches.hpp"
#include "results/note_kinds.hpp"
#include "store/cache.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"

namespace regress::build {

Sources::Sources(const plan::Side& side, const fs::path& root, git::Edits more)
    : side_(&side), root_(root), edits_(std::move(more)) {
    if (side.spec != nullptr) patches_ = side.spec->build.patches;
    if (side.edits) edits_.insert(side.edits->begin(), side.edits->end());
    try {
        if (side.commit) {
            parts_ = git::parts_of(git::Repository(root), side.commit->id, side.pins);
        } else {
            working_tree_.emplace(root, store::cache_folder());
        }
    } catch (const TransientFailure& transient) {
        blame_checkout(transient);
    }
}

void Sources::blame_checkout(const std::exception& error) const {
    throw TransientFailure(fmt::format("{} could not be checked out: {}",
                                       side_->name.empty() ? "the project" : side_->name, error.what()));
}

std::string Sources::content() const {
    std::string text = (working_tree_ ? working_tree_->content() : git::content_of(parts_)) +
                       (side_->edits || !edits_.empty() ? git::digest_of(edits_) : "");
    for (const fs::path& patch : patches_) text += git::Digest().add_content(fs::canonical(patch)).text();
    return text;
}

std::string Sources::base() const {
    if (side_->commit) return plan::full_version_of({.commit = side_->commit, .pins = side_->pins});
    const auto repository = git::Repository::around(root_);
    return repository ? repository->find("HEAD").value_or(Commit()).id : "";
}

void Sources::describe(Recipe& recipe) const {
    for (const fs::path& patch : patches_) recipe.add_content("--patch", fs::canonical(patch));
    for (const auto& [path, version] : edits_) recipe.add(path, version.id + " edited");
    for (const fs::path& file : working_tree_ ? working_tree_->own_files() : std::vector<fs::path>())
        recipe.add_content(file.lexically_relative(root_), file);
}

void Sources::copy_to(const fs::path& tree) const {
    try {
        if (working_tree_) {
            working_tree_->copy_to(tree);
            git::apply_edits(edits_, tree);
        } else {
            git::check_out(parts_, tree, edits_);
        }
        for (const fs::path& patch : patches_) git::apply_if_it_applies(patch, tree);
    } catch (const TransientFailure& transient) {
        blame_checkout(transient);
    }
}

std::vector<Note> Sources::gaps_in(const fs::path& tree) const {
    std::vector<Note> gaps;
    for (const git::Part& part : parts_) {
        if (!part.repository) gaps.push_back(note::empty_submodule(part.path));
    }
    const fs::path attributes = tree / ".gitattributes";
    if (fs::is_regular_file(attributes) && read_file(attributes).find("filter=lfs") != std::string::npos &&
        process::find_program({{"git-lfs"}, tree, inherited_environment()}).empty()) {
        gaps.push_back(note::lfs_pointers());
    }
    return gaps;
}

}  // namespace regress::build
