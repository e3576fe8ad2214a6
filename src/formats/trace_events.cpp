#include "formats/trace_events.hpp"

#include <algorithm>

#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

// These only span other events, and would count their time again.
bool is_a_span_of_others(const std::string& category) {
    return category == "Trace" || category == "gpu_user_annotation" || category == "cuda_sync";
}

std::optional<double> correlation_of(const JsonValue& event) {
    const std::optional<JsonValue> arguments = event.find("args");
    if (!arguments || !arguments->has("correlation") || !arguments->at("correlation").is_number())
        return std::nullopt;
    return arguments->at("correlation").number();
}

}  // namespace

std::vector<Track> tracks_in(const JsonValue& trace) {
    struct OpenTrack {
        Track events;
        std::vector<std::size_t> begun;  // the places of those that have not ended yet
    };
    std::map<std::pair<std::string, std::string>, OpenTrack> tracks;
    if (!trace.is_list() && !trace.has("traceEvents")) trace.reject("a Chrome trace, which has traceEvents");
    for (const JsonValue& event : trace.is_list() ? trace.items() : trace.items_at("traceEvents")) {
        const std::string phase = event.text_at("ph");
        std::string category = event.text_at("cat");
        if ((phase != "X" && phase != "B" && phase != "E") || is_a_span_of_others(category)) continue;
        OpenTrack& track = tracks[{event.text_at("pid"), event.text_at("tid")}];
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
                {time, time + duration, event.text_at("name"), std::move(category), correlation_of(event)});
    }
    return transformed(tracks, [](auto& each) {
        std::ranges::stable_sort(each.second.events, {},
                                 [](const TraceEvent& event) { return std::pair(event.start, -event.end); });
        return std::move(each.second.events);
    });
}

// PyTorch's profiler numbers its steps, puts addresses in some names, and names Python's functions
// "file(line): name".
Frame frame_of(const TraceEvent& event) {
    static const Regex varying(R"(#\d+\z| at 0x[0-9a-f]+|\Aautograd::engine::evaluate_function: )");
    static const Regex python(R"((.+)\((\d{1,9})\): (.+)\z)");
    static const Regex type_of_kernel(R"(\Avoid |\(anonymous namespace\)::|\((?:[^()]|\([^()]*\))*\)\z)");
    std::string name = event.name;
    varying.replace_all(name, "");
    if (event.category == "kernel" || event.category == "Kernel") type_of_kernel.replace_all(name, "");
    if (const Regex::Groups parts = python.match_start(name); !parts.empty())
        return {std::string(parts[3]), std::string(parts[1]), std::stoul(std::string(parts[2]))};
    const bool is_own = !name.starts_with("<built-in ");
    return {.name = std::move(name), .is_own = is_own};
}

}  // namespace regress::formats
