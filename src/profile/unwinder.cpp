#include "profile/unwinder.hpp"

#include <algorithm>
#include <functional>

#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::profile {
namespace {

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

}  // namespace

Unwinder::Unwinder(pid_t process) : process_(process), session_(begin_session(of_a_process)) {}

void Unwinder::look_for_python(Dwfl_Module* module) {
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

void Unwinder::list_modules() {
    dwfl_report_begin(session_.get());
    dwfl_linux_proc_report(session_.get(), process_);
    dwfl_report_end(session_.get(), nullptr, nullptr);
    if (!is_attached_) is_attached_ = dwfl_linux_proc_attach(session_.get(), process_, true) == 0;
}

std::vector<Location> Unwinder::walk(pid_t thread) {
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

std::vector<Location> Unwinder::stack_of(pid_t thread) {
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

}  // namespace regress::profile
