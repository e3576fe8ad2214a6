// Finds the GPU code in programs, libraries, archives, objects, fat binaries, offload bundles and images.
#pragma once

#include "device_code/kernel.hpp"
#include "util/fs.hpp"

namespace regress::device_code {

struct Contents {
    std::vector<Kernel> kernels;
    bool has_machine_code = false;     // with or without a kernel
    std::size_t uncompiled_units = 0;  // that are there only as PTX or bitcode
};

// Empty for a file of any other kind. Throws Damaged.
Contents contents_of(const fs::path& file);

// The cubin or code object that holds the kernel. Throws Damaged, also if the file has changed since.
std::string image_of(const Kernel& kernel);

}  // namespace regress::device_code
