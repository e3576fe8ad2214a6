// What pip and uv have in common.
#pragma once

#include "packages/requirements.hpp"

namespace regress::packages {

class PythonManager : public Manager {
public:
    // `like` gives the interpreter and the home. A list of nothing but pins is taken as it is even if its
    // packages object to each other, as those of a real environment may.
    [[nodiscard]] PackageSet solve_list(const Requirements& list, PackageSet like) const;

    [[nodiscard]] PackageSet solve(const PackageSet& pinned, const PackageSet& preferred) const override;
    void install(const PackageSet& set, const fs::path& folder) const override;
    [[nodiscard]] PackageSet installed_in(const fs::path& folder) const override;
    [[nodiscard]] Package packed_in(const fs::path& folder, const Package& like) const override;
    [[nodiscard]] Params lock_files(const PackageSet& set, const fs::path& lock,
                                    const FileReader& read) const override;
    [[nodiscard]] Environment variables(const fs::path& folder) const override;

    // To an environment that exists, without what they need.
    void add(const PackageSet& set, const fs::path& folder) const;

    // The one that a list gets which names none.
    [[nodiscard]] virtual Package default_interpreter(const fs::path& home) const = 0;

protected:
    static std::string interpreter_of(const PackageSet& set);
    static std::vector<std::string> lines_for(const PackageSet& set);

    // `options` name the files to read. `scratch` is a folder.
    [[nodiscard]] virtual std::vector<Package> resolve(const PackageSet& like,
                                                       const std::vector<std::string>& options,
                                                       const fs::path& scratch) const = 0;
    virtual void make_environment(const PackageSet& like, const fs::path& folder) const = 0;

    // The words that start its `pip` for that environment.
    [[nodiscard]] virtual std::vector<std::string> installer(const fs::path& folder) const = 0;

private:
    [[nodiscard]] PackageSet solved(const Requirements& list, PackageSet like, bool with_dependencies) const;
};

const PythonManager& python_manager(bool prefers_uv);

// The user's settings must not send an installation anywhere else.
inline const Environment only_into_the_environment{
    {"PIP_USER", "0"},        {"PIP_TARGET", ""},    {"PIP_PREFIX", ""},
    {"PIP_ROOT", ""},         {"PYTHONPATH", ""},    {"PYTHONHOME", ""},
    {"UV_SYSTEM_PYTHON", ""}, {"PIP_NO_INPUT", "1"}, {"PIP_DISABLE_PIP_VERSION_CHECK", "1"}};

}  // namespace regress::packages
