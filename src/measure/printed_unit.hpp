#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "measure/extractor.hpp"

namespace regress::measure {

// Brings what one --extract finds to one unit, although a program may print 950us and then 1.90ms.
class PrintedUnit {
public:
    struct Reading {
        double value = 0;     // a time in seconds, and anything else in the user's unit
        std::string problem;  // the end of a sentence, if there is no value
    };

    // Empty if the user named none.
    explicit PrintedUnit(std::string unit) : unit_(std::move(unit)) {}

    // `command` has the words of what printed it.
    Reading read(Printed printed, const std::vector<std::string>& command = {});

private:
    // Numbers can be set against each other only if they are on one scale.
    struct Scale {
        std::string name;
        std::string word;  // as printed
    };

    Reading read_without_unit(double number, const Printed& printed);
    Reading on_scale(double value, const Scale& scale);

    std::string unit_;
    std::optional<Scale> first_;
};

}  // namespace regress::measure
