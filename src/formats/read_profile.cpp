#include "formats/read_profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/json_document.hpp"
#include "formats/read_operators.hpp"
#include "formats/runtime_profiles.hpp"
#include "formats/source_text.hpp"
#include "util/errors.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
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

// Each event's own time, on the stack of the events that enclose it.
void add_track(const Track& track, FramePlaces& places, Profile& profile) {
    std::map<std::vector<std::size_t>, double> own_times;
    std::vector<std::size_t> frames;
    std::vector<double> ends;
    for (const TraceEvent& event : track) {
        while (!ends.empty() && !lies_before(event, ends.back())) {
            frames.pop_back();
            ends.pop_back();
        }
        const double end = ends.empty() ? event.end : std::min(event.end, ends.back());
        if (!frames.empty()) own_times[frames] -= end - event.start;
        frames.push_back(places.place_of(frame_of(event)));
        ends.push_back(end);
        own_times[frames] += end - event.start;
    }
    for (const auto& [stack, microseconds] : own_times)
        profile.stacks.push_back({stack, std::max(microseconds, 0.0) / 1e6});
}

Profile read_json_profile(const JsonValue& json) {
    if (json.has("nodes") && json.has("samples")) return read_cpu_profile(json).profile;
    const std::vector<Track> tracks = tracks_in(json);
    if (is_of_pytorch(tracks)) {
        OperatorTrace trace = read_operators(tracks);
        append(trace.profile.stacks, trace.outside_spans);
        return std::move(trace.profile);
    }
    Profile profile;
    FramePlaces places(profile);
    for (const Track& track : tracks) add_track(track, places, profile);
    return profile;
}

Profile read_text_profile(std::string bytes, const std::string& file) {
    static const Regex json_start(R"(\s*(?:\{\s*["}]|\[\s*[{\]]))");
    const SourceText source(std::move(bytes), file);
    return json_start.match_start(source.text()).empty()
               ? read_folded_stacks(source)
               : read_json_profile(JsonValue::parse(std::string(source.text()), file, advice_on_results));
}

}  // namespace

Profile read_profile(std::string bytes, const std::string& file) {
    Profile profile = bytes.starts_with(flight_recording_magic) ? read_flight_recording(bytes, file).profile
                                                                : read_text_profile(std::move(bytes), file);
    if (profile.total() <= 0)
        throw UsageError(
            "{}: it holds no samples or timed events; give folded stacks, a Chrome trace, a .cpuprofile or a "
            ".jfr",
            file);
    return profile;
}

}  // namespace regress::formats
