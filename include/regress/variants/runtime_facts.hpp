#pragma once

#include <string>

// What differs between the GPUs' runtimes. Include this after the runtime's own header.
namespace regress::variants {

// HIP's default event writes the caches back and invalidates them, so the work after it would run cold.
#if defined(hipEventDisableSystemFence)
constexpr unsigned timing_event_flags = hipEventDisableSystemFence;
#elif defined(hipEventReleaseToDevice)
constexpr unsigned timing_event_flags = hipEventReleaseToDevice;
#else
constexpr unsigned timing_event_flags = 0;
#endif

// CUDA writes 13.1 as 13010, and HIP writes 5.2.21153 as 50221153.
inline std::string version_text(int number) {
    if (number == 0) return "unknown";
    const bool is_long = number >= 10'000'000;
    return std::to_string(number / (is_long ? 10'000'000 : 1000)) + "." +
           std::to_string(is_long ? number / 100'000 % 100 : number % 1000 / 10);
}

// Whether the error from counting the devices means a driver that does not fit, rather than a machine without
// a GPU. CUDA also calls a missing driver insufficient, but then gives its version as 0. HIP has the first
// number too.
inline bool is_of_an_unfit_driver(int error, int driver_version) {
    constexpr int insufficient_driver = 35;
    constexpr int system_not_ready = 802;  // then a mismatch with the kernel's module, and with the device
    return driver_version > 0 &&
           (error == insufficient_driver || (error >= system_not_ready && error <= system_not_ready + 2));
}

}  // namespace regress::variants
