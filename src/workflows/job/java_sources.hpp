#pragma once

#include <map>
#include <set>

#include "results/profile.hpp"
#include "util/fs.hpp"

namespace regress::job {

// Finds a class's source in a project. The JVM tells only its package and its name.
class JavaSources {
public:
    explicit JavaSources(fs::path top);

    // Gives a frame of a flight recording its file and its method's first line. A class of a package that the
    // project lacks is a library's, unless the project has no such sources at all.
    void place(Frame& frame);

private:
    [[nodiscard]] Frame placed(Frame frame) const;

    fs::path top_;
    std::multimap<std::string, fs::path> files_;  // by their stems, from the top
    std::set<std::string> folders_;               // that hold them, and each end of their paths
    std::map<Frame, Frame> known_;
};

}  // namespace regress::job
