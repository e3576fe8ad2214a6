#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;

namespace {

// The server answers with its checkout's cost: 100 at HEAD, and 900 in the working tree.
struct ServedProject : Sandbox {
    ServedProject() {
        write("server.py",
              "import os, socket, sys\n"
              "print(os.getpid(), file=open(os.path.expanduser('~/servers'), 'a'), flush=True)\n"
              "server = socket.create_server(('127.0.0.1', int(sys.argv[1])))\n"
              "while True:\n"
              "    with server.accept()[0] as client:\n"
              "        client.send(open('cost', 'rb').read())\n");
        write("ask", "cat < /dev/tcp/127.0.0.1/$1\n");
        write("cost", "100");
        commit("base");
        write("cost", "900");
    }

    [[nodiscard]] Ran compare(const std::string& options) const {
        return run("regress compare --rev HEAD --extract '([0-9]+)' --format json " + options);
    }

    [[nodiscard]] std::string servers_alive() const {
        return shell("for id in $(cat ~/servers); do if kill -0 $id; then echo $id; fi; done");
    }
};

constexpr const char* served = " --server '/usr/bin/python3 server.py {port}' ";

}  // namespace

TEST_CASE("each side has one server of its own, which ends with the job") {
    const ServedProject box;
    const std::string ready = GENERATE("", "--ready 'bash ask {port}'");
    const Ran ran = box.compare(served + ready + " --run 'bash ask {port}'");
    INFO(ran.err);
    CHECK(ran.number("/results/0/ratio") == Approx(9));
    CHECK(box.shell("wc -l < ~/servers") == "2");
    CHECK(box.servers_alive().empty());
}

TEST_CASE("only the server of the side that is measured runs") {
    const ServedProject box;
    box.write("count", "for id in $(cat ~/servers); do cut -d' ' -f3 /proc/$id/stat; done | grep -vc T\n");
    const Ran ran = box.compare(served + std::string("--run 'sh \"$REGRESS_ROOT/count\"'"));
    CHECK(ran.number("/results/0/a/median") == 1);
    CHECK(ran.number("/results/0/b/median") == 1);
}

TEST_CASE("a server that dies or never gets ready fails its side, with its log") {
    const ServedProject box;
    const Ran died = box.compare("--server 'echo no licence for {port}; exit 7' --run 'bash ask {port}'");
    CHECK(died.status == 3);
    CHECK_THAT(died.text("/results/0/error"), has("--server") && has("status 7") && has("no licence"));

    const Ran late =
        box.compare("--server 'echo loading; sleep 60' --ready false --ready-timeout 0.3s --run 'cat cost'");
    CHECK_THAT(late.text("/results/0/error"), has("was not ready") && has("loading"));

    const Ran killed = box.compare(served + std::string("--run 'kill -9 $(tail -1 ~/servers); echo 1'"));
    CHECK_THAT(killed.text("/results/0/error"), has("--server") && has("signal 9"));

    CHECK_THAT(box.compare("--server 'sleep 60' --run true").err,
               has("nothing tells when") && has("--ready"));
}

TEST_CASE("a gate and its bisect take the server from the config") {
    const ServedProject box;
    box.write("regress.toml",
              "[[benchmark]]\nname = 'api'\nserver = '/usr/bin/python3 server.py {port}'\n"
              "ready = 'bash ask {port}'\nrun = 'bash ask {port}'\nextract = '([0-9]+)'\n");
    box.shell("git checkout -q cost; git add .; git commit -qm gate; git checkout -qb work; echo 900 > cost");
    const std::string slow = box.commit("slower");
    box.write("notes", "later");
    box.commit("later");
    const Ran ran = box.run("regress ci --bisect --format json");
    CHECK(ran.text("/culprits/0/commit") == slow);
    CHECK(box.run(ran.text("/culprits/0/check")).status == 1);
    CHECK(box.servers_alive().empty());
}

TEST_CASE("what --prepare leaves running never serves the other side, and ends with the job") {
    const ServedProject box;
    box.write("ask",
              "for id in $(cat ~/servers); do cat /proc/$id/cwd/cost && break; done 2>/dev/null; true");
    const Ran ran =
        box.compare("--prepare 'sleep 60 & echo $! >> ~/servers' --run 'sh \"$REGRESS_ROOT/ask\"'");
    CHECK(ran.number("/results/0/a/mean") == 100);
    CHECK(ran.number("/results/0/b/mean") == 900);
    CHECK_THAT(ran.text("/notes"), has("use --server"));
    CHECK(box.servers_alive().empty());
}
