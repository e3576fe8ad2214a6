#pragma once

#include "results/document.hpp"
#include "util/fs.hpp"

namespace regress::cli {

// Holds the JSON report of the last job in this project that built or ran something.
fs::path last_job_file();

// Where the file cannot be written, the job has its result all the same.
void keep_as_last_job(const Document& document);

}  // namespace regress::cli
