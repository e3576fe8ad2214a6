#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "workflows/bisect/hunk_errors.hpp"

using namespace regress;

namespace {

// Its files have lines of both versions, where "-" marks the old ones and "+" the new.
struct MarkedChange {
    MarkedChange(std::initializer_list<std::pair<const char*, const char*>> files) {
        for (const char* script : {"/^+/d; s/^-//", "/^-/d; s/^+//"}) {
            for (const auto& [name, text] : files) box.write(name, text);
            box.shell(std::string("sed -i '") + script + "' *");
            parts.push_back(git::parts_of(git::Repository(box.project()), box.commit("Commit")));
        }
        changes = git::Changes::between(parts[0], parts[1]);
    }

    static std::string text_of(const std::vector<search::Need>& needs) {
        std::string text;
        for (const auto& [member, needed] : std::set(needs.begin(), needs.end()))
            text += std::to_string(member) + ">" + std::to_string(needed) + " ";
        return text;
    }

    [[nodiscard]] std::string guessed() const { return text_of(bisect::HunkNames(changes).needs()); }

    [[nodiscard]] std::string shown_by(const std::string& output, const search::MemberSet& mix) const {
        search::MemberSet all;
        while (all.size() < changes.size()) all.insert(all.size());
        return text_of(bisect::needs_shown_by(output, mix, all, changes, bisect::HunkNames(changes)));
    }

    Sandbox box;
    std::vector<std::vector<git::Part>> parts;
    git::Changes changes;
};

}  // namespace

TEST_CASE("a use needs its new declaration, and a declaration goes only with its uses") {
    const MarkedChange change({{"a.c", "+int fresh(void);\nint x;\n-int stale(void);\nint y;\n"},
                               {"b.c", "int f(void) {\n-  return stale();\n+  return fresh();\n}\n"},
                               {"notes.py", "x = 1\n+print(fresh)\n"}});
    CHECK(change.guessed() == "1>2 2>0 ");
}

TEST_CASE("a function's new parameter goes with its calls") {
    const MarkedChange change({{"a.py", "-def f(a):\n+def f(a, b):\n    return x\n-f(1)\n+f(1, 2)\n"}});
    CHECK(change.guessed() == "0>1 1>0 ");
}

TEST_CASE("a local name is needed only in its own block") {
    const MarkedChange change({{"a.c",
                                "void f(void) {\n+  int n, m;\n  g();\n+  m = 1;\n}\n"
                                "void h(int m) {\n  g();\n+  m = 2;\n}\n"}});
    CHECK(change.guessed() == "1>0 ");
}

TEST_CASE("a bracket goes with the one that closes it, and comments with nothing") {
    const MarkedChange change({{"a.rs", "+loop {\nwork();\n+// fn other() {\nmore();\n+}\n-x(1);\n"},
                               {"b.rs", "-  x( 1 );\n+x(1);\n"}});
    CHECK(change.guessed() == "0>2 2>0 ");
    CHECK(bisect::HunkNames(change.changes).idle() == search::MemberSet{1, 3});
}

TEST_CASE("an error's place and names tell which hunk lacks which") {
    const MarkedChange change({{"a.c",
                                "+int one;\n+int two;\nint a;\n-int *table;\n+struct row *table;\nint b;\n"
                                "-int f(void) { return table[0]; }\n+int f(void) { return table[0].key; }\n"
                                "int c;\n+int three;\n"}});
    CHECK(change.shown_by(
              "a.c:8:1: warning: unused ‘three’\n"
              "/build/a.c:6:27: error: incompatible types\n    6 | int f(void) { return table[0]; }\n",
              {0, 1}) == "1>2 ");
    CHECK(change.shown_by("error[E0609]: no field `key`\n  --> a.c:4:27\n   |\n4  | table[0].key\n",
                          {2, 3}) == "2>1 ");
    CHECK(change.shown_by("Traceback:\n  File \"a.c\", line 4, in f\nNameError: name 'two' is not defined",
                          {2}) == "2>0 ");
    CHECK(change.shown_by("Segmentation fault", {2}).empty());
    CHECK(change.shown_by("", {2}).empty());
}
