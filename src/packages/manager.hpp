// The package managers do the solving and installing, with the user's own indexes and settings.
#pragma once

#include <functional>
#include <optional>

#include "packages/package.hpp"
#include "process/command.hpp"
#include "util/failure.hpp"
#include "util/interface.hpp"

namespace regress::packages {

// A manager said no. That tells nothing of the packages' speed.
class Refusal : public TransientFailure {
public:
    Refusal(const std::string& what, std::string its_words)
        : TransientFailure(what), words(std::move(its_words)) {}

    std::string words;  // which may name the packages at fault
};

// No Failure, since a search must not skip past it: the points that were left would take the blame.
class IndexDown : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// A file's bytes, from the disk or from a commit. Absent if there is no such file.
using FileReader = std::function<std::optional<std::string>(const fs::path&)>;

// All of these throw Refusal and IndexDown.
class Manager : public Interface {
public:
    [[nodiscard]] virtual std::string name() const = 0;

    // The pinned packages and all that those need, the latter at their preferred versions.
    [[nodiscard]] virtual PackageSet solve(const PackageSet& pinned, const PackageSet& preferred) const = 0;

    // At least the versions from one to the other, both included, that are not yanked.
    [[nodiscard]] virtual std::vector<std::string> versions(const PackageSet& context, const Package& from,
                                                            const Package& to) const = 0;

    // Makes a new environment with just these.
    virtual void install(const PackageSet& set, const fs::path& folder) const = 0;
    [[nodiscard]] virtual PackageSet installed_in(const fs::path& folder) const = 0;

    // Builds the package from its sources into an empty folder, and `packed_in` then gives it from there.
    virtual void pack(const PackageSet& context, const std::string& name, const fs::path& checkout,
                      const fs::path& folder) const = 0;
    [[nodiscard]] virtual Package packed_in(const fs::path& folder, const Package& like) const = 0;

    // The texts, by their paths, that make a project with that lock file install these packages instead.
    [[nodiscard]] virtual Params lock_files(const PackageSet& set, const fs::path& lock,
                                            const FileReader& read) const = 0;

    // What a command in that environment gets. An empty value removes a variable.
    [[nodiscard]] virtual Environment variables(const fs::path& folder) const = 0;
    [[nodiscard]] virtual fs::path programs() const { return "bin"; }

    // The part of an environment that has to lie beside the scripts, if any.
    [[nodiscard]] virtual fs::path part_of_checkout() const { return {}; }
};

const Manager& pip();
const Manager& uv();
const Manager& conda();
const Manager& npm();

// Runs a manager's program, and gives all that it printed. `task` follows "could not".
std::string ask(const std::vector<std::string>& words, const fs::path& folder, const std::string& task,
                const Environment& variables = {});

// Throws IndexDown if what `ask` gave tells of an index that did not answer.
void require_answers(const std::string& output, const std::string& program);

bool is_on_path(const std::string& program);

}  // namespace regress::packages
