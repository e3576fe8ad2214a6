// What goes into a build, each part under a name, so that a job can say why a cached build would not do.
#pragma once

#include "git/digest.hpp"
#include "results/row.hpp"

namespace regress::build {

class Recipe {
public:
    // A name ends the sentence "It differs in…". Of the text, only a digest is kept.
    Recipe& add(const std::string& name, std::string_view text);
    Recipe& add(const std::string& name, const std::vector<std::string>& texts);
    Recipe& add_content(const std::string& name, const fs::path& path);

    // Another's digest, under that one's names.
    Recipe& add(const Recipe& inner);

    [[nodiscard]] std::string text() const { return whole_.text(); }

    // Beside a cached build of this commit, or of the working tree on top of it.
    void write(const fs::path& home, const std::string& commit) const;

    // What sets it apart from the likest such build among these. Empty if there is none.
    [[nodiscard]] std::string against_cached(const std::vector<fs::path>& homes,
                                             const std::string& commit) const;

private:
    git::Digest whole_;
    std::map<std::string, git::Digest> parts_;
};

}  // namespace regress::build
