#pragma once

#include <initializer_list>

#include "results/report.hpp"
#include "settings/option_set.hpp"

namespace regress::settings {

// What defines a benchmark: its options, which their roles sort. The gate, baselines, the history, the
// journal and printed commands all go by this, so none of them can forget an option.
class Definition {
public:
    Definition() = default;
    explicit Definition(const OptionValues& values);

    [[nodiscard]] const OptionValues& values() const { return options_.values; }
    [[nodiscard]] bool has(const Option& option) const { return options_.has(option); }
    [[nodiscard]] std::vector<std::string> all(const Option& option) const { return options_.all(option); }

    // With no values, it drops the option.
    void set(const Option& option, std::vector<std::string> values);

    [[nodiscard]] Definition only(std::initializer_list<Role> roles) const;
    // What it takes to measure the benchmark again, and so what a baseline stores.
    [[nodiscard]] Definition recipe() const;
    // For a digest that is stored, which must neither tell of a secret nor change with it.
    [[nodiscard]] Definition masked() const;

    [[nodiscard]] std::vector<Difference> diff(const Definition& newer) const;
    [[nodiscard]] bool is_same_but_for_name(const Definition& other) const;
    [[nodiscard]] std::string digest() const;
    [[nodiscard]] std::vector<std::string> as_flags() const;

private:
    OptionSet options_;
};

}  // namespace regress::settings
