#pragma once

#include "measure/catalog.hpp"
#include "process/executor.hpp"

namespace regress::measure {

// From what a worker printed. Lines of other kinds are passed over. Throws Failure for a line that will not
// do.
Catalog read_catalog(std::string_view output);

// Starts the program with the words for that. `name` is the subject of a Failure's sentence.
Catalog ask_for_catalog(process::Command program, const std::string& name, process::Slot& slot,
                        std::optional<double> timeout = {});

}  // namespace regress::measure
