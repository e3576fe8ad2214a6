#pragma once

#include <string>

#include "results/report.hpp"

namespace regress {

std::string write_json(const Report& report);
std::string write_json(const BisectReport& report);

}  // namespace regress
