#pragma once

#include "build/build.hpp"
#include "isolation/search_paths.hpp"
#include "results/note.hpp"

namespace regress::build {

// For a command of that tree.
trace::Tracing tracing_of(const BuildTree& tree, const fs::path& project);

// The build is to be made again from clean sources, and will go otherwise.
class StartOver : public std::exception {};

// Runs a job's builds so that each uses its own sources and leaves the user's environments alone. What one
// build shows to be needed, all later ones get.
class IsolatedBuilds {
public:
    explicit IsolatedBuilds(const fs::path& project) : inspector_(project) {}

    // Gives how it failed, as the end of a sentence, or nothing. Leaves its footprint beside the tree, where
    // that of an earlier build there is taken in. Throws StartOver, or TransientFailure for what has no cure.
    std::string run(const Build& build, const BuildTree& tree, const store::CacheRecord& record,
                    process::Executor& executor, const fs::path& scratch, Notes& notes);

    // Makes what the command needs in the tree's {prefix}.
    [[nodiscard]] process::Command command_for(const Build& build, const BuildTree& tree) const;

    [[nodiscard]] isolation::Inspector& inspector() { return inspector_; }

    // Throws TransientFailure if that tree's build turned out to have used a product of one that ran beside
    // it.
    void require_apart(const BuildTree& tree) const;

private:
    void check_builds_at_once(const isolation::TracedCommand& latest, const std::string& subject);

    std::vector<std::pair<isolation::TracedCommand, std::string>> at_once_;  // with their subjects
    Params refusals_;                                                        // of those, by owner
    isolation::Inspector inspector_;
    isolation::SearchPaths search_paths_;
    bool needs_python_layers_ = false;
    bool only_watches_ = false;
};

}  // namespace regress::build
