// What a GPU kernel's machine code says of it.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "util/fs.hpp"

namespace regress::device_code {

struct Kernel {
    std::string symbol;
    std::string arch;                  // such as sm_90 or gfx90a
    std::size_t registers = 0;         // of a thread
    std::size_t scalar_registers = 0;  // of a wavefront, on AMD
    std::size_t scratch = 0;           // bytes of private memory for a thread: stack and spills
    std::size_t shared = 0;            // static bytes for a block
    std::size_t code = 0;              // bytes
    std::size_t threads = 0;           // in a block, by its launch bounds; 0 without any
    std::size_t warp = 32;             // threads that run in step
    std::size_t digest = 0;            // of its machine code

    bool has_dynamic_stack = false;  // so that `scratch` is only a part
    bool is_relocatable = false;     // its stack and its shared memory are settled only when it is linked

    // Where a disassembler finds it.
    std::shared_ptr<const fs::path> file;
    std::size_t image = 0;   // counts the ELF images in that file
    std::size_t number = 0;  // of its symbol, in a cubin
};

// Says what is wrong with some bytes, as a clause. Whoever catches it knows their file.
class Damaged : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

}  // namespace regress::device_code
