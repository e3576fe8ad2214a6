// Everyday branches, where the gate meets baselines, suites, the history and its own bisect.
#include "tests/support/catch.hpp"
#include "tests/support/gated_project.hpp"

using namespace regress;

namespace {

struct Branch : Sandbox {
    // `setup` makes the base, beside a library that costs 10 and the config.
    Branch(const std::string& config, const std::string& setup = "true") {
        write("lib.sh", "cost=10\n");
        write("bench/run.sh", ". ./lib.sh; echo $((${1:-100} * cost))\n");
        write("regress.toml", config);
        commit("root");
        shell(setup);
        commit("base");
        shell("git checkout -qb work");
    }

    [[nodiscard]] Ran gate_after(const std::string& change, const std::string& options = "") const {
        shell(change);
        commit("change");
        return run("regress ci --format json " + options);
    }
};

const std::string usual = entry_for("b", "sh bench/run.sh");
const std::string slower = "echo cost=20 > lib.sh; ";

}  // namespace

TEST_CASE("a config that has moved does not make every benchmark new") {
    const Branch box(usual);
    box.shell(slower + "mkdir sub; mv lib.sh bench regress.toml sub");
    box.commit("move");
    const Ran ran = box.run("cd sub; regress ci --format json");
    CHECK(ran.status == 3);
    CHECK_THAT(ran.text("/results/1/error"), has("has moved"));
}

TEST_CASE("a halved input is seen however it is named") {
    const auto [name, setup, file] = GENERATE(table<std::string, std::string, std::string>(
        {{"\"big input\"", "echo 100 > 'big input'", "'big input'"},
         {"link", "echo 100 > real; ln -s real link", "real"},
         {"data/n",
          "git init -q ~/data; echo 100 > ~/data/n; git -C ~/data add n; git -C ~/data commit -qm n; "
          "git -c protocol.file.allow=always submodule -q add ~/data data",
          "data/n; git -C data commit -qam half"}}));
    CAPTURE(name);
    const Branch box(entry_for("b", "sh bench/run.sh $(cat " + name + ")"), setup);
    CHECK(box.gate_after(slower + "echo 50 > " + file).status == 1);
}

TEST_CASE("a halved input hides neither a slower build nor a slower program that the command names") {
    const Branch built("build = 'echo cost=10 > lib.sh'\n" + entry_for("b", "sh bench/run.sh $(cat n)"),
                       "echo 100 > n");
    CHECK(built.gate_after("echo 50 > n; sed -i s/=10/=20/ regress.toml").status == 1);
    const Branch named(entry_for("b", "sh tool.sh n.sh"),
                       "echo n=100 > n.sh; echo '. ./$1; echo $((n * 10))' > tool.sh");
    CHECK(named.gate_after("echo n=50 > n.sh; sed -i s/10/20/ tool.sh").status == 1);
}

TEST_CASE("a workload that matches no file is refused") {
    const Ran ran = Branch(usual + "workload = 'benches/*'").gate_after("echo > notes");
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has("regress.toml:5: workload: 'benches/*' matches no file"));
}

TEST_CASE("filters, thresholds and waivers take the base's definition as they take today's") {
    const std::string smaller = "sed -i 's/run.sh/run.sh 0/' regress.toml";
    CHECK(Branch(usual).gate_after(slower + smaller, "--filter '^b$'").status == 1);
    const Branch suite(
        "[[benchmark]]\nname = 's'\nrun = 'sh suite.sh'\nread = 'csv'\n[[thresholds]]\nname = "
        "'s/a'\nthreshold = '50%'\n",
        "echo 'echo a,10; echo z,10' > suite.sh");
    const Ran ran = suite.gate_after(
        "echo 'echo a,12; echo z,20' > suite.sh; sed -i 's/suite.sh/suite.sh -v/' regress.toml; "
        "printf '[[waive]]\\nname = \"s/z\"\\nreason = \"meant\"' >> regress.toml");
    CHECK(ran.status == 0);
    CHECK(ran.text("/results/3/name") == "s/base-definition/z");
}

TEST_CASE("a parameter's new value that the base cannot run is added") {
    const Branch box(entry_for("b", "cat {file}") + "params = { file = ['old'] }",
                     "echo 5 > old; mkdir new; touch new/x");
    const Ran ran = box.gate_after("rm -r new; echo 7 > new; sed -i \"s/'old'/'old', 'new'/\" regress.toml");
    CHECK(ran.status == 0);
    CHECK(ran.text("/results/1/verdict") == "added");
}

TEST_CASE("a quicker command that has fallen silent, or a file that is empty, has not improved") {
    const Branch piped("[[benchmark]]\nname = 'b'\nrun = 'sh app.sh | tail -1'\nmetric = 'size:app.sh'",
                       "echo 'echo it is done' > app.sh");
    CHECK(piped.gate_after("echo false > app.sh").status == 3);
    const Branch sized("[[benchmark]]\nname = 'b'\nmetric = 'size:lib.sh'");
    CHECK(sized.gate_after(": > lib.sh").status == 3);
}

