// Which commits of a range edit what. Each question throws TransientFailure.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "git/repository.hpp"

namespace regress::git {

// The commits that `to` has and `from` lacks.
class Authorship {
public:
    Authorship(Repository repository, std::string from, std::string to);

    // The files of each commit, by its id. A merge has none.
    [[nodiscard]] std::map<std::string, std::vector<std::string>> files() const;

    struct Edits {
        std::string file;
        std::set<std::string> commits;
        std::set<std::string> lasting;  // those of which a line is still there
    };

    // Of a function as `to` has it. Without a line, its definition is looked for by its name.
    [[nodiscard]] Edits edits_of(const std::string& name, std::string file, std::size_t line) const;

private:
    [[nodiscard]] std::pair<std::string, std::size_t> definition_of(const std::string& name,
                                                                    const std::string& file) const;

    Repository repository_;
    std::string from_;
    std::string to_;
};

}  // namespace regress::git
