#include "process/sentinel.hpp"

#include <sys/mman.h>

#include <filesystem>
#include <string>
#include <vector>

#include "process/guardian.hpp"

namespace regress {
namespace {

std::vector<int> open_descriptors() {
    std::vector<int> numbers;
    std::error_code no_list;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", no_list))
        numbers.push_back(std::stoi(entry.path().filename()));
    return numbers;
}

volatile pid_t* new_shared_id() {
    void* memory = mmap(nullptr, sizeof(pid_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map a page");
    return static_cast<pid_t*>(memory);
}

}  // namespace

Sentinel::Sentinel() {
    static volatile pid_t* const group = new_shared_id();
    // It lives as long as we do, so it must not hold our locks and pipes.
    static const Guardian guardian(*group, open_descriptors());
    group_ = group;
}

}  // namespace regress
