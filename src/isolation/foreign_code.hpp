// Whether a build or a run in a private checkout used files that are not its own. Two things make one
// foreign:
//
// - It is the project's, from elsewhere: in the working tree, or an installed copy.
// - It is another side's product: in that side's checkout, or written by its build or run.
#pragma once

#include <cstdint>
#include <vector>

#include "isolation/footprint.hpp"

namespace regress::isolation {

struct TracedCommand {
    trace::FileTrace files;
    Checkout tree;
    Footprint footprint;
    std::string text;  // its command lines and variables, which may name what it shares on purpose
    bool is_of_a_revision = false;  // or is compared with one; if not, the working tree's code is its own too
};

struct ForeignFile {
    enum class Origin : std::uint8_t { working_tree, installed_copy, other_side };

    fs::path path;
    Origin origin;
    fs::path own;              // what the checkout has in its place, if anything
    bool is_harmless = false;  // in the working tree, and equal to that; what lies beside it may not be
};

// What a job knows of the project and its sides.
class Inspector {
public:
    explicit Inspector(fs::path project) : project_(std::move(project)) {}

    // Enters it in the ledger. Harmless files come last.
    std::vector<ForeignFile> foreign_files(const TracedCommand& command);

    // For a build that ran beside others, whose footprints may have come in since: a file of theirs that it
    // used.
    std::optional<ForeignFile> shared_at_once(const TracedCommand& build);

    // The files that git sees in the working tree, from its top.
    const std::set<fs::path>& sources();

    [[nodiscard]] const fs::path& project() const { return project_; }
    [[nodiscard]] Ledger& ledger() { return ledger_; }

private:
    class Search;

    fs::path project_;
    Ledger ledger_;
    std::set<fs::path> trees_;  // of the sides
    std::optional<std::set<fs::path>> sources_;
    std::multimap<fs::path, fs::path> by_name_;  // the same, by name, and by folder and name
};

// The error for one that has no cure: what was used, and the next step. `who` is the sentence's subject.
std::string refusal_for(const std::string& who, const ForeignFile& foreign, const Checkout& tree);

// The files in the working tree that the text names. A folder is not shared by putting it in a search path.
std::set<fs::path> shared_paths(std::string text, const fs::path& project);

// Whether it opened any file of its checkout or its {prefix}, or one that its build made.
bool reads_own_files(const trace::FileTrace& files, const Checkout& tree);

}  // namespace regress::isolation
