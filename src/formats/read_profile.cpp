#include "formats/read_profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/json_document.hpp"
#include "formats/source_text.hpp"
#include "util/errors.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::formats {
namespace {

// py-spy writes "name (file:line)", where the line is the one that ran and not the function's first.
// Other tools end a name with its kind, as in "_[k]" for the kernel.
Frame folded_frame(std::string_view text) {
    static const Regex with_file(R"((.+) \(([^()]*[./<][^()]*?)(?::\d+)?\)\z)");
    static const Regex with_kind(R"((.+)_\[([kjiw01])\]\z)");
    if (const Regex::Groups parts = with_file.match_start(text); !parts.empty())
        return {std::string(parts[1]), std::string(parts[2])};
    if (const Regex::Groups parts = with_kind.match_start(text); !parts.empty())
        return {.name = std::string(parts[1]), .is_own = parts[2] != "k"};
    return {std::string(text)};
}

// A line for each stack: its frames, parted by semicolons, and then a count.
Profile read_folded_stacks(const SourceText& source) {
    static const Regex lines(R"([^\n]+)");
    static const Regex counted(R"((.*?)[ \t]*(?:\A|[ \t])(\d[\d.,]*(?:[eE][+-]?\d+)?)\z)");
    static const Regex has_two_counts(R"([ \t]\d[\d.]*\z)");
    Profile profile{.unit = "samples"};
    FramePlaces places(profile);
    bool all_have_two_counts = true;
    for (const Regex::Groups& found : lines.find_all(source.text())) {
        const std::string_view line = trim(found[0]);
        if (line.empty() || line.starts_with('#')) continue;
        const Regex::Groups parts = counted.match_start(line);
        if (parts.empty())
            source.reject(
                line,
                fmt::format(
                    "'{}' is no stack with a count, like main;parse 12; give folded stacks or a Chrome trace",
                    shorten(printable(line), 60)));
        all_have_two_counts = all_have_two_counts && has_two_counts.is_in(parts[1]);
        Stack& stack = profile.stacks.emplace_back(Stack{.amount = source.number(parts[2])});
        for (const std::string& frame : split(parts[1], ';')) {
            if (!trim(frame).empty()) stack.frames.push_back(places.place_of(folded_frame(trim(frame))));
        }
    }
    if (all_have_two_counts && !profile.stacks.empty())
        source.reject(source.text(), "each stack has two counts, as in a diff; give each side's own profile");
    return profile;
}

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

// Each event's own time, on the stack of the events that enclose it on its thread or stream.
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

}  // namespace

Profile read_profile(std::string bytes, const std::string& file) {
    static const Regex json_start(R"(\s*(?:\{\s*["}]|\[\s*[{\]]))");
    const SourceText source(std::move(bytes), file);
    Profile profile =
        json_start.match_start(source.text()).empty()
            ? read_folded_stacks(source)
            : read_chrome_trace(JsonValue::parse(std::string(source.text()), file, advice_on_results));
    if (profile.total() <= 0)
        throw UsageError("{}: it holds no samples or timed events; give folded stacks or a Chrome trace",
                         file);
    return profile;
}

}  // namespace regress::formats
