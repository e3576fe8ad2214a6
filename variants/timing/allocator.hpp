#pragma once

#include <malloc.h>

namespace regress {

// Otherwise malloc hands pages back between batches, and the time is mostly the kernel's page faults.
inline void keep_freed_memory() {
#ifdef M_TRIM_THRESHOLD
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

}  // namespace regress
