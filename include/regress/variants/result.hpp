#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "fingerprint.hpp"

namespace regress::variants {

namespace detail {

template <typename Value, typename = void>
struct HasEquals : std::false_type {};
template <typename Value>
struct HasEquals<Value,
                 std::void_t<decltype(bool(std::declval<const Value&>() == std::declval<const Value&>()))>>
    : std::true_type {};

// Whether it is a number, or ranges of numbers to any depth.
template <typename Value>
constexpr bool holds_numbers() {
    if constexpr (IsRange<Value>::value) {
        if constexpr (!std::is_same_v<ItemOf<Value>, Value>) return holds_numbers<ItemOf<Value>>();
    }
    return std::is_arithmetic_v<Value>;
}

// A container claims to have == whatever its items are.
template <typename Value>
constexpr bool is_comparable() {
    if constexpr (IsRange<Value>::value) {
        if constexpr (!std::is_same_v<ItemOf<Value>, Value>)
            return HasEquals<Value>::value && is_comparable<ItemOf<Value>>();
    }
    return HasEquals<Value>::value;
}

// A long double holds every 64-bit integer exactly.
template <typename Value>
void add_numbers(const Value& value, std::vector<long double>& numbers) {
    if constexpr (IsRange<Value>::value) {
        for (const auto& item : value) add_numbers<ItemOf<Value>>(item, numbers);
    } else {
        numbers.push_back(static_cast<long double>(value));
    }
}

template <typename Value>
inline char type_tag = 0;

}  // namespace detail

// What one call gave, of whatever type.
class Result {
public:
    // For a call that gives nothing.
    Result() = default;

    template <typename Given>
    static Result of(Given&& given) {
        using Value = std::decay_t<Given>;
        Result result;
        const auto value = std::make_shared<Value>(std::forward<Given>(given));
        result.value_ = value;
        result.type_ = &detail::type_tag<Value>;
        result.fingerprint_.add(*value);  // at once, as it may be a view of inputs that do not last
        if constexpr (detail::holds_numbers<Value>()) {
            detail::add_numbers(*value, result.numbers_.emplace());
        } else if constexpr (detail::is_comparable<Value>()) {
            result.equals_ = [value](const Result& other) {
                return static_cast<bool>(*value == other.as<Value>());
            };
        }
        return result;
    }

    [[nodiscard]] bool is_empty() const { return !value_; }
    [[nodiscard]] const Fingerprint& fingerprint() const { return fingerprint_; }

    template <typename Value>
    [[nodiscard]] const Value& as() const {
        if (type_ != &detail::type_tag<Value>)
            throw std::runtime_error(
                "its result has another type than the reference's, or than check() takes");
        return *static_cast<const Value*>(value_.get());
    }

    // Throws unless the other agrees with this one, the reference's.
    void expect_the_same(const Result& other, Tolerance tolerance) const {
        if (numbers_ && other.numbers_) {
            expect_numbers(*numbers_, *other.numbers_, tolerance);
        } else if (type_ != other.type_) {
            throw std::runtime_error("its result has another type than the reference's");
        } else if (!equals_) {
            throw std::runtime_error("its result has no ==; give the family a check(), or call unchecked()");
        } else if (!equals_(other)) {
            throw std::runtime_error("its result differs from the reference's");
        }
    }

private:
    static void expect_numbers(const std::vector<long double>& expected, const std::vector<long double>& got,
                               Tolerance tolerance) {
        constexpr int digits = 20;
        if (got.size() != expected.size())
            throw std::runtime_error("its result has " + text_of(got.size()) +
                                     " values, and the reference's has " + text_of(expected.size()));
        for (std::size_t at = 0; at < got.size(); ++at) {
            const long double allowed = tolerance.absolute + tolerance.relative * std::abs(expected[at]);
            const bool is_close = std::isfinite(expected[at]) && std::abs(got[at] - expected[at]) <= allowed;
            if (is_close || got[at] == expected[at] || (std::isnan(got[at]) && std::isnan(expected[at])))
                continue;
            throw std::runtime_error(
                (got.size() > 1 ? "value " + text_of(at) + " of its result" : "its result") + " is " +
                text_of(got[at], digits) + ", and the reference's is " + text_of(expected[at], digits) +
                "; if that is rounding, give the family a tolerance()");
        }
    }

    std::shared_ptr<const void> value_;
    const void* type_ = nullptr;
    std::optional<std::vector<long double>> numbers_;
    std::function<bool(const Result&)> equals_;
    Fingerprint fingerprint_;
};

}  // namespace regress::variants
