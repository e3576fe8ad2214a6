// The two roles in which regress starts itself to reach variants and GPUs. See measure/worker_protocol.hpp.
#pragma once

#include <string>
#include <vector>

namespace regress {

// Answers on standard output. `words` are those after "worker".
void run_as_worker(const std::vector<std::string>& words);

void run_as_probe(const std::string& back_end);

}  // namespace regress
