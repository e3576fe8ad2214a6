// Stands in for an older NVIDIA management library, with a hot card, and for the driver that gives its
// address.
#include <cstdio>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming): these are the library's names
extern "C" {

int cuDeviceGet(int* device, int ordinal) {
    *device = ordinal;
    return 0;
}

int cuDeviceGetPCIBusId(char* address, int size, int device) {
    return std::snprintf(address, size, "0000:%02x:00.0", device) > 0 ? 0 : 1;
}

int nvmlInit_v2() {
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** device) {
    static int card = 0;
    *device = &card;
    return std::strcmp(address, "0000:3B:00.0") == 0 || std::strcmp(address, "0000:01:00.0") == 0 ? 0 : 6;
}

int nvmlDeviceGetClockInfo(void* /*device*/, int clock, unsigned* mhz) {
    *mhz = clock == 1 ? 1410 : 2619;
    return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, unsigned long long* reasons) {
    *reasons = 0x1 | 0x4 | 0x20;
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)
