#pragma once

#include <boost/core/noncopyable.hpp>
#include <map>

#include "util/fs.hpp"

namespace regress::process {

// For each file, another on the same disk that is to take its place.
using Substitutes = std::map<fs::path, fs::path>;

// While it lives, the substitutes are in place. A run thus finds them however it reaches its files: through a
// script, a run path or a build tool. Each path names a whole file at every moment.
class Substitution : boost::noncopyable {
public:
    explicit Substitution(Substitutes files);
    ~Substitution();

private:
    Substitutes files_;
};

}  // namespace regress::process
