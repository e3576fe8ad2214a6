#pragma once

#include <boost/core/noncopyable.hpp>
#include <cerrno>
#include <cstdlib>
#include <string>

#include "util/folders.hpp"

namespace regress::inline util {

// A new folder among the system's temporary files, which goes with all that it holds.
class TemporaryFolder : boost::noncopyable {
public:
    TemporaryFolder() : name_(fs::absolute(fs::temp_directory_path()) / "regress-XXXXXX") {
        if (mkdtemp(name_.data()) == nullptr)
            throw fs::filesystem_error("cannot make a folder", name_, {errno, std::generic_category()});
    }
    ~TemporaryFolder() { remove_tree(name_); }

    [[nodiscard]] fs::path path() const { return name_; }

private:
    std::string name_;
};

}  // namespace regress::inline util
