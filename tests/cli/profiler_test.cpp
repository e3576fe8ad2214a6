// These assert which stacks the profiler sees, and never how long anything took.
#include "profile/profiler.hpp"

#include <fmt/core.h>
#include <set>

#include "process/cpus.hpp"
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

// Its side B has the word "slow" as an argument. What it prints gives the verdict, so that noise cannot.
std::string function_blamed(const Sandbox& box, const std::string& command,
                            const std::string& more = "--extract 'took (.*)'") {
    const Ran ran = box.run(fmt::format(
        "regress explain --run '{0} fast' --run '{0} slow' --max-runs 34 --format json {1}", command, more));
    INFO(ran.out << ran.err);
    REQUIRE(ran.status == 1);
    for (std::size_t place = 0; place < ran.size("/results/0/explanation/functions"); ++place) {
        const std::string function = fmt::format("/results/0/explanation/functions/{}/", place);
        if (!ran.text(function + "name").starts_with('['))
            return fmt::format("{} {}:{}", ran.text(function + "name"), ran.text(function + "file"),
                               ran.text(function + "line"));
    }
    return "";
}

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
        const Ran ran = run(
            fmt::format("mkdir -p o; ./deny regress {} o 0 0.001 {}; ended=$?; mv o/* samples; exit $ended",
                        profile::profiler_word, command));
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

TEST_CASE("a wait goes to the function that the run waits for, also behind a tail call and a heartbeat") {
    const Sandbox box;
    box.write("b.c", R"(#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static void* heartbeat(void* unused) { for (;;) usleep(3000); }
__attribute__((noinline)) void load(int slow) { usleep(slow ? 100000 : 1000); }
static void* work(void* slow) { load(slow != 0); return 0; }
int main(int count, char** words) {
    pthread_t thread;
    pthread_create(&thread, 0, heartbeat, 0);
    pthread_create(&thread, 0, work, words[1][0] == 's' ? words : 0);
    pthread_join(thread, 0);
    printf("took %d\n", words[1][0] == 's' ? 9 : 1);
})");
    box.shell("gcc -g -O2 -pthread b.c -o b");
    CHECK(function_blamed(box, "./b") == "load b.c:5");
    if (box.run("bwrap --ro-bind / / true").status == 0)
        CHECK(function_blamed(box,
                              "bwrap --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 "
                              "--bind . /src /src/b") == "load b.c:5");
}

TEST_CASE("the profiler leaves a pinned command's core to it") {
    const process::Cpus cpus = process::allowed_cpus();
    if (is_skipped(cpus.size() < 2 ? "there is only one core" : "")) return;
    const Sandbox box;
    box.write("run",
              "[ -z $REGRESS_PROFILING ] || { sleep .05; grep -h Cpus_allowed: /proc/$$/status "
              "/proc/$(awk '/TracerPid/ { print $2 }' /proc/$$/status)/status > cores; }\necho $1\n");
    REQUIRE(
        box
            .run(fmt::format(
                "regress explain --run 'sh run 1' --run 'sh run 9' --extract '(.)' --cpus {} --max-runs 34",
                *cpus.begin()))
            .status == 1);
    CHECK(trim(box.shell("sort -u cores | wc -l")) == "2");
}

TEST_CASE("a pipeline's wait goes to the stage that the others wait for") {
    const Sandbox box;
    box.write("p.c", R"(#include <stdio.h>
#include <unistd.h>
void fetch(int slow) { usleep(slow ? 100000 : 1000); printf("took %d\n", slow ? 9 : 1); }
void pass_on(void) { for (int each; (each = getchar()) != EOF;) putchar(each); }
int main(int count, char** words) { count > 1 ? fetch(words[1][0] == 's') : pass_on(); })");
    box.write("run", "./p $1 | ./p | (./p; true) | ./p | ./p\n");
    box.shell("gcc -g p.c -o p");
    CHECK(function_blamed(box, "sh run") == "fetch p.c:3");
}

