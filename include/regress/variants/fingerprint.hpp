#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "protocol.hpp"

namespace regress::variants {

// Two numbers agree if they differ by no more than `absolute` plus `relative` times the reference's.
struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

namespace detail {

template <typename Value, typename = void>
struct IsRange : std::false_type {};
template <typename Value>
struct IsRange<Value, std::void_t<decltype(*std::begin(std::declval<const Value&>())),
                                  decltype(std::end(std::declval<const Value&>()))>> : std::true_type {};

template <typename Value>
using ItemOf = std::decay_t<decltype(*std::begin(std::declval<const Value&>()))>;

template <typename Value, template <typename...> class Template>
struct IsMadeFrom : std::false_type {};
template <template <typename...> class Template, typename... Arguments>
struct IsMadeFrom<Template<Arguments...>, Template> : std::true_type {};

template <typename Value, typename = void>
struct HasKeys : std::false_type {};
template <typename Value>
struct HasKeys<Value, std::void_t<typename Value::key_type>> : std::true_type {};

template <typename Value, typename = void>
struct IsMap : std::false_type {};
template <typename Value>
struct IsMap<Value, std::void_t<typename Value::mapped_type>> : IsMadeFrom<ItemOf<Value>, std::pair> {};

// The same in every process and with every compiler, unlike std::hash.
inline void mix(std::uint64_t& digest, std::uint64_t more) {
    digest = (digest + more + 1) * 0x9e3779b97f4a7c15U;
    digest ^= digest >> 29U;
}

}  // namespace detail

// What lets regress tell whether two processes got the same result: digests of all that must be equal, and a
// few of its numbers and sums of them, each with how far rounding may have moved it. Whoever changes what it
// gives for some result must also change the name of the method in `text`.
class Fingerprint {
public:
    template <typename Value, int depth = 0>
    void add([[maybe_unused]] const Value& value) {
        using detail::IsMadeFrom;
        [[maybe_unused]] constexpr int most_depth = 8;  // a type may hold itself
        [[maybe_unused]] constexpr bool is_complex = IsMadeFrom<Value, std::complex>::value;
        [[maybe_unused]] constexpr bool is_optional = IsMadeFrom<Value, std::optional>::value;
        [[maybe_unused]] constexpr bool is_tuple =
            IsMadeFrom<Value, std::pair>::value || IsMadeFrom<Value, std::tuple>::value;
        if constexpr (std::is_arithmetic_v<Value>) {
            add_number(value);
        } else if constexpr (std::is_enum_v<Value>) {
            add_number(static_cast<std::underlying_type_t<Value>>(value));
        } else if constexpr (depth > most_depth ||
                             !(is_complex || is_optional || is_tuple || detail::IsRange<Value>::value)) {
            is_opaque_ = true;
        } else if constexpr (is_complex) {
            add<std::array<typename Value::value_type, 2>, depth + 1>({value.real(), value.imag()});
        } else if constexpr (is_optional) {
            if (value) add<std::remove_cv_t<typename Value::value_type>, depth + 1>(*value);
            if (!value) mark('?', 0);
        } else if constexpr (is_tuple) {
            mark('[', 0);
            std::apply(
                [this](const auto&... items) {
                    (this->add<std::decay_t<decltype(items)>, depth + 1>(items), ...);
                },
                value);
            mark(']', std::tuple_size_v<Value>);
        } else if constexpr (std::is_same_v<Value, std::string> || std::is_same_v<Value, std::string_view>) {
            mark('"', value.size());
            for (const char letter : value) detail::mix(shape_, static_cast<unsigned char>(letter));
        } else {
            add_range<Value, depth + 1>(value);
        }
    }

    // The words of an `answer` line. None if the result holds anything that may differ between processes.
    [[nodiscard]] std::string text(Tolerance tolerance) const {
        if (is_opaque_) return "";
        const bool is_exact = tolerance.relative == 0 && tolerance.absolute == 0;
        std::string words =
            "c++1 " + text_of(shape_) + " " + (is_exact ? text_of(types_) + " " + text_of(integers_) : "- -");
        // A number near zero may be what is left of large ones, and has their errors.
        double cancelled = 0;
        for (const Sum& sum : sums_)
            cancelled += sum.error / static_cast<double>(std::max<std::size_t>(count_, 1));
        const double each = tolerance.absolute + std::sqrt(roughest_) * cancelled;
        const auto say = [&](const Sum& sum) {
            words += " " + text_of(sum.value, std::numeric_limits<double>::max_digits10) + " " +
                     text_of(sum.count * each + tolerance.relative * sum.size + sum.error);
        };
        for (const Sum& sample : samples_) say(sample);
        for (std::size_t place = 0; count_ > samples_.size() && place < sums_.size(); ++place)
            say(sums_[place]);
        return words;
    }

private:
    struct Sum {
        double value = 0;
        double size = 0;   // of the absolute values
        double error = 0;  // that rounding may have left
        double count = 0;
    };

