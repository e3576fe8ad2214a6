// A C project whose "time" depends on where the linker puts its code, without any timing.
#pragma once

#include <string>

#include "tests/support/sandbox.hpp"

namespace regress {

// `work` costs a tenth more when the code of second.c starts `unlucky_gap` bytes after that of first.c.
struct LaidOutProject : Sandbox {
    static constexpr int lucky_gap = 32;
    static constexpr int unlucky_gap = 48;

    LaidOutProject() {
        // Its noise is the count of the runs so far.
        write("main.c", R"(#include <stdio.h>
#include <stdlib.h>
int work(void);
int main(void) {
    char name[999];
    sprintf(name, "%s/runs", getenv("HOME"));
    FILE* runs = fopen(name, "a");
    fputc(0, runs);
    printf("%ld\n", work() + ftell(runs) % 7);
})");
        write("second.c", code_named("second", 16));
        set(100, lucky_gap);
        first_commit = commit("Start");
    }

    void set(int cost, int gap) const {
        write("first.c", code_named("first", gap));
        write("work.c", "extern char first[], second[];\nint work(void) { return " + std::to_string(cost) +
                            " * (second - first == " + std::to_string(unlucky_gap) + " ? 110 : 100); }\n");
    }

    std::string first_commit;

private:
    static std::string code_named(const std::string& name, int bytes) {
        return R"(__asm__(".text\n.p2align 4\n.globl )" + name + R"(\n.hidden )" + name + R"(\n)" + name +
               ": .skip " + std::to_string(bytes) + "\");\n";
    }
};

}  // namespace regress
