// The fields are those of Profiler.Profile in the Chrome DevTools Protocol.
#include <algorithm>
#include <charconv>

#include "formats/runtime_profiles.hpp"

namespace regress::formats {
namespace {

std::string path_in(std::string url) {
    constexpr std::string_view scheme = "file://";
    if (!url.starts_with(scheme)) return url;
    url.erase(0, scheme.size());
    for (std::size_t at = url.find('%'); at < url.size() && at + 2 < url.size(); at = url.find('%', at + 1)) {
        unsigned char byte = 0;
        if (std::from_chars(&url[at + 1], &url[at + 3], byte, 16).ptr == &url[at + 3])
            url.replace(at, 3, 1, static_cast<char>(byte));
    }
    return url;
}

// Lines and columns count from 0. V8's own entries, such as (program), have no file.
Frame script_frame(const JsonValue& call) {
    const std::string file = path_in(call.text_at("url"));
    const double line = call.has("lineNumber") ? call.at("lineNumber").number() : -1;
    const bool is_top = line == 0 && call.text_at("columnNumber") == "0";
    const std::string name = call.text_at("functionName");
    if (file.empty()) return {.name = name, .is_own = false};
    const char* nameless = is_top ? "<module>" : "(anonymous)";
    return {.name = name.empty() ? nameless : name,
            .file = file,
            .line = is_top && name.empty() ? 0 : static_cast<std::size_t>(std::clamp(line + 1, 0.0, 1e9)),
            .is_own = !file.starts_with("node:")};
}

}  // namespace

TimedProfile read_cpu_profile(const JsonValue& json) {
    constexpr std::size_t deepest = 2048;
    TimedProfile timed;
    Profile& profile = timed.profile;
    FramePlaces places(profile);
    std::map<std::uint64_t, std::size_t> frames;
    std::map<std::uint64_t, std::uint64_t> parents;
    for (const JsonValue& node : json.items_at("nodes")) {
        const std::uint64_t id = node.at("id").count();
        frames[id] = places.place_of(script_frame(node.at("callFrame")));
        for (const JsonValue& child : node.items_at("children")) parents[child.count()] = id;
    }
    const std::vector<JsonValue> samples = json.items_at("samples");
    const std::vector<JsonValue> steps = json.items_at("timeDeltas");
    if (steps.size() != samples.size()) json.reject("a profile with a time for each sample");
    double time = json.at("startTime").number() + (json.has("origin") ? json.at("origin").number() : 0);
    for (std::size_t place = 0; place < samples.size(); ++place) {
        const std::uint64_t innermost = samples[place].count();
        if (!frames.contains(innermost)) samples[place].reject("the id of a node");
        time += steps[place].number();
        Stack stack{.amount = std::max(steps[place].number(), 0.0) / 1e6};
        for (std::uint64_t id = innermost; parents.contains(id) && stack.frames.size() < deepest;
             id = parents.at(id))
            stack.frames.push_back(frames.at(id));
        // The collector has no callers of its own, and mostly runs for the code that was allocating.
        const std::string& name = profile.frames[frames.at(innermost)].name;
        if (name == "(garbage collector)" && place > 0) {
            const std::vector<std::size_t>& before = profile.stacks.back().frames;
            std::ranges::remove_copy(before.rbegin(), before.rend(), std::back_inserter(stack.frames),
                                     frames.at(innermost));
        }
        stack.is_waiting = name == "(idle)";
        std::ranges::reverse(stack.frames);
        profile.stacks.push_back(std::move(stack));
        timed.moments.push_back({.time = time / 1e6});
    }
    return timed;
}

}  // namespace regress::formats
