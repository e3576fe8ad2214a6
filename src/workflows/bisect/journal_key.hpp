#pragma once

#include <vector>

#include "workflows/bisect/notebook.hpp"
#include "workflows/bisect/question.hpp"
#include "workflows/job/stage.hpp"

namespace regress {

// What makes two bisects the same job: all that decides what a run of a point gives. The budget, the
// threshold and the way through the points may differ, since a pair means the same under any of them.
Notebook::Job journal_key(const Question& question, const Settings& settings, const Plan& plan,
                          const std::vector<Side>& ends, const Stage& stage);

}  // namespace regress
