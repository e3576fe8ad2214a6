// What a back end that is loaded on demand exports.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/device.hpp"
#include "kernels/list.hpp"
#include "util/failure.hpp"

namespace regress {

// A GPU's driver is installed, but does not fit the build. A module throws it, so its type must be seen
// outside.
class __attribute__((visibility("default"))) UnusableDriver : public Failure {
public:
    using Failure::Failure;
};

// Differs where a module was built for another interface or other kernels, as far as sizes can tell.
constexpr std::uint64_t module_signature() {
    constexpr std::uint64_t interface_version = 3;
    std::uint64_t signature = interface_version;
    for (const std::size_t size :
         kernels::table_of([](auto kernel) { return sizeof(typename decltype(kernel)::type); })) {
        signature = signature * 8191 + size;
    }
    return signature;
}

}  // namespace regress

// Null unless the signature is the module's own.
extern "C" [[gnu::visibility("default")]] regress::BackEnd* regress_back_end(std::uint64_t signature);
