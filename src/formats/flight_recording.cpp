#include <algorithm>
#include <span>

#include "formats/flight_chunk.hpp"
#include "formats/runtime_profiles.hpp"
#include "formats/source_text.hpp"
#include "util/errors.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

// A class is named as in org/jsoup/Parser$Inner. The JVM numbers those that it makes for lambdas, and the
// compiler their methods.
Frame java_frame(const FlightChunk& chunk, const FlightChunk::Value& frame) {
    static const Regex of_a_platform(R"(\A(?:javax?|jdk|sun|com/sun|kotlinx?|scala)/|\$\$Lambda)");
    static const Regex numbered(R"(\$\d+\z|\$\$Lambda.*)");
    const auto name_of = [&](const FlightChunk::Value& thing) {
        return chunk.field(chunk.field(thing, "name"), "string").text;
    };
    const FlightChunk::Value& method = chunk.field(frame, "method");
    std::string type = name_of(chunk.field(method, "type"));
    std::string name = name_of(method);
    const bool is_own = !of_a_platform.is_in(type);
    numbered.replace_all(name, "");
    if (!is_own) numbered.replace_all(type, "");
    const std::size_t start_of_class = type.rfind('/') + 1;
    const auto line = static_cast<std::int32_t>(chunk.field(frame, "lineNumber").number);
    return {.name = type.substr(start_of_class) + "." + name,
            .file = type.substr(0, type.find('$', start_of_class + 1)) + ".java",
            .line = static_cast<std::size_t>(std::max(line, 0)),
            .is_own = is_own};
}

void add_events(const FlightChunk& chunk, FramePlaces& places, TimedProfile& timed) {
    std::map<const FlightChunk::Value*, std::vector<std::size_t>> stacks;
    for (const std::string type :
         {"ExecutionSample", "NativeMethodSample", "ThreadSleep", "ThreadPark", "JavaMonitorWait"}) {
        const bool is_sample = type.ends_with("Sample");
        for (const FlightChunk::Value& event : chunk.events_of("jdk." + type)) {
            const FlightChunk::Value& trace = chunk.field(event, "stackTrace");
            const auto [stack, is_new] = stacks.try_emplace(&trace);
            for (const FlightChunk::Value& frame : is_new ? std::span(chunk.field(trace, "frames").parts)
                                                          : std::span<const FlightChunk::Value>())
                stack->second.insert(stack->second.begin(), places.place_of(java_frame(chunk, frame)));
            timed.profile.stacks.push_back({stack->second, is_sample ? 1.0 : 0.0, !is_sample});
            const FlightChunk::Value& thread =
                chunk.field(event, is_sample ? "sampledThread" : "eventThread");
            timed.moments.push_back({.thread = static_cast<int>(chunk.field(thread, "osThreadId").number),
                                     .time = chunk.time_at(chunk.field(event, "startTime").number),
                                     .length = chunk.seconds_in(chunk.field(event, "duration").number)});
        }
    }
}

}  // namespace

TimedProfile read_flight_recording(std::string_view bytes, const std::string& file) {
    TimedProfile timed{{.unit = "samples"}};
    FramePlaces places(timed.profile);
    for (std::size_t at = 0; at < bytes.size();) {
        try {
            const FlightChunk chunk(bytes.substr(at));
            add_events(chunk, places, timed);
            at += chunk.size();
        } catch (const std::out_of_range&) {
            throw FileError(
                "{}: the flight recording is cut short or damaged from byte {} on, or older than Java 11; {}",
                file, at, advice_on_results);
        }
    }
    return timed;
}

}  // namespace regress::formats
