#include "profile/unwinder.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "profile/libdw.hpp"
#include "profile/mounts.hpp"
#include "profile/python_stacks.hpp"
#include "util/ranges.hpp"

namespace regress::profile {
namespace {

constexpr std::size_t deepest_stack = 2048;

// Separate debug files would be opened anew in every run.
int find_no_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/, Dwarf_Addr /*base*/,
                       const char* /*file*/, const char* /*link*/, GElf_Word /*checksum*/, char** /*found*/) {
    return -1;
}

// A module's data is its process's Mounts.
int find_through_process(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, char** file,
                         Elf** elf) {
    const std::string path =
        *name == '/' && *data != nullptr ? static_cast<Mounts*>(*data)->through_process(name) : name;
    return dwfl_linux_proc_find_elf(module, data, path.c_str(), base, file, elf);
}

constexpr Dwfl_Callbacks of_a_process{.find_elf = find_through_process, .find_debuginfo = find_no_debug_file};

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

class Unwinders::Walker {
public:
    explicit Walker(pid_t process)
        : process_(process), mounts_(process), session_(begin_session(of_a_process)) {}

    std::vector<Location> stack_of(pid_t thread) {
        std::vector<Location> stack = is_attached_ ? walk(thread) : std::vector<Location>();
        if (met_unknown_code_ || !is_attached_) {  // a library may have been loaded since
            list_modules();
            stack = walk(thread);
        }
        if (!python_) return stack;
        const auto [inner_id, is_new] = inner_ids_.try_emplace(thread);
        if (is_new) inner_id->second = inner_id_of(thread);
        std::vector<Location> functions = python_->stack_of(inner_id->second, thread == process_);
        for (Location& function : functions) function.file = mounts_.outside(function.file);
        // The walk has run past a part of the loop that the compiler set apart.
        if (!functions.empty() && !met_python_loop_)
            stack.erase(std::ranges::find(stack, python_file_, &Location::file), stack.end());
        append(stack, functions);
        return stack;
    }

private:
    void list_modules() {
        dwfl_report_begin(session_.get());
        dwfl_linux_proc_report(session_.get(), process_);
        dwfl_report_end(session_.get(), nullptr, nullptr);
        const auto give_mounts = [](Dwfl_Module*, void** data, const char*, Dwarf_Addr, void* mounts) -> int {
            *data = mounts;
            return DWARF_CB_OK;
        };
        dwfl_getmodules(session_.get(), give_mounts, &mounts_, 0);
        if (!is_attached_) is_attached_ = dwfl_linux_proc_attach(session_.get(), process_, true) == 0;
    }

    // Reading the symbols of every library would take long.
    void look_for_python(Dwfl_Module* module) {
        const std::string file(file_of(module));
        const std::string name = fs::path(file).filename();
        if (python_ || (name.find(".so") != std::string::npos && name.find("libpython") == std::string::npos))
            return;
        python_ = interpreter_in(module, process_);
        python_file_ = mounts_.outside(file);
    }

    std::vector<Location> walk(pid_t thread) {
        std::vector<Location> stack;
        met_unknown_code_ = met_python_loop_ = false;
        for_each_frame(session_.get(), thread, [&](Dwarf_Addr address) {
            Dwfl_Module* module = dwfl_addrmodule(session_.get(), address);
            Dwarf_Addr start = 0;
            Dwarf_Addr end = 0;

            dwfl_module_info(module, nullptr, &start, &end, nullptr, nullptr, nullptr, nullptr);
            met_unknown_code_ = address < start || address >= end;
            if (met_unknown_code_) return false;
            // Only once its code runs is a library sure to be loaded whole.
            if (seen_.emplace(module, start).second) look_for_python(module);
            met_python_loop_ = python_ && python_->loop.start <= address && address < python_->loop.end;
            if (met_python_loop_) return false;
            Dwarf_Addr bias = 0;
            dwfl_module_getelf(module, &bias);
            stack.push_back({mounts_.outside(std::string(file_of(module))), address - bias});
            return stack.size() < deepest_stack;
        });
        return stack;
    }

    pid_t process_;
    Mounts mounts_;
    Session session_;
    std::set<std::pair<Dwfl_Module*, Dwarf_Addr>> seen_;
    std::map<pid_t, pid_t> inner_ids_;
    std::string python_file_;
    bool is_attached_ = false;
    bool met_unknown_code_ = true;
    bool met_python_loop_ = false;
    std::optional<Interpreter> python_;
};

std::vector<Location> Unwinders::stack_of(pid_t process, pid_t thread) {
    std::shared_ptr<Walker>& walker = walkers_[process];
    if (!walker) walker = std::make_shared<Walker>(process);
    return walker->stack_of(thread);
}

}  // namespace regress::profile
