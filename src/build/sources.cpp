#include "build/sources.hpp"

#include <fmt/core.h>

#include "results/note_kinds.hpp"
#include "store/cache.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"

namespace regress::build {

Sources::Sources(const plan::Side& side, const fs::path& root) : side_(&side) {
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
    return (working_tree_ ? working_tree_->content() : git::content_of(parts_)) +
           (side_->edits ? git::digest_of(*side_->edits) : "");
}

void Sources::copy_to(const fs::path& tree) const {
    try {
        const git::Edits edits = side_->edits ? *side_->edits : git::Edits();
        if (working_tree_) {
            working_tree_->copy_to(tree);
            git::apply_edits(edits, tree);
        } else {
            git::check_out(parts_, tree, edits);
        }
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
