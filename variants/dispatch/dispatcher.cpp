#include "variants/dispatch/dispatcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "util/errors.hpp"
#include "variants/dispatch/history.hpp"
#include "variants/dispatch/operators.hpp"

namespace regress::dispatch {
namespace {

thread_local bool hooks_are_off = false;

class WithoutHooks {
public:
    WithoutHooks() : before_(std::exchange(hooks_are_off, true)) {}
    WithoutHooks(const WithoutHooks&) = delete;
    WithoutHooks& operator=(const WithoutHooks&) = delete;
    ~WithoutHooks() { hooks_are_off = before_; }

private:
    bool before_;
};

// Finds the arguments whose classes have the hook, and gives the call to the most derived. Without any, it
// goes to `function`.
Variables consult_hooks(Boxed function, Boxed whole_call, const Arguments& arguments) {
    Variables overriding;
    std::vector<const Class*> seen;
    for (const auto& argument : arguments) {
        const Variable* variable = std::get_if<Variable>(&argument);
        if (variable == nullptr || std::ranges::count(seen, (*variable)->type) > 0) continue;
        const Class* const type = seen.emplace_back((*variable)->type);
        if (hooks_are_off || type->find(hook_name) == nullptr) continue;
        const auto first_base = std::ranges::find_if(
            overriding, [&](const Variable& other) { return type->derives_from(*other->type); });
        overriding.insert(first_base, *variable);
    }
    if (overriding.empty()) return function(arguments);

    std::vector<const Class*> types;
    types.reserve(overriding.size());
    for (const Variable& variable : overriding) types.push_back(variable->type);
    return (*types.front()->find(hook_name))(*types.front(), whole_call, types, arguments);
}

template <bool (*test)(const Class*), typename Argument>
bool passes(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Variable>) {
        return test(argument->type);
    } else {
        return true;
    }
}

bool is_plain(const Class* type) {
    return type == &plain_tensor;
}

bool has_no_hook(const Class* type) {
    return !type->has_hook;
}

template <auto function>
struct Ways;

template <typename Result, typename... Parameters, Result (*function)(Parameters...)>
struct Ways<function> {
    static Result direct(Parameters... arguments) { return function(arguments...); }

    [[gnu::noinline]] static Result wrapper(Parameters... arguments) {
        Variables results = consult_hooks(unpacked<function>, unpacked<unless_all<is_plain>>, {arguments...});
        if constexpr (std::is_same_v<Result, Variables>) {
            return results;
        } else {
            return std::move(results.at(0));
        }
    }

    // The wrapper, unless the class of every tensor passes the test.
    template <bool (*test)(const Class*)>
    static Result unless_all(Parameters... arguments) {
        if ((passes<test>(arguments) && ...) || hooks_are_off) [[likely]]
            return function(arguments...);
        return wrapper(arguments...);
    }

    template <Result (*target)(Parameters...)>
    static Variables unpacked(const Arguments& arguments) {
        return [&]<std::size_t... place>(std::index_sequence<place...>) {
            return Variables{target(std::get<std::decay_t<Parameters>>(arguments.at(place))...)};
        }(std::index_sequence_for<Parameters...>());
    }

    static auto under(Method method) -> Result (*)(Parameters...) {
        switch (method) {
            case Method::direct: return direct;
            case Method::wrapper: return wrapper;
            case Method::subclass_fast: return unless_all<has_no_hook>;
            default: return unless_all<is_plain>;
        }
    }
};

const Class& class_for(Method method) {
    static const Class hooked("PassThrough", &plain_tensor, {{hook_name, pass_through}});
    static const Class unhooked("Transparent", &plain_tensor);
    if (method == Method::subclass) return hooked;
    return method == Method::subclass_fast ? unhooked : plain_tensor;
}

}  // namespace

Variables pass_through(const Class& self, Boxed function, const std::vector<const Class*>& types,
                       const Arguments& arguments) {
    for (const Class* type : types) {
        if (!self.derives_from(*type))
            throw Failure(fmt::format("{} does not mix with {}", self.name, type->name));
    }
    const WithoutHooks guard;
    Variables results = function(arguments);
    for (Variable& result : results) {
        if (result->type != &self) result = view_as(result, self);
    }
    return results;
}

void Dispatcher::expect_class_of(const Variable& result) const {
    if (result->type != type)
        throw Failure(fmt::format("a result is a {}, not a {}", result->type->name, type->name));
}

Dispatcher dispatcher_for(Method method) {
    return {&class_for(method),
            Ways<bare::split>::under(method),
            Ways<bare::multiply>::under(method),
            Ways<bare::add>::under(method),
            Ways<bare::convolve>::under(method),
            Ways<bare::add_in_place>::under(method),
            Ways<bare::relu_in_place>::under(method)};
}

}  // namespace regress::dispatch
