#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "variants/family.hpp"

namespace regress {

// A case of a compiled-in family as the worker times it: with a context on each device, and a thread for
// each.
variants::OpenCase open_on(std::vector<std::unique_ptr<Device>> devices,
                           const std::function<Workloads(Context&)>& prepare);

}  // namespace regress
