#pragma once

#include <string>
#include <vector>

#include "results/report.hpp"
#include "util/fs.hpp"

namespace regress::measure {

// Facts that cannot be read stay empty.
Machine this_machine();

// The same with its compiler, which takes a process to ask.
Machine this_machine_with_tools();

// How the kernel and the container are set, from the files under `root`. Of the environment's variables it
// takes only a few that are known to hold no secret.
Params system_facts(const fs::path& root = "/");

// The processes that were running or waiting, on average over the last minute.
double load_average();

// What to change for less noise, as sentences.
std::vector<std::string> noise_advice(const Machine& machine, double load);

}  // namespace regress::measure
