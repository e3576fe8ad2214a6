#pragma once

#include <map>
#include <string>
#include <utility>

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

    Reading read(const Printed& printed);

private:
    Reading read_without_unit(double number, const Printed& printed);

    std::string unit_;
    std::map<std::string, std::pair<std::string, double>> first_seen_;  // a unit and its size, by its base
};

}  // namespace regress::measure
