#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <utility>

#include "util/failure.hpp"

namespace regress::inline util {

// Bad usage or input. The message names the place, the value and the next step.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;

    template <typename First, typename... Rest>
    UsageError(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
        : runtime_error(fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

// Bad input inside a file. The message starts with file:line, for editors to follow.
class FileError : public UsageError {
public:
    using UsageError::UsageError;
};

// Where a value came from: an option, or something else, such as a variable.
struct Place {
    Place(const char* text) : name(text) {}
    Place(std::string text, std::string option_name = "")
        : name(std::move(text)), option(std::move(option_name)) {}

    // `part` tells which of the option's values is meant, as in "--param devices".
    static Place of_option(std::string_view option, std::string_view part = "") {
        return {fmt::format("--{}{}{}", option, part.empty() ? "" : " ", part), std::string(option)};
    }

    std::string name;
    std::string option;  // without dashes; empty for any other place
};

// A value that will not do. It carries its option, so that the config's line can be named if one set it.
class OptionError : public UsageError {
public:
    // A colon parts the place from the problem, unless that starts with a space and so continues the
    // sentence.
    template <typename... Values>
    OptionError(const Place& place, fmt::format_string<Values...> problem, Values&&... values)
        : UsageError("{}{}{}", place.name, fmt::string_view(problem)[0] == ' ' ? "" : ": ",
                     fmt::format(problem, std::forward<Values>(values)...)),
          option(place.option) {}

    std::string option;
};

// A benchmark has nothing to measure here. Others may have.
class NothingToMeasure : public OptionError {
public:
    enum class Reason : std::uint8_t { no_device, no_match };

    NothingToMeasure(Reason its_reason, OptionError error)
        : OptionError(std::move(error)), reason(its_reason) {}

    Reason reason;
};

// The job cannot go on until the user has made room. What it stored so far is whole.
class DiskFull : public std::runtime_error {
public:
    explicit DiskFull(const std::string& place)
        : std::runtime_error(
              place +
              ": the disk is full; make room (see regress cache show), then run the same command again") {}
};

// The user asked us to stop. Whoever holds partial results catches this and reports them.
class Interrupted : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace regress::inline util
