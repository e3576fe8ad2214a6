#pragma once

namespace regress::inline util {

// The base of what is only ever held by pointer or reference.
class Interface {
public:
    Interface() = default;
    Interface(const Interface&) = delete;
    Interface& operator=(const Interface&) = delete;
    virtual ~Interface() = default;
};

}  // namespace regress::inline util
