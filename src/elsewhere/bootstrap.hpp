// Turns the far shell into a regress, and sends it the files for that if it lacks them.
#pragma once

#include <functional>
#include <string_view>

#include "elsewhere/login.hpp"

namespace regress::elsewhere {

// What a project asks of the far side's git, before ours is sent in its place.
enum class GitNeed : std::uint8_t { none, any, as_new_as_ours };

struct Bootstrap {
    Route route;
    GitNeed git = GitNeed::none;
    double seconds_for_login = 0;
    std::function<void()> on_answer;  // of the shell
};

// Returns once a station listens there. Throws NodeLost, or an OptionError if the place will never do.
void start_station(Login& login, const Bootstrap& bootstrap, Progress& progress);

// Digits that no other job has.
std::string new_token();

std::string_view far_shell_script();

}  // namespace regress::elsewhere
