// The regress at the far end of a --via. It lasts as long as the connection.
//
//     to it                             from it
//                                       hello
//     files, then pieces                lacking
//     start or attend, then stop        event, and then unknown or ended
//     done
//     launch                            output, outcome
//                                       step and error, at any time
#pragma once

#include <string_view>

#include "util/fs.hpp"

namespace regress::elsewhere {

// `regress station HOME`, where HOME holds what it has been sent.
inline constexpr std::string_view station_word = "station";

int run_as_station(const fs::path& home);

}  // namespace regress::elsewhere