TEST_CASE("a function that is called through a pointer and ends in a call is not hidden") {
    const Sandbox box;
    box.write("b.c", R"(#include <stdio.h>
#include <unistd.h>
__attribute__((noinline)) void load(int slow) { usleep(slow ? 100000 : 1000); __asm__ volatile(""); }
void through(int slow) { usleep(20000); load(slow); }
void (*volatile pointer)(int) = through;
int main(int count, char** words) {
    pointer(words[1][0] == 's');
    printf("took %d\n", words[1][0] == 's' ? 9 : 1);
})");
    box.shell("gcc -g -O2 b.c -o b");
    CHECK(function_blamed(box, "./b", "--extract 'took ([0-9]+)' --report b.folded") == "load b.c:3");
    CHECK_THAT(box.shell("cat b.folded"), has("main;through;load") && !has("main;load"));
}

TEST_CASE("peak memory goes to the function that asked for it and still holds it") {
    if (is_skipped(is_sanitized ? "a sanitized parent is too large" : "")) return;
    const Sandbox box;
    box.write("m.c", R"(#include <stdlib.h>
#include <string.h>
char* reserve(int slow) { return malloc(slow ? 60 << 20 : 1); }
void fill(char* bytes, int slow) { memset(bytes, 1, slow ? 60 << 20 : 1); }
void passing(int slow) { free(memset(malloc(40 << 20), 1, slow ? 40 << 20 : 1)); }
int main(int count, char** words) { int slow = words[1][0] == 's'; passing(slow); fill(reserve(slow), slow); })");
    box.write("m.py",
              "import sys\ndef keep(n):\n    return [str(i) for i in range(n)]\nkept = keep(300000 if "
              "sys.argv[1] == 'slow' else 1)\n");
    box.shell("gcc -g m.c -o m; cp /usr/bin/python3 snake");
    CHECK(function_blamed(box, "./m", "--metric rss") == "reserve m.c:3");
    CHECK_THAT(function_blamed(box, "./snake -S m.py", "--metric rss"), has("keep") && has("m.py:"));
    // A child of vfork shares the memory, and is the first to give it up.
    box.shell("echo 'import subprocess; subprocess.run([\"true\"])' >> m.py");
    CHECK_THAT(function_blamed(box, "./snake -S m.py", "--metric rss"), has("keep"));
}

TEST_CASE("a server's memory is explained in all its processes") {
    if (is_skipped(is_sanitized ? "a sanitized parent is too large" : "")) return;
    const Sandbox box;
    box.write("s.c", R"(#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
void table(void) { memset(malloc(40 << 20), 1, 40 << 20); }
void cache(int bytes) { memset(malloc(bytes), 1, bytes); }
int main(int count, char** words) {
    int ready[2], listener = socket(AF_INET, SOCK_STREAM, 0);
    pipe(ready);
    if (fork() == 0) { cache(words[2][0] == 's' ? 20 << 20 : 1); write(ready[1], "x", 1); pause(); }
    read(ready[0], &count, 1);
    table();
    struct sockaddr_in address = {AF_INET, htons(atoi(words[1])), {htonl(INADDR_LOOPBACK)}};
    bind(listener, (void*)&address, sizeof address);
    listen(listener, 9);
    for (;;) close(accept(listener, 0, 0));
})");
    box.shell("gcc -g s.c -o s");
    const Ran ran = box.run(
        "regress explain --metric rss --server './s {port} fast' --server './s {port} slow' "
        "--run true --server-runs 1 --max-runs 34 --format json");
    INFO(ran.out << ran.err);
    CHECK(ran.text("/results/0/explanation/functions/0/name") == "cache");
}

