#include "profile/mounts.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <sstream>
#include <vector>

#include "util/folders.hpp"

namespace regress::profile {
namespace {

struct Mount {
    std::string device;
    fs::path root;  // within that device
    fs::path point;
};

std::vector<Mount> mounts_of(const std::string& process) {
    std::ifstream file(fmt::format("/proc/{}/mountinfo", process));
    std::vector<Mount> mounts;
    for (std::string line; std::getline(file, line);) {
        std::string number;
        std::string device;
        std::string root;
        std::string point;
        std::istringstream(line) >> number >> number >> device >> root >> point;
        mounts.push_back({device, boost::replace_all_copy(root, "\\040", " "),
                          boost::replace_all_copy(point, "\\040", " ")});
    }
    return mounts;
}

fs::path moved(const fs::path& path, const fs::path& from, const fs::path& to) {
    return path == from ? to : to / path.lexically_relative(from);
}

}  // namespace

std::string Mounts::through_process(const std::string& path) const {
    return fmt::format("/proc/{}/root{}", process_, path);
}

const std::string& Mounts::outside(const std::string& path) {
    const auto [entry, is_new] = known_.try_emplace(path, path);
    const auto is_it = [&](const fs::path& candidate) {
        std::error_code absent;
        return fs::equivalent(through_process(path), candidate, absent);
    };
    if (!is_new || !path.starts_with('/') || is_it(path)) return entry->second;
    const std::vector<Mount> ours = mounts_of("self");
    for (const Mount& theirs : mounts_of(std::to_string(process_))) {
        if (!lies_in(path, theirs.point)) continue;
        const fs::path on_device = moved(path, theirs.point, theirs.root);
        for (const Mount& our : ours) {
            if (our.device != theirs.device || !lies_in(on_device, our.root)) continue;
            if (const fs::path candidate = moved(on_device, our.root, our.point); is_it(candidate))
                return entry->second = candidate;
        }
    }
    return entry->second;
}

pid_t inner_id_of(pid_t thread) {
    std::ifstream status(fmt::format("/proc/{}/status", thread));
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("NSpid:")) return std::stoi(line.substr(line.rfind('\t') + 1));
    }
    return thread;
}

}  // namespace regress::profile