    void mark(char kind, std::size_t number) {
        detail::mix(shape_, static_cast<unsigned char>(kind));
        detail::mix(shape_, number);
        detail::mix(shape_, count_);
    }

    template <typename Range, int depth>
    void add_range(const Range& range) {
        using Item = detail::ItemOf<Range>;
        const auto add_item = [](Fingerprint& to, const Item& item) {
            if constexpr (detail::IsMap<Range>::value) {
                const bool was_in_key = std::exchange(to.is_in_key_, true);
                to.add<std::remove_cv_t<typename Item::first_type>, depth>(item.first);
                to.is_in_key_ = was_in_key;
                to.add<std::remove_cv_t<typename Item::second_type>, depth>(item.second);
            } else {
                to.add<Item, depth>(item);
            }
        };
        mark('[', 0);
        std::size_t length = 0;
        if constexpr (detail::HasKeys<Range>::value) {
            std::multimap<Order, decltype(std::begin(range))> in_order;
            for (auto item = std::begin(range); item != std::end(range) && !is_opaque_; ++item, ++length) {
                Fingerprint alone;
                add_item(alone, *item);
                in_order.emplace(alone.order(), item);
            }
            for (const auto& each : in_order) add_item(*this, *each.second);
        } else {
            for (auto item = std::begin(range); item != std::end(range) && !is_opaque_; ++item, ++length)
                add_item(*this, *item);
        }
        mark(']', length);
    }

    template <typename Number>
    void add_number(Number number) {
        constexpr std::size_t most_samples = 24;
        const auto value = static_cast<double>(number) + 0.0;  // no negative zero
        // Sums of integers are rounded too. Any other number may have lost half of its digits.
        double rounding = 1e-11;
        std::uint64_t bits = 0;
        if constexpr (std::is_integral_v<Number>) {
            bits = static_cast<std::uint64_t>(number);
        } else {
            std::memcpy(&bits, &value, sizeof bits);
            rounding = std::sqrt(std::max(static_cast<double>(std::numeric_limits<Number>::epsilon()),
                                          std::numeric_limits<double>::epsilon()));
        }
        if (is_in_key_) {
            detail::mix(shape_, bits);
            return;
        }
        if constexpr (std::is_integral_v<Number>) {
            detail::mix(types_, count_);
            detail::mix(integers_, bits);
        }

        const double size = std::isfinite(value) ? std::abs(value) : 0;
        Sum& sum = sums_[count_ % sums_.size()];
        if (std::isfinite(value)) {
            sum = {sum.value + value, sum.size + size, sum.error + rounding * size, sum.count + 1};
        } else {
            mark(std::isnan(value) ? 'n' : 'i', value > 0 ? 1 : 0);
        }
        roughest_ = std::max(roughest_, rounding);
        if (count_++ != samples_.size() * step_) return;
        // Every third stays, so that they are spread over all the numbers however many follow.
        if (samples_.size() == most_samples) {
            for (std::size_t place = 0; place < most_samples / 3; ++place)
                samples_[place] = samples_[3 * place];
            samples_.resize(most_samples / 3);
            step_ *= 3;
        }
        samples_.push_back({std::isfinite(value) ? value : 0, size, rounding * size, 1});
    }

    // For the items of a set or a map. Numbers come by size, so that rounding does not shuffle them.
    using Order = std::tuple<std::uint64_t, std::vector<double>, std::uint64_t>;

    [[nodiscard]] Order order() const {
        std::vector<double> values(samples_.size());
        for (std::size_t place = 0; place < values.size(); ++place) values[place] = samples_[place].value;
        return {shape_, std::move(values), integers_};
    }

    std::uint64_t shape_ = 0;
    std::uint64_t types_ = 0;
    std::uint64_t integers_ = 0;
    std::size_t count_ = 0;
    std::vector<Sum> samples_;  // of every `step_`th number
    std::size_t step_ = 1;
    std::array<Sum, 17> sums_{};  // each of every 17th number, so that their order shows
    double roughest_ = 0;
    bool is_in_key_ = false;
    bool is_opaque_ = false;
};

}  // namespace regress::variants