TEST_CASE("the main branch gives way to a request's target, and a clone's own branch to the main branch") {
    const Branch box(usual + "[ci]\nagainst = 'main'");
    box.shell(
        "echo cost=5 > lib.sh; git commit -qam faster; git branch release; echo cost=10 > lib.sh; git commit "
        "-qam slower");
    CHECK(box.run("GITHUB_BASE_REF=release regress ci").status == 1);
    const Branch cloned(usual);
    cloned.shell(slower +
                 "git commit -qam slower; git commit -q --allow-empty -m more; git clone -q . ~/clone");
    CHECK(cloned.run("cd ~/clone; CI=true regress ci").status == 1);
}

TEST_CASE("the history keeps a branch's definition out of the base's results") {
    const Branch box(usual);
    CHECK(box.gate_after("sed -i 's/run.sh/run.sh 900/' regress.toml").status == 0);
    CHECK(box.run("regress history --format json").size("/series/0/values") == 1);
}

TEST_CASE("the gate's bisect builds each commit as its own config says") {
    const Branch box("build = 'sh make.sh'\n" + usual, "echo true > make.sh");
    box.write("make.sh", "[ -z \"$1\" ] || " + slower);
    box.commit("add an option");
    const Ran ran = box.gate_after("sed -i 's/make.sh/make.sh on/' regress.toml", "--bisect");
    CHECK(ran.text("/culprits/0/subject") == "change");
    CHECK(box.run(ran.text("/culprits/0/check")).status == 1);
}

TEST_CASE("a bisect skips commits that give a time of zero") {
    const Branch box(usual);
    for (const std::string cost : {"20", "20", "0", "0", "0", "20", "20"}) {
        box.write("lib.sh", "cost=" + cost);
        box.commit("cost " + cost);
    }
    const Ran ran = box.run("regress bisect --good main --format json");
    CHECK(ran.size("/culprits") == 1);
    CHECK(ran.text("/culprits/0/commit") == box.shell("git rev-parse HEAD~6"));
}

TEST_CASE("a baseline follows a rename, and must hold the benchmarks that the base has") {
    const Branch box(usual + "[ci]\nbaseline = 'v1'\n", "regress record v1 --runs 10");
    CHECK(box.gate_after("sed -i \"s/'b'/'c'/\" regress.toml").status == 0);
    box.write("more", entry_for("z", "echo 1"));
    CHECK(box.gate_after("cat more >> regress.toml").status == 0);
    const Ran later = box.gate_after("git branch -f main; echo > notes");
    CHECK(later.status == 3);
    CHECK_THAT(later.text("/results/1/error"), has("regress record"));
}

TEST_CASE("a baseline without a commit takes the workload's files from the base") {
    const Branch box(usual, "echo >> lib.sh; regress record v1 --runs 10");
    CHECK(box.gate_after(slower + "sed -i s/100/50/ bench/run.sh", "--baseline v1").status == 1);
}

TEST_CASE("against a baseline too, another answer has not improved") {
    const Branch box("[[benchmark]]\nname = 'v'\nprogram = 'python3 b.py'\nmetric = 'n'\n");
    box.write("b.py",
              "from regress_variants import Suite\nsuite = Suite()\n"
              "def work(case):\n    case.count('n', 9)\n    return [1, 2]\n"
              "suite.family('f', counters={'n': 'x'}, inputs=work).variant('a', sum)\nsuite.main()\n");
    box.commit("variants");
    box.shell("regress record v1 --runs 8");
    const std::string options = GENERATE("--baseline v1", "--baseline v1 --stored --runs 8");
    CHECK(box.gate_after("sed -i 's/9)/3)/' b.py", options).text("/verdict") == "improved");
    CHECK(box.gate_after("sed -i 's/sum)/len)/' b.py", options).status == 3);
    const Branch command(usual + "same_output = true", "regress record v1 --runs 10");
    CHECK(command.gate_after("true", "--baseline v1 --stored").status == 3);
}

TEST_CASE("no report is written over an input that a parameter names, or among the baselines") {
    const Branch box(entry_for("b", "cat {file}.csv") + "params = { file = ['a'] }",
                     "echo 5 > a.csv; regress record v1 --runs 3");
    const std::string before = box.fingerprint();
    CHECK(box.run("regress run --report a.csv").status == 2);
    CHECK(box.run("regress record v1 --output .regress/baselines/v1.json").status == 2);
    CHECK(box.fingerprint() == before);
}

TEST_CASE("a hunk shows no secret, and no revert deletes an untracked file") {
    const Branch box(usual, "echo '[ ! -f .env ] || . ./.env' >> lib.sh");
    box.write(".env", "cost=20");
    const Ran untracked = box.run("regress bisect --good HEAD --hunks --format json");
    CHECK(untracked.text("/culprits/0/hunks/0/file") == ".env");
    CHECK_THAT(untracked.text("/notes"), has("no patch to revert"));
    box.write("lib.sh",
              "cost=20\nDB_PASSWORD=madeUp01\n: api_key = \"madeUp02\"\n: db://app:made/Up03@db.invalid\n: "
              "token = next_one\n");
    const std::string shown = box.run("rm .env; regress bisect --good HEAD --hunks --format json").out;
    CHECK_THAT(shown, !has("Up0") && has("token = next_one"));
    CHECK_THAT(box.run("regress run --runs 1 --run 'true --password=made\\$Up04'").out,
               !has("Up04") && has("--password"));
}
