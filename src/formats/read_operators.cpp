#include "formats/read_operators.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>
#include <unordered_map>

#include "formats/source_text.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::formats {
namespace {

// The categories in capitals are those of PyTorch 1.11 and before.
bool is_operator(const TraceEvent& event) {
    return event.category == "cpu_op" || event.category == "Operator";
}
bool is_runtime_call(const TraceEvent& event) {
    return event.category.ends_with("_runtime") || event.category.ends_with("_driver") ||
           event.category == "Runtime";
}
bool is_device_work(const TraceEvent& event) {
    constexpr std::array categories{"kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset"};
    return contains(categories, event.category);
}

// What one or more stretches of the timeline were spent on.
struct Activity {
    std::vector<std::size_t> frames;       // down to the operator
    std::optional<std::size_t> operation;  // the last of them, if it is one
    std::optional<std::size_t> callee;
    bool is_in_runtime = false;
    bool is_waiting = false;
    bool waits_for_device = false;
    bool is_on_device = false;
    double microseconds = 0;

    [[nodiscard]] bool is_work() const { return operation || is_in_runtime || is_on_device; }
};

struct Stretch {
    double start = 0;
    double end = 0;
    bool launches = false;  // its thread gives the device work
    double opened = 0;      // when its innermost event began
    Activity* activity = nullptr;
};

class Timeline {
public:
    explicit Timeline(bool has_device) {
        trace_.profile.has_device = has_device;
        idle_.frames = {places_.place_of({"[between operators]"})};
    }
    Timeline(const Timeline&) = delete;
    Timeline& operator=(const Timeline&) = delete;
    ~Timeline() = default;

    void add_host(const Track& track) {
        const bool launches = std::ranges::any_of(track, is_runtime_call);
        std::vector<Stretch> open;  // each starts where its last inner event has ended
        const auto close = [&] {
            const double end = stretches_.emplace_back(open.back()).end;
            open.pop_back();
            if (!open.empty()) open.back().start = end;
        };
        for (const TraceEvent& event : track) {
            if (is_device_work(event)) continue;
            while (!open.empty() && !lies_before(event, open.back().end)) close();
            Activity& outer = open.empty() ? top_ : *open.back().activity;
            Activity& inner = known(outer, event, &Timeline::within);
            count(outer, inner);
            if (const auto correlation = event.correlation) launchers_[*correlation] = &outer;
            if (!open.empty()) stretches_.emplace_back(open.back()).end = event.start;
            open.push_back({event.start, open.empty() ? event.end : std::min(event.end, open.back().end),
                            launches, event.start, &inner});
        }
        while (!open.empty()) close();
    }

    // After all of the host's tracks.
    void add_device(const Track& track) {
        for (const TraceEvent& event : track) {
            if (!is_device_work(event)) continue;
            const auto launcher = launchers_.find(event.correlation.value_or(-1));
            stretches_.push_back({event.start, event.end, false, event.start,
                                  &known(launcher != launchers_.end() ? *launcher->second : top_, event,
                                         &Timeline::launched_by)});
        }
    }

    OperatorTrace finish(double origin) {
        std::vector<std::pair<double, const Stretch*>> edges;
        for (const Stretch& stretch : stretches_) {
            if (stretch.start >= stretch.end) continue;
            edges.emplace_back(stretch.start, &stretch);
            edges.emplace_back(stretch.end, &stretch);
        }
        std::ranges::sort(edges);
        std::set<const Stretch*> active;
        for (std::size_t edge = 0; edge + 1 < edges.size(); ++edge) {
            if (active.erase(edges[edge].second) == 0) active.insert(edges[edge].second);
            if (edges[edge].first < edges[edge + 1].first)
                share_out(active, edges[edge].first, edges[edge + 1].first, origin);
        }
        activities_.push_back(idle_);
        for (const Activity& activity : activities_) {
            if (activity.microseconds <= 0) continue;
            Stack stack{activity.frames, activity.microseconds / 1e6, activity.is_waiting,
                        activity.is_on_device};
            if (activity.callee) stack.frames.push_back(*activity.callee);
            (activity.is_work() ? trace_.profile.stacks : trace_.outside_spans).push_back(std::move(stack));
        }
        return std::move(trace_);
    }

private:
    using Derivation = Activity (Timeline::*)(const Activity&, const TraceEvent&);

    Activity& known(const Activity& outer, const TraceEvent& event, Derivation derive) {
        Activity*& found = known_[{&outer, event.name, event.category}];
        if (found == nullptr) found = &activities_.emplace_back((this->*derive)(outer, event));
        return *found;
    }

