// A project whose benchmark writes its own profile, so that every explanation is exact.
#pragma once

#include <string>

#include "tests/support/sandbox.hpp"

namespace regress {

// Each function of stages.py costs the number that it returns.
struct TracedProject : Sandbox {
    static constexpr const char* options = " --run 'sh bench {profile}' --extract 'total ([0-9]+)' ";

    TracedProject() {
        write("bench", R"sh(awk -v profile="$1" '
            /^def/ { name = substr($2, 1, length($2) - 3); line = NR }
            /return/ { event = "{\"ph\": \"X\", \"name\": \"stages.py(%d): %s\", \"ts\": %d, \"dur\": %d}"
                       printf (total ? "," : "[") event, line, name, total, $2 > profile; total += $2 }
            END { print "]" > profile; print "total", total }' stages.py)sh");
        set_costs(100, 200, 1);
        commit("Start");
    }

    void set_costs(int parse, int print, int comment) const {
        write("stages.py", "def parse():\n    return " + std::to_string(parse) +
                               "\n\n\ndef print():\n    return " + std::to_string(print) +
                               "\n\n\n# Version " + std::to_string(comment) + "\n");
    }
};

}  // namespace regress
