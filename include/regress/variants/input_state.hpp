#pragma once

#include <queue>
#include <stack>

#include "fingerprint.hpp"

// Tells whether a variant has changed the containers in its inputs.
namespace regress::variants {

struct ContainerState {
    std::uint64_t digest = 0;
    std::size_t length = 0;
    bool is_uniform = true;
};

// One for each container that the inputs are or directly hold.
using InputState = std::vector<ContainerState>;

// One that held the same value throughout and kept its length is taken for room to write results to.
inline bool was_used_up(const InputState& before, const InputState& after) {
    if (before.size() != after.size()) return true;
    for (std::size_t place = 0; place < before.size(); ++place) {
        const ContainerState& then = before[place];
        if (then.length != after[place].length || (!then.is_uniform && then.digest != after[place].digest))
            return true;
    }
    return false;
}

namespace detail {

struct Anything {
    template <typename Value>
    operator Value() const;  // NOLINT(*-explicit-*)
};

struct AnyUnion {
    template <typename Value, typename = std::enable_if_t<std::is_union_v<Value>>>
    operator Value() const;  // NOLINT(*-explicit-*)
};

template <typename Derived>
struct AnyBaseOf {
    template <typename Value, typename = std::enable_if_t<std::is_base_of_v<Value, Derived> &&
                                                          !std::is_same_v<Value, Derived>>>
    operator Value() const;  // NOLINT(*-explicit-*)
};

template <typename Value, typename = void>
struct HasBase : std::false_type {};
template <typename Value>
struct HasBase<Value, std::void_t<decltype(Value{AnyBaseOf<Value>()})>> : std::true_type {};

// Whether a struct has just so many members: each takes an empty list, and no further one takes anything.
template <typename Value, int count, typename = void>
struct TakesLists : std::false_type {};
template <typename Value, int count, typename = void>
struct TakesMore : std::false_type {};

// A union without a name cannot be bound to one.
template <typename Value, int count, typename = void>
struct TakesAUnion : std::false_type {};
template <typename Value>
struct TakesAUnion<Value, 0, std::void_t<decltype(Value{AnyUnion()})>> : std::true_type {};

// NOLINTBEGIN(*-macro-*): no template can write a number of empty lists, or of names to bind
#define REGRESS_MEMBERS(count, ...)                                                                          \
    template <typename Value>                                                                                \
    struct TakesAUnion<Value, count, std::void_t<decltype(Value{__VA_ARGS__, AnyUnion()})>>                  \
        : std::true_type {};                                                                                 \
    template <typename Value>                                                                                \
    struct TakesLists<Value, count, std::void_t<decltype(Value{__VA_ARGS__})>> : std::true_type {};          \
    template <typename Value>                                                                                \
    struct TakesMore<Value, count, std::void_t<decltype(Value{__VA_ARGS__, Anything()})>> : std::true_type { \
    };
REGRESS_MEMBERS(1, {})
REGRESS_MEMBERS(2, {}, {})
REGRESS_MEMBERS(3, {}, {}, {})
REGRESS_MEMBERS(4, {}, {}, {}, {})
REGRESS_MEMBERS(5, {}, {}, {}, {}, {})
REGRESS_MEMBERS(6, {}, {}, {}, {}, {}, {})
REGRESS_MEMBERS(7, {}, {}, {}, {}, {}, {}, {})
#undef REGRESS_MEMBERS
// NOLINTEND(*-macro-*)

template <typename Value, int count>
constexpr bool has_members() {
    return TakesLists<Value, count>::value && !TakesLists<Value, count + 1>::value &&
           !TakesMore<Value, count>::value;
}

template <typename Value, int... counts>
constexpr bool has_a_union(std::integer_sequence<int, counts...> /*before_it*/) {
    return (TakesAUnion<Value, counts>::value || ...);
}

template <typename Value>
constexpr bool is_plain_struct() {
    if constexpr (std::is_aggregate_v<Value> && std::is_class_v<Value> &&
                  !std::is_trivially_copyable_v<Value>) {
        return !HasBase<Value>::value && !has_a_union<Value>(std::make_integer_sequence<int, 6>());
    } else {
        return false;
    }
}

// Those of a tuple or of a plain struct with up to six, or what an optional or a queue holds.
template <typename Value, typename Visit>
void visit_members([[maybe_unused]] const Value& value, [[maybe_unused]] const Visit& visit) {
    if constexpr (IsMadeFrom<Value, std::pair>::value || IsMadeFrom<Value, std::tuple>::value) {
        std::apply(visit, value);
    } else if constexpr (IsMadeFrom<Value, std::optional>::value) {
        if (value) visit(*value);
    } else if constexpr (IsMadeFrom<Value, std::queue>::value || IsMadeFrom<Value, std::stack>::value ||
                         IsMadeFrom<Value, std::priority_queue>::value) {
        struct Opened : Value {
            using Value::c;
        };
        visit(value.*&Opened::c);
    } else if constexpr (is_plain_struct<Value>()) {
        if constexpr (has_members<Value, 1>()) {
            const auto& [a] = value;
            visit(a);
        } else if constexpr (has_members<Value, 2>()) {
            const auto& [a, b] = value;
            visit(a, b);
        } else if constexpr (has_members<Value, 3>()) {
            const auto& [a, b, c] = value;
            visit(a, b, c);
        } else if constexpr (has_members<Value, 4>()) {
            const auto& [a, b, c, d] = value;
            visit(a, b, c, d);
        } else if constexpr (has_members<Value, 5>()) {
            const auto& [a, b, c, d, e] = value;
            visit(a, b, c, d, e);
        } else if constexpr (has_members<Value, 6>()) {
            const auto& [a, b, c, d, e, f] = value;
            visit(a, b, c, d, e, f);
        }
    }
}

template <int depth, typename Value>
std::uint64_t digest_of([[maybe_unused]] const Value& value) {
    [[maybe_unused]] constexpr int most_depth = 4;  // a type may hold itself
    std::uint64_t digest = 0;
    if constexpr (IsRange<Value>::value && depth < most_depth) {
        for (auto item = std::begin(value); item != std::end(value); ++item)
            mix(digest, digest_of<depth + 1, ItemOf<Value>>(*item));
    } else if constexpr (std::is_trivially_copyable_v<Value> && std::is_object_v<Value>) {
        digest = std::hash<std::string_view>()(
            {reinterpret_cast<const char*>(std::addressof(value)), sizeof(Value)});
    } else if constexpr (depth < most_depth) {
        visit_members(value,
                      [&](const auto&... members) { (mix(digest, digest_of<depth + 1>(members)), ...); });
    }
    return digest;
}

}  // namespace detail

template <typename Value>
void add_state(const Value& value, InputState& state) {
    if constexpr (detail::IsRange<Value>::value) {
        ContainerState own;
        own.is_uniform = std::is_trivially_copyable_v<detail::ItemOf<Value>> &&
                         !detail::IsRange<detail::ItemOf<Value>>::value;
        std::uint64_t previous = 0;
        for (auto item = std::begin(value); item != std::end(value); ++item, ++own.length) {
            const std::uint64_t digest = detail::digest_of<0, detail::ItemOf<Value>>(*item);
            own.is_uniform = own.is_uniform && (own.length == 0 || digest == previous);
            detail::mix(own.digest, previous = digest);
        }
        // Rows that each hold one value are room for results too.
        if constexpr (detail::IsRange<detail::ItemOf<Value>>::value) {
            using Item = detail::ItemOf<detail::ItemOf<Value>>;
            if constexpr (std::is_arithmetic_v<Item>) {
                for (auto row = std::begin(value); row != std::end(value); ++row)
                    add_state<detail::ItemOf<Value>>(*row, state);
                own.is_uniform = true;
            }
        }
        state.push_back(own);
    } else {
        detail::visit_members(value, [&](const auto&... members) { (add_state(members, state), ...); });
    }
}

}  // namespace regress::variants
