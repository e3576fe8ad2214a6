// What other tools write and accept, and the secrets that pass through.
#include <unistd.h>

#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace regress {

TEST_CASE("criterion's folder gives its newest run, with its uncertainty") {
    const Sandbox box;
    const auto write_run = [&](const std::string& folder, const std::string& time, const std::string& error) {
        box.write(folder + "/benchmark.json", R"({"full_id": "parse/big"})");
        box.write(folder + "/estimates.json",
                  R"({"mean": {"point_estimate": 1}, "slope": {"point_estimate": )" + time +
                      R"(, "standard_error": )" + error + "}}");
    };
    write_run("old/parse/big/new", "100", "1");
    write_run("old/parse/big/base", "500", "1");
    write_run("clear/parse/big/new", "120", "1");
    write_run("noisy/parse/big/new", "120", "20");
    const Ran clear = box.run("regress compare old clear --format json");
    CHECK(clear.text("/results/0/name") == "parse/big");
    CHECK(clear.text("/verdict") == "regressed");
    CHECK(clear.number("/results/0/ratio") == Approx(1.2));
    CHECK(box.run("regress compare old noisy --format json").text("/verdict") == "inconclusive");
    CHECK(box.run("regress compare old/parse/big/base clear --format json").text("/verdict") == "improved");
}

TEST_CASE("packed results are read, and a cut archive is refused") {
    const Sandbox box;
    box.shell(
        "echo a,1,ms | gzip > a.gz; (echo a,3,ms | gzip; echo a,3,ms | gzip) > b.gz; head -c 15 a.gz > "
        "cut.gz");
    CHECK(box.run("regress compare a.gz b.gz --format json").number("/results/0/b/n") == 2);
    CHECK_THAT(box.run("regress compare a.gz cut.gz").err, has("cut.gz:1: not valid gzip"));
}

TEST_CASE("a direction that was assumed is noted, unless it is given") {
    const Sandbox box;
    const std::string live = "regress compare --run 'echo 5' --extract '([0-9]+)'";
    box.write("a.csv", "name,value\na,1\n");
    box.shell("for i in $(seq 20); do echo c$i,$((100 + i / 11 * 50 + i % 2)); done > h.csv");
    for (const std::string& job :
         std::vector<std::string>{live, "regress compare a.csv a.csv", "regress history h.csv"}) {
        CHECK_THAT(box.run(job).out, has("It is assumed that a lower 'value' is better"));
        CHECK_THAT(box.run(job + " --better lower").out, !has("It is assumed"));
    }
    CHECK_THAT(box.run(live + " --unit ms").out, !has("It is assumed"));
}

TEST_CASE("a harness that turns address randomisation off is noted, whatever it prints") {
    const Sandbox box;
    if (is_skipped(
            box.run("setarch -R true").status == 0 ? "" : "address randomisation cannot be turned off here"))
        return;
    const std::string job = "regress run --runs 2 --read auto --run ";
    // It fills its pipe, so it is still there when its output is read.
    box.write("bench", "echo a,1; seq 100000 >&2");
    CHECK_THAT(box.run(job + "'setarch -R sh bench'").out, has("ran without address randomisation"));
    CHECK_THAT(box.run(job + "'sh bench'").out, !has("address randomisation"));
}

TEST_CASE("a folder with asv's results of several commits is noted") {
    const Sandbox box;
    box.write("all/1.json", R"({"commit_hash": "1", "results": {"time_f": 1}})");
    box.write("all/2.json", R"({"commit_hash": "2", "results": {"time_f": 2}})");
    CHECK_THAT(box.run("regress compare all/1.json all").out,
               has("Side B pools the results of 2 commits") && !has("Side A pools"));
}

TEST_CASE("a revision may be spelled as git spells it") {
    const Sandbox box;
    for (const char* value : {"1", "2"}) {
        box.write("v", value);
        box.commit(value);
    }
    CHECK(box.run("regress compare --rev @~1 --rev @ --run 'cat v' --extract '(.)' --format json")
              .number("/results/0/ratio") == 2);
    CHECK_THAT(box.run("regress compare --rev @~5 --run true").err, has("unknown revision '@~5'"));
}

TEST_CASE("another user's repository is opened exactly when git trusts it") {
    if (is_skipped(geteuid() == 0 ? "" : "it takes root to give files away")) return;
    const Sandbox box;
    box.write("v", "1");
    box.commit("first");
    box.shell("chown -R 12345 .; printf '[safe]\\ndirectory = *\\n' > ~/trusting");
    const std::string job = "regress compare --rev HEAD --run 'cat v' --extract '(1)'";
    CHECK_THAT(box.run(job).err, has("belongs to another user") && has("safe.directory"));
    CHECK(box.run("GIT_CONFIG_GLOBAL=~/trusting " + job).status == 0);
}

