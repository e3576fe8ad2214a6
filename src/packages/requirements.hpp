// pip's requirements files. Versions and markers are left to the solver.
#pragma once

#include "packages/manager.hpp"

namespace regress::packages {

struct Requirements {
    std::vector<std::string> sources;  // options, as --name=value
    std::vector<std::string> wanted;
    std::vector<std::string> constraints;
    std::vector<std::string>
        projects;  // the lines that name a folder or an editable, which would be built in place
};

// With the files that it includes. A relative path of a wheel starts from `home`. Throws FileError.
Requirements read_requirements(const fs::path& file, const FileReader& read, const fs::path& home);

// "name==1.0" or "name @ URL". Absent for anything else.
std::optional<Package> pin_in(std::string_view line);
std::string line_for(const Package& package);

// Each index after the first becomes an extra one.
std::string requirements_text(const std::vector<std::string>& sources, const std::vector<std::string>& lines);

}  // namespace regress::packages
