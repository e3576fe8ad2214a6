#pragma once

#include <boost/core/noncopyable.hpp>
#include <set>
#include <string_view>

#include "util/errors.hpp"

namespace regress::process {

using Cpus = std::set<int>;

// The CPUs that this process may run on.
Cpus allowed_cpus();

// The one that it is on now.
int current_cpu();

// "2", "0,2", "4-7" or "all". Refuses CPUs that are not allowed.
Cpus parse_cpus(std::string_view list, const Place& place);

// The same for another machine. "all" gives none, which confines nothing.
Cpus parse_cpus_elsewhere(std::string_view list, const Place& place);

// Confines this thread, and so the children that it starts, while the object lives. No CPUs, no change.
class ScopedAffinity : boost::noncopyable {
public:
    explicit ScopedAffinity(const Cpus& cpus);
    ~ScopedAffinity();

private:
    Cpus before_;
};

}  // namespace regress::process
