#include "build/incremental_checkout.hpp"
#include "shell/paths.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

using namespace regress;
using namespace regress::build;
using namespace regress::stats;
using namespace regress::store;
namespace fs = std::filesystem;

TEST_CASE("the files that a command names under the root are found, however it is quoted") {
    const Sandbox box;
    box.shell("mkdir include; touch a.c b.c 'my file' my log");
    const auto [line, names] = GENERATE(table<std::string, std::string>({
        {"cc $REGRESS_ROOT/a.c -o out", "a.c;"},
        {R"(cc "${REGRESS_ROOT}"/a.c "$REGRESS_ROOT/my file";true)", "a.c;my file;"},
        {"sh -c 'cc -I$REGRESS_ROOT/include $REGRESS_ROOT/*.c'", "a.c;b.c;include;"},
        {R"(cat $REGRESS_ROOT/my\ file >> "$REGRESS_ROOT/log")", "my file;"},
        {"cc a.c $REGRESS_ROOT/missing $REGRESS_ROOTS/a.c", ""},
        {"make -I $REGRESS_ROOT all", ".;"},
    }));
    std::string found;
    for (const fs::path& path : shell::paths_named(line, box.project()))
        found += path.lexically_relative(box.project()).string() + ";";
    CHECK(found == names);
}

TEST_CASE("an incremental checkout follows its sources, and touches only what changed") {
    const Sandbox box;
    IncrementalCheckout checkout(Cache(box.home() / "cache").claim_free(CacheKind::checkouts, "key"));
    const std::vector<std::string> shapes{"true",
                                          "echo 1 > $n",
                                          "echo 2 > $n",
                                          "echo 1 > $n; chmod +x $n",
                                          "mkdir $n; touch $n/inner",
                                          "ln -s ~/keep $n"};
    const auto in_tree = [&](const std::string& script) {
        return box.shell("cd ~/cache/checkouts/*/tree; " + script);
    };
    box.shell("mkdir ~/keep; touch ~/keep/inner");
    Random random(1);
    for (int round = 0; round < 25; ++round) {
        std::string script = "rm -rf ./*; echo same > same";
        for (const char* name : {"a", "b"})
            script += std::string("; n=") + name + "; " + shapes[random.below(shapes.size())];
        box.shell(script);
        REQUIRE(checkout.start(box.project(), {}, "") == (round > 0));
        if (round == 0) in_tree("touch made; touch -d 2001-01-01 same");
        const std::string listing =
            "find . ! -name made ! -type d -printf '%p %m %y\\n' | sort; cat a b 2>/dev/null || :";
        REQUIRE(in_tree(listing) == box.shell(listing));
        REQUIRE(in_tree("ls made ~/keep/inner >&2; date -r same +%Y") == "2001");
        checkout.finish({});
        if (random.coin()) checkout.hide();
    }
}
