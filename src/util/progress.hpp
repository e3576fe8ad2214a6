#pragma once

#include <functional>
#include <string>

#include "util/interface.hpp"

namespace regress::inline util {

// Where a job says what it is doing. This one says nothing.
class Progress : public Interface {
public:
    // A slow step begins, such as a build.
    virtual void step(const std::string& /*line*/) {}

    // The state has changed. Describing it may be costly, so `describe` is called only now and then.
    virtual void update(const std::function<std::string()>& /*describe*/) {}
};

}  // namespace regress::inline util
