#include "report/json_writer.hpp"

#include <nlohmann/json.hpp>

#include "formats/own_json.hpp"

namespace regress {

std::string write_json(const Report& report) {
    return to_text(to_json(report));
}

std::string write_json(const BisectReport& report) {
    return to_text(to_json(report));
}

}  // namespace regress
