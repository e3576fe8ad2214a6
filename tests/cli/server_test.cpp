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

TEST_CASE("each sample has a server of its own") {
    const ServedProject box;
    const std::string ready = GENERATE("", "--ready 'bash ask {port}'");
    const Ran ran = box.compare(served + ready + " --run 'bash ask {port}'");
    INFO(ran.err);
    CHECK(ran.number("/results/0/ratio") == Approx(9));
    CHECK(std::stod(box.shell("wc -l < ~/servers")) == ran.number("/runs"));
    CHECK(box.servers_alive().empty());
}

TEST_CASE("one server is alive at a time") {
    const ServedProject box;
    box.write("count", "for id in $(cat ~/servers); do ls -d /proc/$id 2>/dev/null; done | wc -l\n");
    const Ran ran = box.compare(served + std::string("--run 'sh \"$REGRESS_ROOT/count\"'"));
    CHECK(ran.number("/results/0/a/median") == 1);
    CHECK(ran.number("/results/0/b/median") == 1);
}

TEST_CASE("every life is warmed up alike, and gives the median of as many runs") {
    const ServedProject box;
    // The server answers with the number of its request. Side B's is slow to start.
    box.write("aging.py",
              "import itertools, socket, sys, time\n"
              "time.sleep(int(open('cost').read()) // 900 / 10)\n"
              "server = socket.create_server(('127.0.0.1', int(sys.argv[1])))\n"
              "for request in itertools.count():\n"
              "    with server.accept()[0] as client:\n"
              "        client.send(b'%d' % request)\n");
    const std::string job =
        R"(--server '/usr/bin/python3 "$REGRESS_ROOT/aging.py" {port}' --run 'bash ask {port}' --max-runs 8)";
    const Ran given = box.compare(job + " --warmup 2 --server-runs 5");
    CHECK(given.number("/results/0/a/median") == 5);
    CHECK(given.number("/results/0/b/median") == 5);
    const Ran by_default = box.compare(job);
    CHECK(by_default.number("/results/0/a/median") == by_default.number("/results/0/b/median"));
}

TEST_CASE("memory and CPU time are the server's, with its children") {
    const ServedProject box;
    box.write(
        "work.py",
        "kept = b'x' * (int(open('cost').read()) // 900 * 200_000_000)\nexec(open('server.py').read())\n");
    const Ran ran = box.run(
        R"(regress compare --rev HEAD --server '/usr/bin/python3 "$REGRESS_ROOT/work.py" {port}; true' )"
        "--run 'bash ask {port}' --metric rss --server-runs 1 --max-runs 4 --format json");
    CHECK(ran.number("/results/0/b/median") - ran.number("/results/0/a/median") == Approx(2e8).epsilon(0.02));

    // The client spins until it has used this much, and the server sleeps.
    box.write("spin.py", "import time\nwhile time.process_time() < 0.05: pass\n");
    const Ran idle = box.run(
        "regress run --server 'exec sleep 99' --ready true --run '/usr/bin/python3 spin.py' "
        "--metric cpu --runs 1 --format json");
    CHECK(idle.number("/results/0/a/median") < 0.05);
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

TEST_CASE("a server that holds the fixed port already is not measured") {
    const ServedProject box;
    const Ran ran = box.run(
        R"(port=$(/usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
        /usr/bin/python3 server.py $port &
        until bash ask $port > /dev/null 2>&1; do sleep 0.01; done
        regress compare --rev HEAD --server 'exec sleep 99' --ready "bash ask $port" --run "bash ask $port"; kill $!)");
    CHECK_THAT(ran.out, has("another program answers on port"));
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