TEST_CASE("no secret reaches a report, a log, a baseline or the history") {
    const Sandbox box;
    box.write("fail", "echo \"refused $API_TOKEN, $DB_PASS and $DATABASE_URL\"; exit 1");
    box.write("bench", "echo took 100");
    box.commit("first");
    const std::string job =
        " --extract 'took ([0-9]+)' --env DB_PASS='<TOPSECRET&1>' --env "
        "DATABASE_URL=db://u:TOPSECRET2@x.invalid/"
        " --report a.html --report a.md --report a.xml --report a.csv --report a.json --report a.txt";
    for (const char* start :
         {"run --run 'API_TOKEN=TOPSECRET3 sh fail'",
          "run --build 'API_TOKEN=\"TOPSECRET4\" sh fail' --run true",
          "run --run 'sh fail --api-key TOPSECRET8 \"Authorization: Bearer TOPSECRET9\"'",
          "record v2 --runs 2 --run 'sh bench {db}' --param db=db://u:TOPSECRET10@x,db://u:TOPSECRET11@y",
          "record v1 --runs 2 --run \"GITHUB_PAT=TOPSECRET5 sh bench 'db://u:TOPSECRET6@x' $OPENAI_KEY\""}) {
        CAPTURE(start);
        const Ran ran = box.run("export OPENAI_KEY=TOPSECRET7; regress " + (start + job));
        CHECK(ran.status == (start[1] == 'u' ? 3 : 0));
        CHECK_THAT(ran.out + ran.err, !has("TOPSECRET"));
        CHECK(box.run("grep -rla TOPSECRET . ~").out.empty());
    }
}

TEST_CASE("a credential is recognised in any syntax") {
    const std::string passed = GENERATE(
        "--api-key=FAKE1234", "--password 'FAKEp@ss!1'", "--passwd FAKE", "-H 'X-API-Key: FAKE1234'",
        "-H 'PRIVATE-TOKEN: FAKE1234'", "-H 'Cookie: session=FAKE1234'", "-H \"Authorization: Basic FAKE==\"",
        "--user admin:FAKE", "-u admin:FAKE1234", "-Dspring.datasource.password=FAKE",
        "-Dauth.clientSecret=FAKE", R"(-d '{"apiKey": "FAKE"}')", R"(-d "{\"access_token\":\"FAKE1234\"}")",
        "'Server=db;Pwd=FAKE;Port=1'", "'host=db password=FAKE user=me'",
        "https://ghp_FAKE1234567890@x.invalid/", "redis://:FAKE@x.invalid/", "db://u:FAKE@1@x.invalid/",
        "'https://x.invalid/?a=1&token=FAKE1234&b=2'", "'u:FAKE@tcp(db)/x'", "'<password>FAKE</password>'",
        "mysql -u root -pFAKE", "sshpass -p FAKE", "redis-cli -a FAKE",
        "set aws_secret_access_key FAKE1234567", "hf_FAKEabcdefghij1234567890abcd", "PGPASSWORD=FAKE",
        "AKIAFAKEABCDEFGHIJKL", "hf_FAKEabcdefghijklmnopqrstuvwxyzABCD",
        "ghp_FAKEabcdefghijklmnopqrstuvwxyz0123456789", "--hf-token FAKE1234", "--key=FAKE1234",
        "\"connect(password='FAKE')\"");
    CAPTURE(passed);
    const Sandbox box;
    box.write("bench", "echo \"$*\" | grep -c FAKE");
    box.write("../regress.toml", "[[benchmark]]\nextract = '([0-9]+)'\nrun = '''sh bench " + passed + " '''");
    box.commit("first");
    for (const char* job : {"record v1 --runs 2", "compare --baseline v1 --stored"}) {
        const Ran ran =
            box.run("regress " + std::string(job) + " -c ../regress.toml --format json --report a.html");
        CHECK(ran.number("/results/0/a/median") == 1);
        CHECK(ran.status == 0);
        CHECK_THAT(ran.out + ran.err, !has("FAKE"));
    }
    CHECK(box.run("grep -rla FAKE . ~ --exclude=regress.toml --exclude=bench").out.empty());
}

TEST_CASE("no report quotes a file that git does not track") {
    const Sandbox box;
    box.write("bench", "if [ -e .env ]; then echo 200; else echo 100; fi");
    box.commit("first");
    box.write(".env", "ANYTHING=FAKE\n");
    const Ran ran =
        box.run("regress bisect --good HEAD --hunks --run 'sh bench' --extract '([0-9]+)' --format json");
    CHECK(ran.text("/culprits/0/hunks/0/file") == ".env");
    CHECK_THAT(ran.out, !has("FAKE"));
}

