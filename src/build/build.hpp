// One build: what it is, what names it in the cache, and running it.
#pragma once

#include <string>

#include "build/build_tree.hpp"
#include "build/recipe.hpp"
#include "plan/sides.hpp"

namespace regress::build {

// A digest of the --via that led here. Images that share a cache need not share their headers and libraries.
inline constexpr const char* place_variable = "REGRESS_PLACE";

struct Build {
    const plan::Side* side;
    std::string line;  // empty where there is nothing to build
    shell::Placeholders values;
    bool at_top = false;  // of the tree, wherever the user stands
    bool is_setup = false;

    // These two are set by BuildCache::supplied.
    std::shared_ptr<const PackageEnvironment> packages;
    git::Edits lock_files;

    // The command and variables as they will be, but for {prefix}.
    [[nodiscard]] std::string text() const;

    // The digest of all that decides what the build makes, its sources apart.
    [[nodiscard]] std::string inputs_digest() const;
    // The same, with the environment that the build inherits.
    [[nodiscard]] Recipe recipe() const;
    [[nodiscard]] std::string cache_key() const { return recipe().text(); }

    // Where commands start, from the top.
    [[nodiscard]] fs::path start() const;

    // The build tree at this place, with the folder where commands start.
    [[nodiscard]] BuildTree tree_at(const fs::path& top, const fs::path& prefix) const;

    // "commit 1a2b3c4d5e (the build 'make')": the subject of a failure's sentence.
    [[nodiscard]] std::string subject() const;
    [[nodiscard]] std::string title() const;

    [[nodiscard]] process::Command command_in(const BuildTree& tree) const;

    // The outcome's problem ends that sentence, and quotes the output. Throws TransientFailure or DiskFull
    // where the sources are not to blame.
    [[nodiscard]] process::Outcome run(const process::Command& command,
                                       const std::optional<trace::Tracing>& tracing,
                                       process::Executor& executor) const;

    [[nodiscard]] const settings::BuildSpec& spec() const { return side->spec->build; }
};

// Beside a tree that is built in, and beside the artifacts that are kept of it.
inline constexpr const char* links_folder = "links";

// A variant at a revision runs in the `regress` that this revision builds.
inline constexpr const char* own_product = "build/regress";

// The values of the placeholders in the side's commands, for one benchmark.
shell::Placeholders placeholders_of(const plan::Side& side, const BenchmarkId& id);

// What the side needs built for that benchmark.
Build build_for(const plan::Side& side, const plan::Planned& planned);

}  // namespace regress::build
