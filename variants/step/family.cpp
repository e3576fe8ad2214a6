#include "variants/step/family.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "util/spelling.hpp"
#include "variants/capture/family.hpp"
#include "variants/cat/family.hpp"
#include "variants/dispatch/family.hpp"
#include "variants/step/training.hpp"
#include "variants/tile/family.hpp"

namespace regress::step {
namespace {

using dispatch::Layout;

constexpr std::array<Size, 5> sizes{{{16, 4, Layout::contiguous},
                                     {16, 4, Layout::channels_last},
                                     {64, 4, Layout::contiguous},
                                     {64, 16, Layout::contiguous},
                                     {64, 16, Layout::channels_last}}};

// The switches of each variant, where --set is silent.
constexpr std::array<Methods, 3> presets{{
    {cat::Method::tuned, dispatch::Method::direct, capture::Method::sizes_only, tile::Method::gather},
    {cat::Method::pinned, dispatch::Method::direct, capture::Method::sizes_only, tile::Method::row_copies},
    {cat::Method::spilled, dispatch::Method::subclass, capture::Method::object_copy, tile::Method::realloc},
}};

const std::vector<measure::Switch>& switches() {
    static const std::vector<measure::Switch> all = [] {
        std::vector<measure::Switch> made;
        for (const Family& used : {cat::family(), dispatch::family(), capture::family(), tile::family()})
            made.push_back({used.name, names_of(used.variants)});
        return made;
    }();
    return all;
}

template <typename Method>
void apply_switch(const measure::Switch& which, const measure::Choice& choice, Method& method) {
    if (const auto set = choice.switches.find(which.name); set != choice.switches.end())
        method = static_cast<Method>(std::ranges::find(which.values, set->second) - which.values.begin());
}

template <typename Visit>
void for_each_switch(Methods& methods, Visit visit) {
    visit(switches()[0], methods.cat);
    visit(switches()[1], methods.dispatch);
    visit(switches()[2], methods.capture);
    visit(switches()[3], methods.tile);
}

std::string describe_preset(Methods methods) {
    std::string text;
    for_each_switch(methods, [&](const measure::Switch& which, auto method) {
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", which.name,
                            which.values.at(static_cast<std::size_t>(method)));
    });
    return text;
}

Workloads prepare(std::size_t case_index, Context& context) {
    return [model = make_model(context, sizes.at(case_index))](const measure::Choice& choice) {
        Methods methods = presets.at(choice.variant);
        for_each_switch(methods, [&](const measure::Switch& which, auto& method) {
            apply_switch(which, choice, method);
        });
        return training(model, methods);
    };
}

}  // namespace

Family family() {
    Family made{{.name = "step",
                 .summary = "a training step that uses all the others",
                 .reach = measure::Reach::many_devices,
                 .variants = {{"best", describe_preset(presets[0])},
                              {"references", describe_preset(presets[1])},
                              {"regressions", describe_preset(presets[2])}},
                 .switches = switches()},
                prepare};
    for (const Size& size : sizes) {
        made.cases.push_back({fmt::format("batch{0}-{1}x{1}-{2}", size.batch, size.side,
                                          size.layout == Layout::contiguous ? "contiguous" : "channels-last"),
                              size.side == 4, static_cast<std::size_t>(size.batch)});
    }
    return made;
}

}  // namespace regress::step
