#include "variants/dispatch/family.hpp"

#include "variants/dispatch/workloads.hpp"

namespace regress::dispatch {
namespace {

struct Entry {
    measure::Case about;
    Workloads (*prepare)(Context&);
};

const std::vector<Entry>& entries() {
    static const std::vector<Entry> all{
        {{.name = "split-8x8", .is_short = true, .uses_device = false},
         [](Context& on) { return splitting(on, 8, 8, 2); }},
        {{.name = "split-256x512", .uses_device = false},
         [](Context& on) { return splitting(on, 256, 512, 2); }},
        {{.name = "split-512x512", .uses_device = false},
         [](Context& on) { return splitting(on, 512, 512, 2); }},
        {{"add-8x8", true}, [](Context& on) { return calculating(on, 8, 8, Arithmetic::add); }},
        {{"add-512x512"}, [](Context& on) { return calculating(on, 512, 512, Arithmetic::add); }},
        {{"multiply-8x8"}, [](Context& on) { return calculating(on, 8, 8, Arithmetic::multiply); }},
        {{"multiply-512x512"}, [](Context& on) { return calculating(on, 512, 512, Arithmetic::multiply); }},
        {{"residual-contiguous", true, residual_batch},
         [](Context& on) { return residual_passes(on, Layout::contiguous); }},
        {{"residual-channels-last", true, residual_batch},
         [](Context& on) { return residual_passes(on, Layout::channels_last); }},
    };
    return all;
}

}  // namespace

Family family() {
    Family made{
        {.name = "dispatch",
         .summary = "what an override hook costs",
         .variants = {{"direct", "calls the operator, with no check"},
                      {"wrapper", "repacks the arguments and looks for the hook by name"},
                      {"inline-check", "leaves at once when every argument is a plain tensor"},
                      {"subclass", "a subclass whose hook repeats the call and wraps the results"},
                      {"subclass-fast", "a subclass without a hook, which the operator hands on"}}},
        [](std::size_t case_index, Context& context) { return entries().at(case_index).prepare(context); }};
    for (const Entry& entry : entries()) made.cases.push_back(entry.about);
    return made;
}

}  // namespace regress::dispatch
