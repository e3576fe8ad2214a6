#include <algorithm>
#include <map>

#include "formats/read_profile.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

// In microseconds.
struct TraceEvent {
    double start = 0;
    double end = 0;
    std::size_t frame = 0;
};

// PyTorch's profiler numbers its steps, puts addresses in some names, and names Python's functions
// "file(line): name". Calls of the GPU's runtime are charged to the operator that makes them.
Frame trace_frame(std::string name, const std::string& category) {
    static const Regex varying(R"(#\d+\z| at 0x[0-9a-f]+)");
    static const Regex python(R"((.+)\((\d{1,9})\): (.+)\z)");
    static const Regex type_of_kernel(R"(\Avoid |\((?:[^()]|\([^()]*\))*\)\z)");
    varying.replace_all(name, "");
    if (category == "kernel" || category == "Kernel") type_of_kernel.replace_all(name, "");
    if (const Regex::Groups parts = python.match_start(name); !parts.empty())
        return {std::string(parts[3]), std::string(parts[1]), std::stoul(std::string(parts[2]))};
    const bool is_of_a_library = category == "cuda_runtime" || category == "cuda_driver" ||
                                 category == "Runtime" || name.starts_with("<built-in ");
    return {.name = std::move(name), .is_own = !is_of_a_library};
}

// These only span other events, and would count their time again.
bool is_a_span_of_others(const std::string& category) {
    return category == "Trace" || category == "gpu_user_annotation" || category == "cuda_sync";
}

void add_track(std::vector<TraceEvent> events, Profile& profile) {
    std::ranges::stable_sort(events, {},
                             [](const TraceEvent& event) { return std::pair(event.start, -event.end); });
    std::map<std::vector<std::size_t>, double> own_times;
    std::vector<std::size_t> frames;
    std::vector<double> ends;
    for (const TraceEvent& event : events) {
        // Rounding lets an event start just before the one that it follows has ended.
        while (!ends.empty() && ends.back() <= (event.start + event.end) / 2) {
            frames.pop_back();
            ends.pop_back();
        }
        const double end = ends.empty() ? event.end : std::min(event.end, ends.back());
        if (!frames.empty()) own_times[frames] -= end - event.start;
        frames.push_back(event.frame);
        ends.push_back(end);
        own_times[frames] += end - event.start;
    }
    for (const auto& [stack, microseconds] : own_times)
        profile.stacks.push_back({stack, std::max(microseconds, 0.0) / 1e6});
}

}  // namespace

Profile read_chrome_trace(const JsonValue& json) {
    struct Track {
        std::vector<TraceEvent> events;
        std::vector<std::size_t> begun;  // the places of those that have not ended yet
    };
    Profile profile;
    FramePlaces places(profile);
    std::map<std::pair<std::string, std::string>, Track> tracks;
    if (!json.is_list() && !json.has("traceEvents")) json.reject("a Chrome trace, which has traceEvents");
    for (const JsonValue& event : json.is_list() ? json.items() : json.items_at("traceEvents")) {
        const std::string phase = event.text_at("ph");
        const std::string category = event.text_at("cat");
        if ((phase != "X" && phase != "B" && phase != "E") || is_a_span_of_others(category)) continue;
        Track& track = tracks[{event.text_at("pid"), event.text_at("tid")}];
        const double time = event.at("ts").number();
        if (phase == "E") {
            if (track.begun.empty()) continue;  // it began before the trace did
            TraceEvent& begun = track.events[track.begun.back()];
            begun.end = std::max(time, begun.start);
            track.begun.pop_back();
            continue;
        }
        if (phase == "B") track.begun.push_back(track.events.size());
        const double duration = phase == "X" && event.has("dur") ? event.at("dur").number() : 0;
        if (duration >= 0)
            track.events.push_back(
                {time, time + duration, places.place_of(trace_frame(event.text_at("name"), category))});
    }
    for (auto& [thread, track] : tracks) add_track(std::move(track.events), profile);
    return profile;
}

}  // namespace regress::formats
