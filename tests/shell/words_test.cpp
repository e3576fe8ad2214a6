#include "shell/words.hpp"

#include "process/launch.hpp"
#include "shell/placeholders.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::process;
using namespace regress::stats;
using Words = std::vector<std::string>;

namespace {

std::string through_shell(const std::string& line) {
    std::string output;
    launch({{"/bin/sh", "-c", line}, "/", {}},
           {.on_output = [&](std::string_view bytes) { output += bytes; }});
    return output;
}

// Made of shell syntax, but of no command's name.
std::string awkward_text(Random& random, std::string_view letters) {
    std::string text(random.below(8), ' ');
    for (char& letter : text) letter = letters[random.below(letters.size())];
    return text;
}

}  // namespace

TEST_CASE("a command without shell syntax starts directly") {
    CHECK(shell::words_for(R"(./bench --name 'a b' "c d" e\ f)") ==
          Words{"./bench", "--name", "a b", "c d", "e f"});
    for (const char* line : {"a | b", "a > f", "a $X", "a *", "X=1 a", "cd x", "a; b", "a ~", "a 'open"}) {
        CAPTURE(line);
        CHECK(shell::words_for(line).front() == "/bin/sh");
    }
}

TEST_CASE("plain words are the words that a shell finds") {
    Random random(1);
    int plain = 0;
    for (int trial = 0; trial < 400; ++trial) {
        const std::string line = "printf '[%s]' first " + awkward_text(random, "qz '\"\\=");
        const auto words = shell::plain_words(line);
        if (!words) continue;
        ++plain;
        std::string expected;
        for (std::size_t i = 2; i < words->size(); ++i) expected += "[" + (*words)[i] + "]";
        CAPTURE(line);
        REQUIRE(through_shell(line) == expected);
    }
    CHECK(plain > 100);
}

TEST_CASE("a placeholder stays text wherever it stands") {
    const std::string line =
        GENERATE("printf %s {v}.", "printf %s '{v}.'", R"(printf %s "{v}.")",
                 R"--(printf %s "$(printf %s {v}.)")--", R"(x=`printf %s '{v}.'`; printf %s "$x")");
    Random random(2);
    for (int trial = 0; trial < 60; ++trial) {
        const std::string value = awkward_text(random, "qz '\"\\$`;*#(){}\n");
        CAPTURE(line, value);
        REQUIRE(through_shell(shell::fill_command(line, {{"v", {value}}})) == value + ".");
    }
}

TEST_CASE("other braces are left alone") {
    CHECK(shell::fill_command("${v} {w} {v} awk '{print}'", {{"v", {"1"}}}) == "${v} {w} 1 awk '{print}'");
}

TEST_CASE("a value does not join the name of a variable before it") {
    const shell::Placeholders values{{"n", {"3"}}};
    CHECK(shell::fill_command(R"($A{n} "$A{n}" '$A{n}' \$A{n} $A {n}{n})", values) ==
          R"($A""3 "$A""3" '$A3' \$A3 $A 33)");
}
