// These assert which stacks the profiler sees, and never how long anything took.
#include "profile/profiler.hpp"

#include <set>

#include "profile/symbolizer.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"

using namespace regress;

namespace {

constexpr const char* profiled_program = R"(#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
void in_library(void (*work)(void));
static volatile unsigned sink;
static inline __attribute__((always_inline)) void inlined(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (int i = 0; i < 99999; ++i) sink = sink + 1;
}
__attribute__((noinline)) void spin(void) { inlined(); sink = 0; }
__attribute__((noinline)) void deep(int depth) { depth ? deep(depth - 1) : spin(); sink = 1; }
__attribute__((noinline)) void* in_thread(void* none) { spin(); sink = 2; return none; }
__attribute__((noinline)) void in_child(void) { spin(); exit(0); }
__attribute__((noinline)) void nap(void) { usleep(200000); sink = 3; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, in_thread, 0);
    pthread_join(thread, 0);
    if (fork() == 0) in_child();
    wait(0);
    deep(700);
    in_library(spin);
    nap();
    return 7;
}
)";

// Starts its arguments with a system call denied, as container runtimes do.
constexpr const char* denier = R"(#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char** words) {
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, DENIED, 0, 1),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {4, rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) ||
           execvp(words[1], words + 1);
}
)";

struct ProfiledProject : Sandbox {
    void deny(const std::string& call) const {
        write("deny.c", denier);
        shell("cc -DDENIED=SYS_" + call + " deny.c -o deny");
    }

    void build(const std::string& compiler) const {
        write("prog.c", profiled_program);
        write("lib.c", "volatile int calls;\nvoid in_library(void (*work)(void)) { work(); calls = 1; }\n");
        shell(compiler + " -O2 -shared -fPIC lib.c -o libown.so && " + compiler +
              " -O2 prog.c -L. -lown '-Wl,-rpath,$ORIGIN' -pthread -o prog");
    }

    // A line for each stack, with the file and line of each frame that has them.
    [[nodiscard]] std::string stacks_of(const std::string& command, int status) const {
        const Ran ran =
            run("./deny regress " + std::string(profile::profiler_word) + " samples 0.001 " + command);
        INFO(ran.err);
        REQUIRE(ran.status == status);
        profile::Symbolizer symbolizer([&](const fs::path& file) { return lies_in(file, project()); });
        const Profile found = symbolizer.name(profile::Recording::load(project() / "samples"), {});
        std::set<std::string> lines;
        for (const Stack& stack : found.stacks) {
            std::string line;
            for (const std::size_t place : stack.frames) {
                const Frame& frame = found.frames[place];
                if (line.ends_with("deep;") && frame.name == "deep") continue;
                line +=
                    frame.name == "inlined" || frame.object.empty()
                        ? fs::path(frame.file).filename().string() + ":" + std::to_string(frame.line) + " "
                        : "";
                line += frame.name + ";";
            }
            lines.insert(stack.is_waiting ? "waiting " + line.substr(std::min(line.find("nap;"), line.size()))
                                          : line);
        }
        return join({lines.begin(), lines.end()}, "\n");
    }
};

}  // namespace

TEST_CASE("the profiler sees threads, children, libraries, deep stacks and waits without perf_event_open") {
    const ProfiledProject box;
    box.deny("perf_event_open");
    for (const std::string compiler : {"gcc -g", "gcc -gdwarf-4 -flto", "clang-19 -g"}) {
        if (compiler.starts_with("clang") && box.run("command -v clang-19").status != 0) continue;
        box.build(compiler);
        CHECK_THAT(box.stacks_of("sh -c './prog; exit $?'", 7),
                   has("in_thread;spin;prog.c:8 inlined;") && has("main;in_child;spin;") &&
                       has("main;deep;spin;") && has("main;in_library;spin;") && has("waiting nap;usleep;"));
    }
}

TEST_CASE("without debug information the profiler gives symbols, and without those the program") {
    const ProfiledProject box;
    box.deny("perf_event_open");
    box.build("cc");
    CHECK_THAT(box.stacks_of("./prog", 7), has("in_thread;spin;") && !has("inlined"));
    box.shell("strip prog");
    CHECK_THAT(box.stacks_of("./prog", 7), has("[prog];in_library;[prog];"));
}

TEST_CASE("the profiler sees Python's functions") {
    const ProfiledProject box;
    box.deny("perf_event_open");
    box.write("p.py",
              "import time\ndef größe():\n    while time.process_time() < 0.3: pass\n"
              "def nap():\n    time.sleep(0.2)\ngröße()\nnap()\n");
    CHECK_THAT(box.stacks_of("/usr/bin/python3 p.py", 0),
               has("p.py:1 <module>;p.py:2 größe;") && has("waiting nap;"));
}

TEST_CASE("a profile that cannot be taken leaves the verdict and the exit code alone") {
    const ProfiledProject box;
    box.deny("ptrace");
    const Ran ran =
        box.run("./deny regress explain --run 'echo 10' --run 'echo 20' --extract '([0-9]+)' --format json");
    CHECK(ran.status == 1);
    CHECK_THAT(ran.text("/notes"), has("could not be profiled") && has("ptrace"));
    CHECK_THAT(ran.out, !has("\"explanation\""));
}
