#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "profile/libdw.hpp"
#include "profile/python_stacks.hpp"
#include "profile/recording.hpp"

namespace regress::profile {

// Walks the stacks of one traced process, by the call frame information that compilers always emit.
class Unwinder {
public:
    explicit Unwinder(pid_t process);

    // Innermost first. The thread is stopped. In Python, its functions stand for the interpreter's loop.
    std::vector<Location> stack_of(pid_t thread);

private:
    struct Interpreter {
        PythonStacks stacks;
        Symbol loop;  // the function that runs byte code
        std::string file;
    };

    void list_modules();
    void look_for_python(Dwfl_Module* module);
    std::vector<Location> walk(pid_t thread);

    pid_t process_;
    Session session_;
    bool is_attached_ = false;
    bool met_unknown_code_ = true;
    bool met_python_loop_ = false;
    std::optional<Interpreter> python_;
};

}  // namespace regress::profile
