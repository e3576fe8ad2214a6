// From a table's rows to benchmarks.
#pragma once

#include "formats/table.hpp"
#include "formats/table_model.hpp"
#include "results/suite.hpp"

namespace regress::formats {

void read_table(const Table& table, TableModel model, SuiteResults& suite);

}  // namespace regress::formats
