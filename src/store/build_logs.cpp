#include "store/build_logs.hpp"

#include <map>

#include "store/cache.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::store {
namespace {

fs::path logs_folder() {
    return cache_folder() / "logs";
}

std::multimap<fs::file_time_type, fs::path> logs_by_age() {
    std::multimap<fs::file_time_type, fs::path> logs;
    std::error_code gone;
    for (const fs::directory_entry& entry : fs::directory_iterator(logs_folder(), gone)) {
        if (entry.path().extension() == ".log") logs.emplace(entry.last_write_time(gone), entry.path());
    }
    return logs;
}

}  // namespace

bool keep_build_log(const std::string& id, std::string_view text) {
    constexpr std::size_t most_logs = 50;
    try {
        write_file(logs_folder() / (id + ".log"), text);
    } catch (const UsageError&) {
        return false;
    }
    std::error_code gone;
    for (auto logs = logs_by_age(); logs.size() > most_logs; logs.erase(logs.begin()))
        fs::remove(logs.begin()->second, gone);
    return true;
}

std::string read_build_log(const std::string& id) {
    fs::path newest;
    for (const auto& [time, file] : logs_by_age()) {
        if (id.empty() || file.stem() == id) newest = file;
    }
    if (!newest.empty()) return read_file(newest);
    throw UsageError(
        "cache: there is no log {}; regress cache clear --failures lets a failed build run again",
        id.empty() ? "of a failed build" : "'" + id + "'");
}

std::string pointer_to_build_log(const std::string& id) {
    return "; see regress cache log " + id;
}

std::string output_behind(const std::string& message) {
    static const Regex pointer(pointer_to_build_log("([0-9a-f]+)$"));
    const Regex::Groups found = pointer.find(message);
    try {
        return found.empty() ? message : read_build_log(std::string(found[1]));
    } catch (const UsageError&) {
        return message;
    }
}

void remove_build_logs() {
    remove_tree(logs_folder());
}

}  // namespace regress::store
