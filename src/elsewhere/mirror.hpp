// The far copy of a project, and both ends of bringing it up to date.
#pragma once

#include "elsewhere/listing.hpp"
#include "util/progress.hpp"

namespace regress::elsewhere {

// The folder that stands for our / in the far side's copy of that name.
fs::path top_of_mirror(const fs::path& far_home, const std::string& name);

// Sends what the station lacks of it. Throws NodeLost.
void send_files(const Listing& listing, const std::string& name, Wire& wire, Progress& progress);

// The station's end, from the message "files" on. Afterwards the copy holds just what is listed. Gives the
// lock that keeps it so.
Descriptor receive_files(const Message& listing, const fs::path& home, Wire& wire);

}  // namespace regress::elsewhere