    // The operator is the outermost one with a namespace, which is what the user's code has called, or else a
    // function of the backward pass. Others, such as a compiled region, only enclose operators and kernels.
    Activity within(const Activity& outer, const TraceEvent& event) {
        static const Regex until_done(R"(Synchronize|Memcpy(?:WithStream|[23]D|[DH]to[DH])?(?:_v2)?\z)");
        static const Regex blocking("Malloc|MemAlloc|HostAlloc|HostRegister|Free");
        Activity inner = outer;
        if (outer.is_in_runtime) return inner;
        Frame frame = frame_of(event);
        if (is_runtime_call(event)) {
            inner.is_in_runtime = true;
            inner.waits_for_device = until_done.is_in(frame.name);
            inner.is_waiting = inner.waits_for_device || blocking.is_in(frame.name);
            frame.is_own = outer.frames.empty();
            inner.callee = places_.place_of(frame);
        } else if (const bool is_backward = event.name.starts_with("autograd::engine::evaluate_function");
                   is_backward || !outer.operation) {
            const bool is_operation =
                is_backward || (is_operator(event) && frame.name.find("::") != std::string::npos);
            if (is_operator(event)) frame.kind = FrameKind::operation;
            inner.frames.push_back(places_.place_of(frame));
            inner.callee.reset();
            if (is_operation) inner.operation = inner.frames.back();
        } else if (is_operator(event) && frame.name != trace_.profile.frames[*outer.operation].name) {
            frame.is_own = false;
            if (!trace_.profile.has_device) frame.kind = FrameKind::kernel;
            inner.callee = places_.place_of(frame);
        }
        return inner;
    }

    // A kernel that no operator has launched stands for itself. A collective's time is mostly that of its
    // peers.
    Activity launched_by(const Activity& launcher, const TraceEvent& event) {
        Frame frame = frame_of(event);
        frame.is_own = launcher.frames.empty() ||
                       trace_.profile.frames[launcher.frames.back()].kind != FrameKind::operation;
        frame.kind = frame.is_own ? FrameKind::operation : FrameKind::kernel;
        return {.frames = launcher.frames,
                .operation = launcher.operation,
                .callee = places_.place_of(frame),
                .is_waiting = frame.name.starts_with("nccl") || frame.name.starts_with("rccl"),
                .is_on_device = true};
    }

    void count(const Activity& outer, const Activity& inner) {
        Profile& profile = trace_.profile;
        if (inner.operation && inner.operation != outer.operation)
            ++profile.counts[profile.frames[*inner.operation].name].calls;
        if (inner.waits_for_device && !outer.is_in_runtime && inner.callee)
            ++profile.counts[profile.frames[inner.operation.value_or(*inner.callee)].name].waits;
    }

    // Of the host's threads, an idle device waits for one that launches, and last began something. Without a
    // device, operators that run at once add up, as threads do in any profile.
    void share_out(const std::set<const Stretch*>& active, double start, double end, double origin) {
        const auto rank = [](const Stretch* of) {
            return std::tuple(of->activity->is_work(), of->launches, of->opened);
        };
        const Stretch* host = nullptr;
        std::vector<Activity*> charged;
        for (const Stretch* stretch : active) {
            if (stretch->activity->is_on_device) {
                charged.push_back(stretch->activity);
            } else if (host == nullptr || rank(stretch) > rank(host)) {
                host = stretch;
            }
        }
        if (contains(charged, false, &Activity::is_waiting))
            std::erase_if(charged, std::mem_fn(&Activity::is_waiting));
        if (charged.empty()) charged = {host != nullptr ? host->activity : &idle_};
        for (Activity* activity : charged)
            activity->microseconds += (end - start) / static_cast<double>(charged.size());
        if (!charged.front()->is_work()) return;
        for (const Stretch* other : active) {
            if (!trace_.profile.has_device && other != host && other->activity->is_work())
                other->activity->microseconds += end - start;
        }
        const OperatorTrace::Span span{origin + start / 1e6, origin + end / 1e6,
                                       host != nullptr ? host->activity->operation : std::nullopt};
        std::vector<OperatorTrace::Span>& spans = trace_.spans;
        if (spans.empty() || spans.back().end < span.start || spans.back().operation != span.operation)
            spans.push_back(span);
        spans.back().end = span.end;
    }

    OperatorTrace trace_;
    FramePlaces places_{trace_.profile};
    Activity top_;
    Activity idle_;
    std::deque<Activity> activities_;
    std::map<std::tuple<const Activity*, std::string, std::string>, Activity*> known_;
    std::unordered_map<double, const Activity*> launchers_;
    std::vector<Stretch> stretches_;
};

bool any_event(const std::vector<Track>& tracks, bool (*is_wanted)(const TraceEvent&)) {
    return std::ranges::any_of(tracks,
                               [&](const Track& track) { return std::ranges::any_of(track, is_wanted); });
}

}  // namespace

bool is_of_pytorch(const std::vector<Track>& tracks) {
    return any_event(tracks, is_operator) ||
           (any_event(tracks, is_runtime_call) && any_event(tracks, is_device_work));
}

OperatorTrace read_operators(const std::vector<Track>& tracks, double origin) {
    Timeline timeline(any_event(tracks, is_device_work));
    for (const Track& track : tracks) timeline.add_host(track);
    for (const Track& track : tracks) timeline.add_device(track);
    return timeline.finish(origin);
}

OperatorTrace read_operators(std::string bytes, const std::string& file) {
    const SourceText source(std::move(bytes), file);
    const JsonValue trace = JsonValue::parse(std::string(source.text()), file, "PyTorch wrote it");
    constexpr const char* base = "baseTimeNanoseconds";
    return read_operators(tracks_in(trace), trace.has(base) ? trace.at(base).number() / 1e9 : 0);
}

}  // namespace regress::formats
