#include "settings/config.hpp"

#include <algorithm>

#include "settings/keys.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"

using namespace regress;
using namespace regress::settings;
using namespace regress::stats;
using Texts = std::vector<std::string>;

TEST_CASE("a config reads as the options that it stands for") {
    const Config config = parse_config(R"(
threshold = 0.02
max_time = "10m"
env = { LANG = "C" }
[build]
command = "make"
env = { CC = "clang" }
[[benchmark]]
name = "train"
run = "train {gpus}"
params = { gpus = [1, 2], rate = 1.0, shape = "3,4" }
env = { THREADS = 4 }
cpus = [0, 1]
[[benchmark]]
variant = "cat"
devices = ["cuda", "hip"]
[ci]
bisect = false
)",
                                       "regress.toml");
    CHECK(config.top.values == OptionValues{{"threshold", {"0.02"}},
                                            {"max-time", {"10m"}},
                                            {"build", {"make"}},
                                            {"env", {"LANG=C", "CC=clang"}}});
    REQUIRE(config.benchmarks.size() == 2);
    const OptionValues& train = config.benchmarks[0].values;
    CHECK(train.at("param") == Texts{"gpus=1", "gpus=2", "rate=1.0", "shape=3\\,4"});
    CHECK(train.at("run-env") == Texts{"THREADS=4"});
    CHECK(train.at("cpus") == Texts{"0,1"});
    CHECK(config.benchmarks[1].name == "cat");
    CHECK(config.benchmarks[1].lines.of_options.at("device") == "regress.toml:16: devices");
    CHECK(config.commands.at("ci").values.at("bisect").empty());
}

TEST_CASE("each mistake in a config names its line, its value and the next step") {
    const std::string entry = "[[benchmark]]\nname = 'parser'\nrun = 'x'\n";
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {entry + "treshold = '2%'",
         R"(r.toml:4: unknown key 'treshold' in benchmark "parser"; did you mean 'threshold'?)"},
        {entry + "max_time = '2m'",
         "r.toml:4: unknown key 'max_time' in benchmark \"parser\"; it belongs in the top"},
        {entry + "cwd = 'x'", "did you mean 'folder'?"},
        {entry + entry, "r.toml:4: benchmark \"parser\": r.toml:1"},
        {entry + "device = 'cpu'\ndevices = ['cpu']",
         "r.toml:5: devices: r.toml:4: device already sets this"},
        {"\n[[benchmarks]]", "r.toml:2: unknown key 'benchmarks'; did you mean 'benchmark'?"},
        {"[benchmark]\nrun = 'x'",
         "r.toml:1: benchmark: a table will not do; give each one under a heading with two brackets"},
        {"[[benchmark]]\nwarmup = 1", "r.toml:1: [[benchmark]]: nothing says what to measure"},
        {"\n[=]", "r.toml:2: not valid TOML"},
        {"max-time = '2m'", "did you mean 'max_time'?"},
        {"against = 'main'", "it belongs in [ci]"},
        {"threshold = 2", "r.toml:1: threshold: a bare '2' is ambiguous; write 2% or 0.02"},
        {"threshold = 2%", "put text and amounts in quotes, like \"2%\""},
        {"threshold = true", "r.toml:1: threshold: true will not do; give a share"},
        {"\ntimeout = '5 parsecs'", "r.toml:2: timeout: '5 parsecs' is not a time"},
        {"warmup = '3'", "give a whole number, without quotes"},
        {"warmup = -1", "r.toml:1: warmup: -1 will not do"},
        {"run = ['a',\n 3]", "r.toml:2: run: 3 will not do; give text in quotes"},
        {"better = 'higer'", "did you mean 'higher'?"},
        {"extract = '(['", "r.toml:1: extract:"},
        {R"x(extract = "(\d+)")x", "'single quotes'"},
        {"params = { n = [] }", "give 'n' at least one value"},
        {"env = { 'A B' = 1 }", "'A B' is no name"},
        {"[ci]\nbisect = 'yes'", "r.toml:2: bisect: 'yes' will not do; give true or false"},
        {"[[waive]]\nname = 'x'", "r.toml:1: [[waive]]: 'reason' is missing"},
        {"[[waive]]\nreason = 'x'", "'name' is missing"},
        {"[[waive]]\nname = 'x'\nreason = ' '", "r.toml:3: reason:"},
        {"[[thresholds]]\ndevice = 'cuda'", "'threshold' is missing"}};
    for (const auto& [text, message] : mistakes)
        CHECK_THROWS_WITH(parse_config(text, "r.toml"), has(message));
}

TEST_CASE("a config that is cut or damaged anywhere is read or refused at a line") {
    const std::string whole = read_file(REGRESS_SOURCE "/configs/example.toml");
    Random random(2);
    int refused = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        std::string text = whole.substr(0, 1 + random.below(2 * whole.size()));
        const std::string_view letters("[]{}=\"',.\n#0a\\\xff\0", 16);
        text[random.below(text.size())] = letters[random.below(letters.size())];
        try {
            parse_config(text, "r.toml");
        } catch (const FileError& error) {
            REQUIRE(std::string(error.what()).starts_with("r.toml:"));
            ++refused;
        }
    }
    CHECK(refused > 500);
}

TEST_CASE("every option of a measuring command has a key") {
    Texts covered{"help", "config", "no-config", "benchmark", "no-bisect", "pair", "release"};
    for (const std::string& table : table_names()) {
        for (const Key& key : keys_in(table)) covered.emplace_back(key.option.name);
    }
    const Texts options = split(
        Sandbox().shell(
            R"(for c in compare bisect run record ci; do regress $c --help; done | sed -n 's/^ \{2,8\}\(-., *\)\?--\([a-z-]*\).*/\2/p')"),
        '\n');
    CHECK(options.size() > 150);
    for (const std::string& option : options) {
        INFO(option);
        CHECK(std::ranges::count(covered, option) > 0);
    }
}

TEST_CASE("a config that was saved as UTF-16 gives the same options") {
    const std::string text = "threshold = '3%'\r\n[[benchmark]]\r\nrun = './bench'\r\n";
    std::string little_endian = "\xFF\xFE";
    std::string big_endian = "\xFE\xFF";
    for (const char letter : text) {
        little_endian += {letter, '\0'};
        big_endian += {'\0', letter};
    }
    for (const std::string& bytes : {little_endian, big_endian}) {
        CHECK(parse_config(bytes, "r.toml").top.values == parse_config(text, "r.toml").top.values);
        CHECK(parse_config(bytes, "r.toml").benchmarks.at(0).name == "./bench");
    }
}
