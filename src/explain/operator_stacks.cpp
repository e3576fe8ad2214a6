#include "explain/operator_stacks.hpp"

#include <algorithm>

#include "util/ranges.hpp"

namespace regress::explain {
namespace {

using Frames = std::vector<std::size_t>;

// For each operator's name, the time that was sampled under each stack of callers.
using Callers = std::map<std::string, std::map<Frames, double>>;

const OperatorTrace::Span* span_at(const OperatorTrace& trace, double time) {
    const auto span = std::ranges::upper_bound(trace.spans, time, {}, &OperatorTrace::Span::end);
    return span != trace.spans.end() && span->start <= time ? &*span : nullptr;
}

// Down to the innermost Python function. None on a thread without any.
Frames python_part_of(const Stack& stack, const Profile& profile) {
    const auto is_python = [&](std::size_t frame) {
        return profile.frames[frame].object.empty() && !profile.frames[frame].file.empty();
    };
    return {stack.frames.begin(),
            std::ranges::find_if(stack.frames.rbegin(), stack.frames.rend(), is_python).base()};
}

// The steps and other ranges that enclose an operator are left out, since the callers say more.
void add_operators(const Profile& operators, const Callers& callers, FramePlaces& places, Profile& joined) {
    joined.has_device = joined.has_device || operators.has_device;
    for (const auto& [name, counts] : operators.counts) {
        joined.counts[name].calls += counts.calls;
        joined.counts[name].waits += counts.waits;
    }
    for (Stack stack : operators.stacks) {
        const auto is_operation = [&](std::size_t frame) {
            return operators.frames[frame].kind == FrameKind::operation;
        };
        const auto operation = std::ranges::find_if(stack.frames.rbegin(), stack.frames.rend(), is_operation);
        const Frames own(std::prev(operation != stack.frames.rend() ? operation.base() : stack.frames.end()),
                         stack.frames.end());
        stack.frames = transformed(own, [&](std::size_t frame) {
            Frame copy = operators.frames[frame];
            if (frame == own.front()) copy = {.name = copy.name, .kind = FrameKind::operation};
            return places.place_of(copy);
        });
        const auto found = callers.find(operators.frames[own.front()].name);
        if (found == callers.end()) {
            joined.stacks.push_back(std::move(stack));
            continue;
        }
        double sampled = 0;
        for (const auto& [frames, amount] : found->second) sampled += amount;
        for (const auto& [frames, amount] : found->second) {
            Stack& part = joined.stacks.emplace_back(stack);
            part.frames.insert(part.frames.begin(), frames.begin(), frames.end());
            part.amount *= amount / sampled;
        }
    }
}

}  // namespace

Profile with_operators(const TimedProfile& timed, const std::map<int, OperatorTrace>& by_process) {
    const auto& [samples, moments] = timed;
    Profile joined;
    FramePlaces places(joined);
    const Frames placed =
        transformed(samples.frames, [&](const Frame& frame) { return places.place_of(frame); });
    Callers callers;
    for (std::size_t place = 0; place < samples.stacks.size(); ++place) {
        Stack stack = samples.stacks[place];
        for (std::size_t& frame : stack.frames) frame = placed[frame];
        const auto found = by_process.find(moments[place].process);
        if (found == by_process.end()) {
            joined.stacks.push_back(std::move(stack));
            continue;
        }
        const OperatorTrace& trace = found->second;
        const Frames python = python_part_of(stack, joined);
        if (const OperatorTrace::Span* span = span_at(trace, moments[place].time)) {
            if (span->operation && !python.empty() && stack.amount > 0)
                callers[trace.profile.frames[*span->operation].name][python] += stack.amount;
        } else if (!python.empty() || std::ranges::any_of(stack.frames, [&](std::size_t frame) {
                       return joined.frames[frame].is_own;
                   })) {
            joined.stacks.push_back(std::move(stack));  // PyTorch's own threads only spin between operators
        }
    }
    for (const auto& [process, trace] : by_process) add_operators(trace.profile, callers, places, joined);
    return joined;
}

}  // namespace regress::explain
