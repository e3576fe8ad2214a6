#include "layout/relinker.hpp"

#include "process/launch.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "util/errors.hpp"

using namespace regress;

namespace {

struct LinkedProject : Sandbox {
    LinkedProject() {
        write("main.c", "#include <stdio.h>\nint work(void);\nint main(void) { printf(\"%d\", work()); }\n");
        write("fast.c", "int work(void) { return 10; }\n");
        write("slow.c", "int work(void) { return 12; }\n");
        commit("Start");
    }

    // Builds `prog`, and links it again. Gives what that prints in another layout, or else why there is none.
    [[nodiscard]] std::string relinked(const std::string& build) const {
        write("build.sh", "set -e\n" + build);
        shell("rm -rf ~/.cache; regress run --runs 1 --build 'sh build.sh' --run true");
        const fs::path entry = shell("echo ~/.cache/regress/builds/*");
        const auto link = layout::find_link(entry / "links", entry / "tree/prog");
        if (!link) return "no link";
        try {
            layout::Relinker relinker(
                *link, entry / "tree/prog", home() / "scratch",
                [](const process::Command& command) { process::launch_or_fail(command, {}, "the link"); });
            stats::Random random(1);
            const std::string padded = relinker.link_with_padding(random);
            return shell("cd ~/.cache/regress/builds/*/tree; cp '" + padded + "' .; ./prog");
        } catch (const Failure& failure) {
            return failure.what();
        }
    }
};

std::string link_with(const std::string& flags) {
    return "for n in fast slow; do cc -shared -fPIC $n.c -o lib$n.so; done\n"
           "cc -g main.c -L. -lfast -Wl,-rpath,.:/no/such/folder -o prog " +
           flags + "\n";
}

// As cmake --install does.
std::string cmake_on_prog(const std::string& arguments) {
    return "echo \"file(" + arguments + ")\" > edit.cmake; cmake -P edit.cmake";
}

}  // namespace

TEST_CASE("a program that was edited after its link has no other layouts") {
    const auto [edit, part] = GENERATE(table<std::string, std::string>({
        {"sed -i s/libfast.so/libslow.so/ prog", "needed libraries"},
        {"sed -i s/printf/wprint/ prog", "section .dynstr"},
        {"sed -i s/GLIBC_2/GLIBC_1/ prog", "section .dynstr"},
        {"poke .dynamic 0", "needed libraries"},
        {"poke .init_array 0", "section .init_array"},
        {"poke .rela.dyn 16", "section .rela.dyn"},
        {"poke .dynsym 28", "section .dynsym"},
        {"printf '\\177' | dd of=prog bs=1 seek=24 conv=notrunc", "ELF header"},
        {R"x(/usr/bin/python3 -c "b = open('prog', 'rb').read(); open('prog', 'wb').write(b.replace(b'Q\xe5td\6', b'Q\xe5td\7'))")x",
         "program headers"},
        {"objcopy --add-section .payload=main.c prog", "section .payload"},
        {"echo payload >> prog", "bytes outside any section"},
        {"strip prog; head -c 9 /dev/zero >> prog", "bytes outside any section"},
        {"chmod u+s prog", "set-id bits"},
        {"chmod g+s prog", "set-id bits"},
    }));
    CAPTURE(edit);
    const std::string poke = R"(poke() {
        at=$(objdump -h prog | awk -v name=$1 '$2 == name { print $6 }')
        printf '\177' | dd of=prog bs=1 seek=$((0x$at + $2)) conv=notrunc
    }
    )";
    CHECK_THAT(LinkedProject().relinked(poke + link_with("") + edit), has("prog differs in its " + part));
}

TEST_CASE("a program that patchelf has edited stays as built, unless only its run path got shorter") {
    const LinkedProject box;
    if (is_skipped(box.run("patchelf --version").status == 0 ? "" : "patchelf is missing")) return;
    for (const char* edit :
         {"--replace-needed libfast.so libslow.so", "--add-needed libslow.so", "--remove-needed libfast.so",
          "--set-interpreter /lib/ld.so", "--no-default-lib", "--force-rpath --set-rpath ."}) {
        CAPTURE(edit);
        CHECK_THAT(box.relinked(link_with("") + "patchelf " + edit + " prog"),
                   has("prog differs in its") || has("no link"));
    }
    CHECK(box.relinked(link_with("") + "patchelf --set-rpath '$ORIGIN' prog") == "10");
}

TEST_CASE("a program is linked again after what does not change its runs") {
    const LinkedProject box;
    const std::string linker = GENERATE("bfd", "gold", "lld", "mold");
    if (box.run("ld." + linker + " --version").status != 0) return;
    const std::string link = link_with("-Wl,--build-id=uuid -fuse-ld=" + linker);
    for (const std::string& edit : std::vector<std::string>{
             "strip prog", "objcopy --only-keep-debug prog debug; objcopy -g --add-gnu-debuglink=debug prog",
             "objcopy --compress-debug-sections prog",
             cmake_on_prog("RPATH_CHANGE FILE prog OLD_RPATH .:/no/such/folder NEW_RPATH ./.") +
                 "; strip prog"}) {
        CAPTURE(linker, edit);
        CHECK(box.relinked(link + edit) == "10");
    }
    CHECK(box.relinked("cc main.c fast.c -Wl,-rpath,/no/such/folder -o prog -fuse-ld=" + linker + "\n" +
                       cmake_on_prog("RPATH_REMOVE FILE prog")) == "10");
}

TEST_CASE("of two programs with the same code, each is linked again as it was") {
    for (const char* other : {"a", "b", "c"})
        CHECK(LinkedProject().relinked(
                  link_with("") + "cc main.c -L. -lslow -Wl,-rpath,.:/no/such/folder -o " + other) == "10");
}

// GNU ld reads the libraries that a library needs, and exports what they refer to.
TEST_CASE("a program is linked again with the libraries that its libraries need") {
    const LinkedProject box;
    box.write("main.c",
              "#include <stdio.h>\nint outer(void);\nint cost(void) { return 10; }\nint main(void) { "
              "printf(\"%d\", outer()); }\n");
    box.write("outer.c", "int inner(void);\nint outer(void) { return inner(); }\n");
    box.write("inner.c", "int cost(void);\nint inner(void) { return cost(); }\n");
    box.write("Makefile",
              "prog: main.o libouter.so\n\tcc -o $@ main.o $(LIBS) -Wl,-rpath,'$(CURDIR)'\n"
              "libouter.so: deep/libinner.so\n\tcc -shared -fPIC outer.c -Ldeep -linner "
              "-Wl,-rpath,'$(FOUND)' -o $@\n"
              "deep/libinner.so:\n\tmkdir deep; cc -shared -fPIC inner.c -o $@\n");
    for (const char* settings :
         {"FOUND=\"$PWD/deep\" LIBS='-L. -louter'", "FOUND='$$ORIGIN/deep' LIBS='-L. -louter -Wl,-E'",
          "FOUND=./deep LIBS='libouter.so -Wl,-rpath-link,deep'",
          "FOUND=./deep LIBS=\"'$PWD/libouter.so' -Wl,-rpath-link,deep\""}) {
        CAPTURE(settings);
        CHECK(box.relinked(std::string("make ") + settings) == "10");
    }
}
