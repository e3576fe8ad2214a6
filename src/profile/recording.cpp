#include "profile/recording.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>

#include "util/failure.hpp"

namespace regress::profile {
namespace {

constexpr int recording_version = 2;

}  // namespace

std::size_t Recording::add(const std::vector<Location>& innermost_first, bool is_waiting) {
    Sample& sample = samples.emplace_back(Sample{.is_waiting = is_waiting});
    for (const Location& location : innermost_first) {
        const auto [entry, is_new] = places_.try_emplace(location, locations.size());
        if (is_new) locations.push_back(location);
        sample.locations.push_back(entry->second);
    }
    std::ranges::reverse(sample.locations);
    return samples.size() - 1;
}

void Recording::save(const fs::path& file) const {
    std::ofstream out(file);
    out << recording_version << ' ' << locations.size() << ' ' << samples.size() << ' ' << peak_memory
        << '\n';
    for (const Location& each : locations)
        out << std::quoted(each.file) << ' ' << each.address_or_line << ' '
            << std::quoted(each.python_function) << '\n';
    for (const Sample& sample : samples) {
        out << sample.seconds << ' ' << sample.is_waiting << ' ' << sample.process << ' ' << sample.time
            << ' ' << sample.locations.size();
        for (const std::uint32_t place : sample.locations) out << ' ' << place;
        out << '\n';
    }
    if (!out.flush()) throw Failure("there is no room for " + file.string());
}

Recording Recording::load(const fs::path& file) {
    std::ifstream in(file);
    const auto number = [&] {
        std::size_t value = 0;
        in >> value;
        return value;
    };
    if (number() != recording_version) throw Failure("the profiler left no samples");
    Recording recording;
    recording.locations.resize(number());
    recording.samples.resize(number());
    recording.peak_memory = number();
    for (Location& each : recording.locations)
        in >> std::quoted(each.file) >> each.address_or_line >> std::quoted(each.python_function);
    for (Sample& sample : recording.samples) {
        in >> sample.seconds >> sample.is_waiting >> sample.process >> sample.time;
        sample.locations.resize(number());
        for (std::uint32_t& place : sample.locations) in >> place;
    }
    if (!in) throw Failure("the profiler's samples were cut short");
    return recording;
}

}  // namespace regress::profile
