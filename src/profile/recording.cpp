#include "profile/recording.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iomanip>

#include "util/failure.hpp"

namespace regress::profile {
namespace {

constexpr int recording_version = 2;

}  // namespace

std::int64_t time_of_day() {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

std::vector<std::uint32_t> Recording::places_of(const std::vector<Location>& innermost_first) {
    std::vector<std::uint32_t> places;
    for (const Location& location : innermost_first) {
        const auto [entry, is_new] = places_.try_emplace(location, locations.size());
        if (is_new) locations.push_back(location);
        places.push_back(entry->second);
    }
    std::ranges::reverse(places);
    return places;
}

void Recording::add(const Recording& other) {
    for (const Sample& sample : other.samples) {
        for (std::uint32_t& place : samples.emplace_back(sample).locations)
            place += static_cast<std::uint32_t>(locations.size());
    }
    locations.insert(locations.end(), other.locations.begin(), other.locations.end());
}

// A server's profiler may be killed while it saves for the second time.
void Recording::save(const fs::path& file) const {
    const auto counts = [](const Sample& sample) { return sample.amount > 0; };
    const fs::path draft = file.string() + ".part";
    std::ofstream out(draft);
    out << std::setprecision(10) << recording_version << ' ' << locations.size() << ' '
        << std::ranges::count_if(samples, counts) << ' ' << peak_memory << ' ' << start << ' ' << end << '\n';
    for (const Location& each : locations)
        out << std::quoted(each.file) << ' ' << each.address_or_line << ' ' << std::quoted(each.function)
            << '\n';
    for (const Sample& sample : samples) {
        if (!counts(sample)) continue;
        out << sample.amount << ' ' << sample.is_waiting << ' ' << sample.process << ' ' << sample.thread
            << ' ' << sample.time << ' ' << sample.locations.size();
        for (const std::uint32_t place : sample.locations) out << ' ' << place;
        out << '\n';
    }
    if (!out.flush()) throw Failure("there is no room for " + file.string());
    fs::rename(draft, file);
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
    in >> recording.peak_memory >> recording.start >> recording.end;
    for (Location& each : recording.locations)
        in >> std::quoted(each.file) >> each.address_or_line >> std::quoted(each.function);
    for (Sample& sample : recording.samples) {
        in >> sample.amount >> sample.is_waiting >> sample.process >> sample.thread >> sample.time;
        sample.locations.resize(number());
        for (std::uint32_t& place : sample.locations) in >> place;
    }
    if (!in) throw Failure("the profiler's samples were cut short");
    return recording;
}

}  // namespace regress::profile
