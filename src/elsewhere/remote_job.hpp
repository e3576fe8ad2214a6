#pragma once

#include "elsewhere/link.hpp"

namespace regress::elsewhere {

struct JobEnding {
    Message result;
    std::string output;  // what it printed
    std::string errors;
};

// Sends the project, starts a far job with the request, and follows it to its end. A job that was lost with
// its machine is started again, and `request` is told so. After a signal it gives what the job had by then.
JobEnding run_remote_job(Link& link, const std::function<Message(bool is_again)>& request,
                         Progress& progress);

}  // namespace regress::elsewhere
