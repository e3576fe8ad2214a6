// How a repository's objects and refs are read: through libgit2, or through the `git` program where libgit2
// cannot open it, as with reftable, SHA-256 or a newer extension. No other folder includes this.
#pragma once

#include <boost/core/noncopyable.hpp>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "git/git.hpp"
#include "results/report.hpp"

namespace regress::git {

inline constexpr std::size_t sha1_digits = 40;

struct CommitHeader {
    std::string tree;
    std::vector<std::string> parents;  // also those that a shallow clone lacks
    std::int64_t time = 0;             // when it was committed
};

// From the lines with which git stores a commit.
CommitHeader parse_header(std::string_view lines);

struct Location {
    GitPlace place;
    fs::path common_folder;
    std::size_t id_digits = sha1_digits;
};

// Each throws TransientFailure if the repository cannot be read, which is not the same as lacking the thing.
class Reader : boost::noncopyable {
public:
    virtual ~Reader() = default;

    [[nodiscard]] virtual const Location& location() const = 0;

    [[nodiscard]] virtual std::optional<Commit> find(const std::string& revision) const = 0;
    [[nodiscard]] virtual std::optional<CommitHeader> header_of(const std::string& commit) const = 0;

    // The object that each names, by its full name.
    [[nodiscard]] virtual std::map<std::string, std::string> tags() const = 0;

    // These fetch what a partial clone lacks.
    [[nodiscard]] virtual std::optional<std::string> blob_at(const std::string& commit,
                                                             const fs::path& path) const = 0;
    [[nodiscard]] virtual std::string content_of(const std::string& blob) const = 0;
    [[nodiscard]] virtual std::size_t size_of(const std::string& blob) const = 0;
    [[nodiscard]] virtual std::map<std::string, std::string> submodules(const std::string& commit) const = 0;
};

enum class Form : std::uint8_t { with_working_tree, bare };

// Null if libgit2 cannot open it.
std::unique_ptr<Reader> library_reader(const fs::path& root, Form form);

// Where git finds the repository at `root`. Throws UsageError with git's reason.
Location locate(const fs::path& root, Form form);
std::unique_ptr<Reader> program_reader(Location location);

}  // namespace regress::git
