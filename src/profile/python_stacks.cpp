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

// Where the fields that lead to a function's name lie in CPython's structures.
struct Offsets {
    std::uint64_t first_interpreter;  // in the runtime
    std::uint64_t next_interpreter;   // in an interpreter
    std::uint64_t first_thread;
    std::uint64_t next_thread;               // in a thread
    std::uint64_t thread_id;                 // 0 where a thread does not hold the kernel's id
    std::uint64_t frame;                     // the innermost
    std::optional<std::uint64_t> in_cframe;  // where `frame` leads to a structure that holds the frame
    std::uint64_t previous;                  // in a frame
    std::uint64_t code;
    std::uint64_t owner;  // 0 where all frames are of Python code
    std::uint64_t file;   // in a code object
    std::uint64_t name;
    std::uint64_t first_line;
    std::uint64_t ascii_text;  // in a string
};

// Up to 3.12 these are the offsets. Later runtimes start with a table of offsets, and these are places in it.
std::optional<Offsets> offsets_for(int minor) {
    switch (minor) {
        case 8:
        case 9:
        case 10: return {{32, 0, 8, 8, 0, 24, {}, 24, 32, 0, 104, 112, 40, 48}};
        case 11: return {{40, 0, 16, 8, 160, 56, 8, 48, 32, 0, 112, 128, 72, 48}};
        case 12: return {{40, 0, 72, 8, 144, 56, 0, 8, 0, 70, 112, 128, 68, 40}};
        case 13: return {{40, 64, 72, 168, 200, 184, {}, 232, 240, 264, 280, 296, 312, 560}};
        case 14: return {{40, 64, 72, 192, 224, 208, {}, 256, 264, 288, 320, 336, 352, 640}};
        case 15: return {{40, 64, 72, 192, 248, 208, {}, 320, 328, 352, 384, 400, 416, 736}};
        default: return std::nullopt;
    }
}

class PythonStacks {
public:
    // `runtime` is the address of _PyRuntime in Python 3.MINOR. Absent for a version that is not known.
    static std::optional<PythonStacks> open(pid_t process, int minor, std::uint64_t runtime) {
        const std::optional<Offsets> offsets = offsets_for(minor);
        if (!offsets) return std::nullopt;
        PythonStacks stacks(process, runtime, *offsets);
        constexpr int first_with_a_table = 13;
        if (minor < first_with_a_table) return stacks;
        for (const auto field :
             {&Offsets::first_interpreter, &Offsets::next_interpreter, &Offsets::first_thread,
              &Offsets::next_thread, &Offsets::thread_id, &Offsets::frame, &Offsets::previous, &Offsets::code,
              &Offsets::owner, &Offsets::file, &Offsets::name, &Offsets::first_line, &Offsets::ascii_text})
            stacks.offsets_.*field = stacks.word_at(runtime + stacks.offsets_.*field);
        return stacks;
    }

    // The newest interpreter comes first, and a thread may have entered it from an older one.
    std::vector<Location> stack_of(pid_t thread, bool is_first) {
        std::vector<Location> stack;
        std::uint64_t interpreter = word_at(runtime_ + offsets_.first_interpreter);
        for (std::size_t links = 0; interpreter != 0 && links < most_links; ++links) {
            add_frames(state_of(thread, is_first, interpreter), stack);
            interpreter = word_at(interpreter + offsets_.next_interpreter);
        }
        return stack;
    }

private:
    void add_frames(std::uint64_t state, std::vector<Location>& stack) {
        constexpr std::uint8_t first_owner_without_code = 3;
        constexpr std::uint64_t tag_bits = 3;
        std::uint64_t frame = state != 0 ? word_at(state + offsets_.frame) : 0;
        if (offsets_.in_cframe) frame = word_at(frame + *offsets_.in_cframe);
        for (std::size_t links = 0; frame != 0 && links < most_links; ++links) {
            if (offsets_.owner == 0 ||
                static_cast<std::uint8_t>(word_at(frame + offsets_.owner)) < first_owner_without_code) {
                const Location& function = function_of(word_at(frame + offsets_.code) & ~tag_bits);
                if (!function.function.empty()) stack.push_back(function);
            }
            frame = word_at(frame + offsets_.previous);
        }
    }

    PythonStacks(pid_t process, std::uint64_t runtime, Offsets offsets)
        : process_(process), runtime_(runtime), offsets_(offsets) {}

    [[nodiscard]] std::uint64_t word_at(std::uint64_t address) const {
        std::uint64_t word = 0;
        read_memory(process_, address, &word, sizeof word);
        return word;
    }

    [[nodiscard]] std::uint64_t state_of(pid_t thread, bool is_first, std::uint64_t interpreter) const {
        std::uint64_t state = word_at(interpreter + offsets_.first_thread);
        for (std::size_t links = 0; state != 0 && links < most_links; ++links) {
            const std::uint64_t next = word_at(state + offsets_.next_thread);
            // The main thread is the last in the list. Without ids, no other can be found.
            if (offsets_.thread_id == 0 ? next == 0 && is_first
                                        : std::cmp_equal(word_at(state + offsets_.thread_id), thread))
                return state;
            state = next;
        }
        return 0;
    }

    // A string that is not ASCII has a longer header, and one, two or four bytes for each character.
    [[nodiscard]] std::string string_at(std::uint64_t address) const {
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

    const Location& function_of(std::uint64_t code) {
        const std::uint64_t file = word_at(code + offsets_.file);
        const auto [entry, is_new] = functions_.try_emplace({code, file});
        if (is_new)
            entry->second = {string_at(file), static_cast<std::uint32_t>(word_at(code + offsets_.first_line)),
                             string_at(word_at(code + offsets_.name))};
        return entry->second;
    }

    pid_t process_;
    std::uint64_t runtime_;
    Offsets offsets_;
    // By the addresses of the code and its file's name, since freed code leaves its address to other code.
    std::map<std::pair<std::uint64_t, std::uint64_t>, Location> functions_;
};

}  // namespace

// A copy may have any name. Py_Version came with 3.11, and the three versions before it have the same
// offsets.
std::optional<Interpreter> interpreter_in(Dwfl_Module* module, pid_t process) {
    Symbol runtime;
    Symbol loop;
    int minor = 0;
    for_each_symbol(module, [&](const Symbol& symbol) {
        if (symbol.name == "_PyRuntime") runtime = symbol;
        if (symbol.name == "_PyEval_EvalFrameDefault") loop = symbol;
        if (symbol.name == "PyCode_NewWithPosOnlyArgs" && minor == 0) minor = 8;
        if (symbol.name == "_Py_DecRefShared") minor = -1;  // it is free-threaded
        if (symbol.name != "Py_Version" || minor < 0) return;
        std::uint64_t version = 0;
        read_memory(process, symbol.start, &version, sizeof version);
        minor = static_cast<int>(version >> 16U & 0xffU);
    });
    std::optional<PythonStacks> stacks =
        runtime.start != 0 ? PythonStacks::open(process, minor, runtime.start) : std::nullopt;
    if (!stacks) return std::nullopt;
    return Interpreter{std::bind_front(&PythonStacks::stack_of, std::move(*stacks)), loop};
}

}  // namespace regress::profile
