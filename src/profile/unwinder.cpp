#include "profile/unwinder.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <bit>
#include <boost/locale/encoding_utf.hpp>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "profile/libdw.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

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
    std::uint64_t first_interpreter;         // in the runtime
    std::uint64_t first_thread;              // in an interpreter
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
        case 10: return {{32, 8, 8, 0, 24, {}, 24, 32, 0, 104, 112, 40, 48}};
        case 11: return {{40, 16, 8, 160, 56, 8, 48, 32, 0, 112, 128, 72, 48}};
        case 12: return {{40, 72, 8, 144, 56, 0, 8, 0, 70, 112, 128, 68, 40}};
        case 13: return {{40, 72, 168, 200, 184, {}, 232, 240, 264, 280, 296, 312, 560}};
        case 14: return {{40, 72, 192, 224, 208, {}, 256, 264, 288, 320, 336, 352, 640}};
        case 15: return {{40, 72, 192, 248, 208, {}, 320, 328, 352, 384, 400, 416, 736}};
        default: return std::nullopt;
    }
}

// Reads a CPython process's stacks from its memory, so the interpreter needs no flag and no module.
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
             {&Offsets::first_interpreter, &Offsets::first_thread, &Offsets::next_thread, &Offsets::thread_id,
              &Offsets::frame, &Offsets::previous, &Offsets::code, &Offsets::owner, &Offsets::file,
              &Offsets::name, &Offsets::first_line, &Offsets::ascii_text})
            stacks.offsets_.*field = stacks.word_at(runtime + stacks.offsets_.*field);
        return stacks;
    }

    // Innermost first. The thread is stopped.
    std::vector<Location> stack_of(pid_t thread) {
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

private:
    PythonStacks(pid_t process, std::uint64_t runtime, Offsets offsets)
        : process_(process), runtime_(runtime), offsets_(offsets) {}

    [[nodiscard]] std::uint64_t word_at(std::uint64_t address) const {
        std::uint64_t word = 0;
        read_memory(process_, address, &word, sizeof word);
        return word;
    }

    [[nodiscard]] std::uint64_t state_of(pid_t thread) const {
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

constexpr std::size_t deepest_stack = 2048;

// Separate debug files would be opened anew in every run.
int find_no_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/, Dwarf_Addr /*base*/,
                       const char* /*file*/, const char* /*link*/, GElf_Word /*checksum*/, char** /*found*/) {
    return -1;
}

constexpr Dwfl_Callbacks of_a_process{.find_elf = dwfl_linux_proc_find_elf,
                                      .find_debuginfo = find_no_debug_file};

std::string_view file_of(Dwfl_Module* module) {
    const std::string_view name =
        dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    return name.starts_with("[vdso") ? "vdso" : name;
}

// The visitor gets each frame's address, and returns whether to go on.
void for_each_frame(Dwfl* session, pid_t thread, std::function<bool(Dwarf_Addr)> visit) {
    const auto on_frame = [](Dwfl_Frame* frame, void* visitor) -> int {
        Dwarf_Addr address = 0;
        bool is_innermost = false;
        if (!dwfl_frame_pc(frame, &address, &is_innermost)) return DWARF_CB_ABORT;
        // A return address lies behind its call, perhaps in the next function.
        const bool goes_on = (*static_cast<decltype(visit)*>(visitor))(is_innermost ? address : address - 1);
        return goes_on ? DWARF_CB_OK : DWARF_CB_ABORT;
    };
    dwfl_getthread_frames(session, thread, on_frame, &visit);
}

class StackWalker {
public:
    explicit StackWalker(pid_t process) : process_(process), session_(begin_session(of_a_process)) {}

    std::vector<Location> stack_of(pid_t thread) {
        std::vector<Location> stack = is_attached_ ? walk(thread) : std::vector<Location>();
        if (met_unknown_code_ || !is_attached_) {  // a library may have been loaded since
            list_modules();
            stack = walk(thread);
        }
        if (!python_) return stack;
        const std::vector<Location> functions = python_->stacks.stack_of(thread);
        // The walk has run past a part of the loop that the compiler set apart.
        if (!functions.empty() && !met_python_loop_)
            stack.erase(std::ranges::find(stack, python_->file, &Location::file), stack.end());
        append(stack, functions);
        return stack;
    }

private:
    struct Interpreter {
        PythonStacks stacks;
        Symbol loop;  // the function that runs byte code
        std::string file;
    };

    void list_modules() {
        dwfl_report_begin(session_.get());
        dwfl_linux_proc_report(session_.get(), process_);
        dwfl_report_end(session_.get(), nullptr, nullptr);
        if (!is_attached_) is_attached_ = dwfl_linux_proc_attach(session_.get(), process_, true) == 0;
    }

    void look_for_python(Dwfl_Module* module) {
        static const Regex interpreter(R"(/(?:lib)?python3\.(\d\d?)(?:\.so[.\d]*)?\z)");
        const Regex::Groups version = interpreter.find(file_of(module));
        if (python_ || version.empty()) return;
        Symbol runtime;
        Symbol loop;
        for_each_symbol(module, [&](const Symbol& symbol) {
            if (symbol.name == "_PyRuntime") runtime = symbol;
            if (symbol.name == "_PyEval_EvalFrameDefault") loop = symbol;
        });
        if (runtime.start == 0) return;
        if (auto stacks = PythonStacks::open(process_, std::stoi(std::string(version[1])), runtime.start))
            python_ = {std::move(*stacks), loop, std::string(file_of(module))};
    }

    std::vector<Location> walk(pid_t thread) {
        std::vector<Location> stack;
        met_unknown_code_ = met_python_loop_ = false;
        for_each_frame(session_.get(), thread, [&](Dwarf_Addr address) {
            Dwfl_Module* module = dwfl_addrmodule(session_.get(), address);
            Dwarf_Addr start = 0;
            Dwarf_Addr end = 0;
            void** was_seen = nullptr;
            dwfl_module_info(module, &was_seen, &start, &end, nullptr, nullptr, nullptr, nullptr);
            met_unknown_code_ = address < start || address >= end;
            if (met_unknown_code_) return false;
            // Only once its code runs is a library sure to be loaded whole.
            if (std::exchange(*was_seen, this) == nullptr) look_for_python(module);
            met_python_loop_ = python_ && python_->loop.start <= address && address < python_->loop.end;
            if (met_python_loop_) return false;
            Dwarf_Addr bias = 0;
            dwfl_module_getelf(module, &bias);
            stack.push_back({std::string(file_of(module)), address - bias});
            return stack.size() < deepest_stack;
        });
        return stack;
    }

    pid_t process_;
    Session session_;
    bool is_attached_ = false;
    bool met_unknown_code_ = true;
    bool met_python_loop_ = false;
    std::optional<Interpreter> python_;
};

}  // namespace

Unwinder unwinder_of(pid_t process) {
    return std::bind_front(&StackWalker::stack_of, std::make_shared<StackWalker>(process));
}

}  // namespace regress::profile