TEST_CASE("no secret of a config reaches what any job shows or stores") {
    const Sandbox box;
    box.write("../regress.toml", R"(
[build]
command = "API_TOKEN=TOPSECRET1 true"
env = {DB_PASS = "TOPSECRET2"}

[[benchmark]]
run = "GITHUB_PAT=TOPSECRET3 cat v"
prepare = "true --password TOPSECRET4 {db}"
params = {db = ["db://u:TOPSECRET5@x"]}
env = {URL = "db://u:TOPSECRET6@x"}
extract = '([0-9]+)'
)");
    for (const char* value : {"100", "200", "200 "}) {
        box.write("v", value);
        box.commit(value);
    }
    for (const char* job : {"record v1 --runs 2", "compare --baseline v1", "ci --against HEAD~2 --bisect",
                            "bisect --good HEAD~2", "history"}) {
        CAPTURE(job);
        const Ran ran =
            box.run("regress " + std::string(job) + " -c ../regress.toml --report a.json --report a.html");
        CHECK(ran.status <= 1);
        CHECK_THAT(ran.out + ran.err, !has("TOPSECRET"));
        CHECK(box.run("grep -rla TOPSECRET . ~ --exclude=regress.toml").out.empty());
    }
}

TEST_CASE("a password in a placeholder's value reaches the run, and no report") {
    const Sandbox box;
    box.write("bench", R"(test "$1" = "$DB" && echo took ${#1})");
    const std::string job = " --env 'DB={value}' --extract 'took ([0-9]+)' --format json --run ";
    for (const char* command : {"'sh bench {value}'", "\"sh bench '{value}'\"", "'sh bench \"{value}\"'"}) {
        CAPTURE(command);
        const Ran ran = box.run("regress run --runs 1 --param value=a://u:vwxyz@h" + job + command);
        CHECK(ran.number("/results/0/a/median") == 13);
        CHECK_THAT(ran.out, !has("vwxyz"));
    }
    const Ran bisect =
        box.run("regress bisect --over a://u:vwxyz@h --over a://u:vwxyz@longer" + job + "'sh bench {value}'");
    CHECK(bisect.text("/culprits/0/value") == "a://u:${REGRESS_HIDDEN_URL_PASSWORD}@longer");
    CHECK(box.run("grep -rla vwxyz . ~").out.empty());
}

TEST_CASE("a command runs as it was typed, and its printed form repeats it") {
    const Sandbox box;
    box.write("bench", "echo took $((${#API_TOKEN} + ${#1} + 10))");
    box.commit("first");
    const Ran ran = box.run(
        "regress compare --run 'sh bench' --run \"API_TOKEN=abcde sh bench 'a://u:vwxyz@h'\" --extract 'took "
        "([0-9]+)' --format json");
    CHECK(ran.number("/results/0/a/median") == 10);
    CHECK(ran.number("/results/0/b/median") == 28);
    const Ran again = box.run("export REGRESS_HIDDEN_API_TOKEN=abcde REGRESS_HIDDEN_URL_PASSWORD=vwxyz; " +
                              ran.text("/command"));
    CHECK(again.number("/results/0/b/median") == 28);

    const Ran nested =
        box.run(R"(regress run --runs 1 --run "sh -c 'API_TOKEN=abcdef sh bench {pass}'" --param pass=xy)"
                " --extract 'took ([0-9]+)' --format json");
    CHECK(nested.number("/results/0/a/median") == 18);
    CHECK_THAT(nested.text("/command"), has("--param 'pass=xy'") && !has("abcdef"));

    box.shell("regress record v1 --run 'API_TOKEN=abcde sh bench' --extract 'took ([0-9]+)' --runs 2");
    CHECK_THAT(box.run("regress compare --baseline v1").err, has("REGRESS_HIDDEN_API_TOKEN"));
    CHECK(box.run("REGRESS_HIDDEN_API_TOKEN=abcde regress compare --baseline v1 --format json")
              .number("/results/0/b/median") == 15);
    const std::string harmless =
        "MAX_TOKEN=512 SORT_KEY=name true --token wordpiece --password-file some_file1";
    CHECK_THAT(box.run("regress run --runs 1 --run '" + harmless + "'").out, has(harmless));
}

TEST_CASE("a baseline that holds a secret, as an earlier release stored it, still serves") {
    const Sandbox box;
    box.write("bench", "echo took $((${#API_TOKEN} + ${#1}))");
    const std::string config =
        "[[benchmark]]\nrun = 'HARMLESS=abcde sh bench {db}'\nextract = 'took ([0-9]+)'\nparams = {db = "
        "['a://u_vwxyz@h']}\n";
    box.write("regress.toml", config);
    box.commit("first");
    box.shell("regress record v1 --runs 3");
    box.shell("sed -i 's/HARMLESS/API_TOKEN/g; s/u_vwxyz/u:vwxyz/g' regress.toml .regress/baselines/v1.json");
    for (const char* flag : {"", " --stored"}) {
        const Ran ran = box.run(std::string("regress ci --baseline v1 --format json") + flag);
        CHECK(ran.number("/results/0/b/median") == 18);
        CHECK(ran.number("/results/0/a/n") > 0);
        CHECK_THAT(ran.out + ran.err, !has("abcde") && !has("vwxyz"));
    }
}

}  // namespace regress
