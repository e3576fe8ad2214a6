#include "profile/python_stacks.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <bit>
#include <boost/locale/encoding_utf.hpp>
#include <cstring>
#include <utility>

namespace regress::profile {
namespace {

// Other threads run on meanwhile, so a list may lead anywhere.
constexpr std::size_t most_links = 2048;

// What cannot be read stays as it is.
void read_memory(pid_t process, std::uint64_t address, void* to, std::size_t size) {
    const iovec ours{to, size};
    const iovec theirs{std::bit_cast<void*>(address), size};
    process_vm_readv(process, &ours, 1, &theirs, 1, 0);
}

// Up to 3.12 these are the offsets. Later runtimes start with a table of offsets, and these are places in it.
std::optional<PythonStacks::Offsets> offsets_for(int minor) {
    switch (minor) {
        case 8:
        case 9:
        case 10: return {{32, 8, 8, 0, 24, {}, 24, 32, 0, 104, 112, 40, 48}};
        case 11: return {{40, 16, 8, 160, 56, 8, 48, 32, 0, 112, 128, 72, 48}};
        case 12: return {{40, 72, 8, 144, 56, 0, 8, 0, 70, 112, 128, 68, 40}};
        case 13: return {{40, 72, 168, 200, 184, {}, 232, 240, 264, 280, 296, 312, 560}};
        case 14: return {{40, 72, 192, 224, 208, {}, 256, 264, 288, 320, 336, 352, 640}};
        case 15: return {{40, 72, 192, 248, 208, {}, 320, 328, 352, 384, 400, 416, 736}};
        default: return std::nullopt;
    }
}

}  // namespace

std::optional<PythonStacks> PythonStacks::open(pid_t process, int minor, std::uint64_t runtime) {
    const std::optional<Offsets> offsets = offsets_for(minor);
    if (!offsets) return std::nullopt;
    PythonStacks stacks(process, runtime, *offsets);
    constexpr int first_with_a_table = 13;
    if (minor < first_with_a_table) return stacks;
    for (const auto field :
         {&Offsets::first_interpreter, &Offsets::first_thread, &Offsets::next_thread, &Offsets::thread_id,
          &Offsets::frame, &Offsets::previous, &Offsets::code, &Offsets::owner, &Offsets::file,
          &Offsets::name, &Offsets::first_line, &Offsets::ascii_text})
        stacks.offsets_.*field = stacks.word_at(runtime + stacks.offsets_.*field);
    return stacks;
}

std::uint64_t PythonStacks::word_at(std::uint64_t address) const {
    std::uint64_t word = 0;
    read_memory(process_, address, &word, sizeof word);
    return word;
}

std::uint64_t PythonStacks::state_of(pid_t thread) const {
    std::uint64_t state = word_at(word_at(runtime_ + offsets_.first_interpreter) + offsets_.first_thread);
    for (std::size_t links = 0; state != 0 && links < most_links; ++links) {
        const std::uint64_t next = word_at(state + offsets_.next_thread);
        // The main thread is the last in the list. Without ids, no other can be found.
        if (offsets_.thread_id == 0 ? next == 0 && thread == process_
                                    : std::cmp_equal(word_at(state + offsets_.thread_id), thread))
            return state;
        state = next;
    }
    return 0;
}

// A string that is not ASCII has a longer header, and one, two or four bytes for each character.
std::string PythonStacks::string_at(std::uint64_t address) const {
    constexpr std::uint64_t length_offset = 16;
    constexpr std::uint64_t state_offset = 32;
    constexpr std::uint64_t longest = 4096;
    const std::uint64_t length = std::min(word_at(address + length_offset), longest);
    const std::uint64_t state = word_at(address + state_offset);
    const std::uint64_t width = state >> 2U & 7U;
    if (width != 1 && width != 2 && width != 4) return "";
    const bool is_ascii = (state >> 6U & 1U) != 0;
    const std::uint64_t longer_by = offsets_.ascii_text == 48 ? 24 : 16;
    std::string bytes(length * width, 0);
    read_memory(process_, address + offsets_.ascii_text + (is_ascii ? 0 : longer_by), bytes.data(),
                bytes.size());
    if (is_ascii) return bytes;
    std::u32string characters(length, 0);
    for (std::size_t at = 0; at < length; ++at) std::memcpy(&characters[at], &bytes[at * width], width);
    return boost::locale::conv::utf_to_utf<char>(characters);
}

const Location& PythonStacks::function_of(std::uint64_t code) {
    const std::uint64_t file = word_at(code + offsets_.file);
    const auto [entry, is_new] = functions_.try_emplace({code, file});
    if (is_new)
        entry->second = {string_at(file), static_cast<std::uint32_t>(word_at(code + offsets_.first_line)),
                         string_at(word_at(code + offsets_.name))};
    return entry->second;
}

std::vector<Location> PythonStacks::stack_of(pid_t thread) {
    constexpr std::uint8_t first_owner_without_code = 3;
    constexpr std::uint64_t tag_bits = 3;
    std::vector<Location> stack;
    const std::uint64_t state = state_of(thread);
    std::uint64_t frame = state != 0 ? word_at(state + offsets_.frame) : 0;
    if (offsets_.in_cframe) frame = word_at(frame + *offsets_.in_cframe);
    for (std::size_t links = 0; frame != 0 && links < most_links; ++links) {
        if (offsets_.owner == 0 ||
            static_cast<std::uint8_t>(word_at(frame + offsets_.owner)) < first_owner_without_code) {
            const Location& function = function_of(word_at(frame + offsets_.code) & ~tag_bits);
            if (!function.python_function.empty()) stack.push_back(function);
        }
        frame = word_at(frame + offsets_.previous);
    }
    return stack;
}

}  // namespace regress::profile
