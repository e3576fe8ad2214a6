#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "results/report.hpp"

namespace regress {

// The values of the options that say what to measure, by the options' names.
using Recipe = std::map<std::string, std::vector<std::string>>;

struct Baseline {
    std::string name;
    Recipe recipe;
    std::string folder;  // where its commands started, from the project's top
    Report recording;
};

// The baselines of one project: a JSON file each, under .regress/baselines.
class Baselines {
public:
    static constexpr int format_version = 1;

    explicit Baselines(const std::filesystem::path& project) : folder_(project / ".regress" / "baselines") {}

    // Refuses a name that is not a plain file name.
    [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;

    [[nodiscard]] std::vector<std::string> names() const;

    // With a slash, the name is a file's path. An unknown name, a damaged file and a newer format are each a
    // UsageError.
    [[nodiscard]] Baseline load(const std::string& name) const;

    // Throws unless `save` could succeed, and would replace nothing but a baseline that we can read.
    void require_savable(const std::string& name) const;

    void save(const Baseline& baseline) const;

private:
    std::filesystem::path folder_;
};

}  // namespace regress