TEST_CASE("the functions of Node.js and of the JVM are seen with no flag") {
    const Sandbox box;
    box.write("p.js", R"(const slow = process.argv[2] === 'slow';
function spin(ms) { for (const end = process.cpuUsage().user + 1000 * ms; process.cpuUsage().user < end;); }
if (process.env.REGRESS_PROFILING) spin(slow ? 150 : 1);
console.log('took', slow ? 9 : 1);)");
    if (box.run("command -v node").status == 0) {
        CHECK(function_blamed(box, "node p.js") == "spin p.js:2");
        CHECK_THAT(box.run("regress explain --extract 'took (.*)' --max-runs 34 --run 'env -u NODE_OPTIONS "
                           "node p.js fast' "
                           "--run 'env -u NODE_OPTIONS node p.js slow'")
                       .out,
                   has("in Node.js could not be seen") && !has("[node]"));
    }
    box.write("src/app/P.java", R"(package app;
public class P {
    static volatile long sink;
    static void spin(long rounds) {
        for (long i = 0; i < rounds; i++) sink += i;
    }
    public static void main(String[] words) { spin(words[0].equals("slow") ? 50000000 : 1); }
})");
    box.write(
        "run",
        "[ -z $REGRESS_PROFILING ] || java -cp o app.P $1\n[ $1 = slow ] && echo took 9 || echo took 1\n");
    if (box.run("javac -d o src/app/P.java").status == 0)
        CHECK(function_blamed(box, "sh run") == "P.spin src/app/P.java:4");
}

TEST_CASE("a runtime is not blamed for a child, a stopped worker or a sleep") {
    const Sandbox box;
    box.write("p.js", R"(const {Worker, isMainThread, parentPort} = require('worker_threads');
const [how, side] = process.argv.slice(2);
function spin(ms) { for (const end = process.cpuUsage().user + 1000 * ms; process.cpuUsage().user < end;); }
if (how === 'spin') {
  spin(side === 'slow' ? 150 : 1);
  if (!isMainThread) parentPort.on('message', () => {}).postMessage('done');
} else {
  console.log('took', side === 'slow' ? 9 : 1);
  if (!process.env.REGRESS_PROFILING) process.exit();
  if (how === 'child') require('child_process').execFileSync('node', [__filename, 'spin', side]);
  else new Worker(__filename, {argv: ['spin', side]}).on('message', function() { this.terminate(); });
})");
    if (box.run("command -v node").status == 0) {
        CHECK(function_blamed(box, "node p.js child") == "spin p.js:3");
        CHECK(function_blamed(box, "node p.js worker") == "spin p.js:3");
    }
    box.write("S.java", R"(public class S {
    static void nap(long millis) throws Exception { Thread.sleep(millis); }
    public static void main(String[] words) throws Exception { nap(words[0].equals("slow") ? 200 : 1); }
})");
    box.write("run", "[ -z $REGRESS_PROFILING ] || java S $1\n[ $1 = slow ] && echo took 9 || echo took 1\n");
    if (box.run("javac S.java").status == 0) CHECK(function_blamed(box, "sh run") == "S.nap S.java:2");
}

TEST_CASE("a server is profiled while its client runs") {
    const Sandbox box;
    box.write("s.py", R"(import os, socket, sys, threading, time
def start_slowly(): time.sleep(0.2 if os.environ.get("REGRESS_PROFILING") and sys.argv[2] == "slow" else 0)
def answer(client):
    time.sleep(0.05 if sys.argv[2] == "slow" else 0)
    client.sendall(b"took 9\n" if sys.argv[2] == "slow" else b"took 1\n")
    client.close()
start_slowly()
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
while True: threading.Thread(target=answer, args=server.accept()[:1]).start()
)");
    box.write("get", "exec 3<>/dev/tcp/127.0.0.1/$1; cat <&3\n");
    const Ran ran = box.run(
        "regress explain --server '/usr/bin/python3 -S s.py {port} fast' --server '/usr/bin/python3 -S s.py "
        "{port} slow' "
        "--run 'bash get {port}' --server-runs 1 --extract 'took (.*)' --max-runs 34 --format json");
    INFO(ran.out << ran.err);
    CHECK(ran.text("/results/0/explanation/functions/0/name") == "answer");
}
