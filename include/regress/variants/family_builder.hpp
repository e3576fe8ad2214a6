#pragma once

#include <initializer_list>
#include <tuple>
#include <type_traits>

#include "functions.hpp"

namespace regress {

// Competing implementations of one thing, and the cases to time them on. `Inputs` is what its set-up makes.
// This is a handle: the suite keeps what it is told.
template <typename Inputs = std::tuple<>>
class FamilyBuilder {
public:
    explicit FamilyBuilder(variants::Functions& functions) : functions_(&functions) {}

    // The first is the reference. A function takes the inputs if there are any, and then the Case if it wants
    // it. What it returns is kept from the optimiser, and checked against what the reference returns.
    template <typename Function>
    FamilyBuilder variant(std::string name, Function function, std::string summary = "") {
        const auto own = std::make_shared<Function>(std::move(function));
        functions_->info.variants.push_back({std::move(name), std::move(summary)});
        functions_->variants.push_back({[own](void* inputs, Case& chosen) {
                                            return result_of(*own, *static_cast<Inputs*>(inputs), chosen);
                                        },
                                        [own](void* inputs, Case& chosen, std::size_t calls) {
                                            Function& call = *own;
                                            for (; calls > 0; --calls)
                                                call_and_keep(call, *static_cast<Inputs*>(inputs), chosen);
                                        },
                                        [own](const std::vector<variants::Inputs>& all, Case& chosen) {
                                            Function& call = *own;
                                            for (const variants::Inputs& inputs : all)
                                                call_and_keep(call, *static_cast<Inputs*>(inputs.get()),
                                                              chosen);
                                        }});
        return *this;
    }

    FamilyBuilder cases(std::initializer_list<std::string> names) { return add_cases(names, true); }
    // These run only with --tag long or --tag all.
    FamilyBuilder long_cases(std::initializer_list<std::string> names) { return add_cases(names, false); }

    // Each case is timed at each of the values.
    template <typename Value>
    FamilyBuilder axis(std::string name, const std::vector<Value>& values) {
        variants::SwitchInfo& added =
            functions_->axes.emplace_back(variants::SwitchInfo{std::move(name), {}});
        for (const Value& value : values) added.values.push_back(variants::text_of(value));
        return *this;
    }
    template <typename Value>
    FamilyBuilder axis(std::string name, std::initializer_list<Value> values) {
        return axis(std::move(name), std::vector<Value>(values));
    }

    // For --set and bisect --switch. The first value holds unless another is set.
    FamilyBuilder switch_between(std::string name, std::vector<std::string> values) {
        functions_->info.switches.push_back({std::move(name), std::move(values)});
        return *this;
    }

    // An untimed set-up, which may take the Case and must make the same every time. The variants share what
    // it returns.
    template <typename Make>
    auto inputs(Make make) {
        using Made = std::decay_t<decltype(with_case(make, std::declval<Case&>()))>;
        if (!functions_->variants.empty())
            throw std::invalid_argument("give " + functions_->info.name + " its inputs before its variants");
        // Not make_shared, so that a type which cannot be moved will do.
        functions_->make_inputs = [make](Case& chosen) mutable {
            return variants::Inputs(new Made(with_case(make, chosen)));
        };
        functions_->state_of = [](const void* made) {
            variants::InputState state;
            variants::add_state(*static_cast<const Made*>(made), state);
            return state;
        };
        return FamilyBuilder<Made>(*functions_);
    }

    // The same, made anew for each call. What a variant that returns nothing leaves in them is its result.
    template <typename Make>
    auto fresh_inputs(Make make) {
        using Made = std::decay_t<decltype(with_case(make, std::declval<Case&>()))>;
        functions_->are_inputs_fresh = true;
        if constexpr (std::is_move_constructible_v<Made>)
            functions_->read_result = [](void* left, Case& /*chosen*/) {
                return variants::Result::of(std::move(*static_cast<Made*>(left)));
            };
        return inputs(std::move(make));
    }

    // Reads the result from the inputs once the call has finished, for variants that return nothing.
    template <typename Read>
    FamilyBuilder result(Read read) {
        functions_->read_result = [read](void* inputs, Case& chosen) mutable {
            return result_of(read, *static_cast<Inputs*>(inputs), chosen);
        };
        return *this;
    }

    // For results that are numbers, or ranges of them. Without it they must be equal.
    FamilyBuilder tolerance(double relative, double absolute = 0) {
        functions_->tolerance = {relative, absolute};
        return *this;
    }

    // Instead, a test of your own: bool(const Result& reference, const Result& got).
    template <typename Test>
    FamilyBuilder check(Test test) {
        return check_with(std::function(std::move(test)));
    }

    FamilyBuilder unchecked() {
        functions_->is_checked = false;
        return *this;
    }

    // For --metric NAME. A set-up or a variant gives its value with Case::count.
    FamilyBuilder counter(std::string name, std::string unit = "", bool is_higher_better = false) {
        functions_->info.counters.push_back({std::move(name), std::move(unit), is_higher_better});
        return *this;
    }

    // For --metric throughput: `items` takes the Case, and gives how many of `unit` one call processes.
    template <typename Items>
    FamilyBuilder throughput(std::string unit, Items items) {
        functions_->item_unit = std::move(unit);
        functions_->items = [items](Case& chosen) mutable {
            return static_cast<double>(with_case(items, chosen));
        };
        return *this;
    }

#ifdef REGRESS_GPU
    // Its variants launch their work on Case::stream(), and need not wait for it.
    FamilyBuilder on_gpu() {
        functions_->info.reach = variants::Reach::one_gpu;
        return *this;
    }
#endif

private:
    template <typename Function>
    static decltype(auto) with_case(Function& function, [[maybe_unused]] Case& chosen) {
        if constexpr (std::is_invocable_v<Function&>) {
            return function();
        } else {
            return function(chosen);
        }
    }

    template <typename Function>
    static decltype(auto) with_inputs(Function& function, [[maybe_unused]] Inputs& inputs,
                                      [[maybe_unused]] Case& chosen) {
        if constexpr (std::is_same_v<Inputs, std::tuple<>>) {
            return with_case(function, chosen);
        } else if constexpr (std::is_invocable_v<Function&, Inputs&>) {
            return function(inputs);
        } else {
            return function(inputs, chosen);
        }
    }

    template <typename Function>
    static void call_and_keep(Function& function, Inputs& inputs, Case& chosen) {
        if constexpr (std::is_void_v<decltype(with_inputs(function, inputs, chosen))>) {
            with_inputs(function, inputs, chosen);
            keep(inputs);
        } else {
            keep(with_inputs(function, inputs, chosen));
        }
    }

    template <typename Function>
    static variants::Result result_of(Function& function, Inputs& inputs, Case& chosen) {
        if constexpr (std::is_void_v<decltype(with_inputs(function, inputs, chosen))>) {
            with_inputs(function, inputs, chosen);
            return {};
        } else {
            return variants::Result::of(with_inputs(function, inputs, chosen));
        }
    }

    template <typename Expected, typename Got>
    FamilyBuilder check_with(std::function<bool(Expected, Got)> test) {
        functions_->test = [test = std::move(test)](const variants::Result& expected,
                                                    const variants::Result& got) {
            return test(expected.as<std::decay_t<Expected>>(), got.as<std::decay_t<Got>>());
        };
        return *this;
    }

    FamilyBuilder add_cases(std::initializer_list<std::string> names, bool are_short) {
        for (const std::string& name : names) functions_->cases.push_back({name, are_short});
        return *this;
    }

    variants::Functions* functions_;
};

}  // namespace regress
