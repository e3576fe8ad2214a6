#pragma once

#include <sys/types.h>

#include <map>
#include <string>

namespace regress::profile {

// Finds the files of a process that may have other mounts than we have, as one in a container does.
class Mounts {
public:
    explicit Mounts(pid_t process) : process_(process) {}

    // Our own path to it. Where we have none, or it is no absolute path, it stays as it is.
    const std::string& outside(const std::string& path);

    // A path that leads to it while the process lives.
    [[nodiscard]] std::string through_process(const std::string& path) const;

private:
    pid_t process_;
    std::map<std::string, std::string> known_;
};

// The id by which a thread knows itself, which differs in a container.
pid_t inner_id_of(pid_t thread);

}  // namespace regress::profile
