#include "layout/padding.hpp"

#include <fstream>
#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/files.hpp"

using namespace regress;

namespace {

// Has constructors, exceptions, thread-local and shared data, a jump table and a long member name.
struct CompiledObjects : Sandbox {
    explicit CompiledObjects(const std::string& flags) {
        write(
            "a_member_with_a_long_name.cpp",
            "thread_local int local = 3; int zeroed[9]; int data[] = {4, 5};\n"
            "static int early = [] { return ++zeroed[2]; }();\n"
            "int pick(int n) { switch (n) { case 0: return local; case 1: return data[1]; case 2: throw 7;\n"
            "  case 3: return early; case 4: return zeroed[2]; default: return \"text\"[n % 4]; } }\n");
        write("other.cpp", "int twice(int n) { return 2 * n; }\n");
        write("main.cpp",
              "extern \"C\" int printf(const char*, ...); int pick(int); int twice(int);\n"
              "int main() { for (int n = 0; n < 6; ++n) try { printf(\"%d \", twice(pick(n))); }\n"
              "  catch (int thrown) { printf(\"%d! \", thrown); } }\n");
        shell("c++ -O2 -g -c *.cpp " + flags + " && printf odd > odd && ar rcs lib.a a_*.o odd other.o");
    }

    [[nodiscard]] layout::ElfFile elf(const std::string& file) const {
        return layout::ElfFile(project() / file);
    }
};

}  // namespace

TEST_CASE("padding moves a program's code and does not change what it does") {
    const CompiledObjects box(GENERATE("", "-ffunction-sections -fdata-sections"));
    stats::Random random(1);
    std::set<std::string> layouts;
    bool has_library_grown = false;
    constexpr std::size_t trials = 8;
    for (std::size_t trial = 0; trial < trials; ++trial) {
        box.write("first.o", layout::leading_padding(box.elf("main.o"), random));
        box.write("padded.o", layout::with_padded_sections(box.elf("main.o"), random));
        box.write("padded.a", layout::with_padded_sections(box.elf("lib.a"), random));
        has_library_grown |= box.elf("padded.a").bytes().size() > box.elf("lib.a").bytes().size();
        CHECK(box.shell("c++ -Wl,--gc-sections,--fatal-warnings first.o padded.o padded.a && ./a.out") ==
              "6 10 7! 2 2 202");
        layouts.insert(box.elf("a.out").code_digest());
    }
    CHECK(layouts.size() == trials);
    CHECK(has_library_grown);
}

TEST_CASE("a program's digest survives stripping") {
    const CompiledObjects box("");
    box.shell("c++ main.o lib.a && strip a.out -o stripped");
    CHECK_FALSE(box.elf("a.out").code_digest().empty());
    CHECK(box.elf("a.out").code_digest() == box.elf("stripped").code_digest());
}

TEST_CASE("files that are no objects are not padded") {
    const Sandbox box;
    stats::Random random(1);
    for (const std::string text :
         {"", "GROUP ( libc.so.6 )", "\177ELF", "BC\xC0\xDE", "!<arch>\n", "!<arch>\nnone"}) {
        box.write("file", text);
        CHECK(layout::with_padded_sections(layout::ElfFile(box.project() / "file"), random) == text);
    }
}

TEST_CASE("padding a damaged object stays within bounds") {
    const CompiledObjects box("");
    stats::Random random(1);
    for (const std::string file : {"main.o", "lib.a"}) {
        const std::string whole = read_file(box.project() / file);
        for (int trial = 0; trial < 2000; ++trial) {
            std::string damaged =
                whole.substr(0, trial % 4 == 0 ? 1 + random.below(whole.size()) : whole.size());
            for (int byte = 0; byte < 20; ++byte)
                damaged[random.below(damaged.size())] = static_cast<char>(random.next());
            std::ofstream(box.project() / "damaged") << damaged;
            REQUIRE(layout::with_padded_sections(box.elf("damaged"), random).size() < 100 * whole.size());
        }
    }
}
