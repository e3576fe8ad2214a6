#include "packages/lists.hpp"

#include "packages/requirements.hpp"
#include "packages/uv_lock.hpp"
#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::packages;
using Lines = std::vector<std::string>;

namespace {

FileReader files_of(const Params& texts) {
    return [texts](const fs::path& file) {
        return texts.contains(file) ? std::optional(texts.at(file)) : std::nullopt;
    };
}

}  // namespace

TEST_CASE("a requirements file is read as people save it") {
    const std::string text =
        GENERATE(as<std::string>(), "a==1\nb-c==2.0\n",
                 "\xef\xbb\xbf"
                 "a==1\r\n\r\nb-c==2.0",
                 "# pins \\\na==1 # why\n  b-c==2.0 \\\n --hash=sha256:00 \\\n --hash=sha256:11\n",
                 "Package    Version\n---------- -------\na          1\nb-c        2.0\n",
                 "a==1\n-r more.txt\n-r list.txt\n");
    CHECK(read_requirements("list.txt", files_of({{"list.txt", text}, {"more.txt", "b-c==2.0"}}), "/home")
              .wanted == Lines{"a==1", "b-c==2.0"});
}

TEST_CASE("a requirements file's projects, indexes and constraints are set apart") {
    const Requirements list = read_requirements(
        "r.txt",
        files_of(
            {{"r.txt",
              "-i https://index/simple\n-f wheels\n-e .\n./lib\n-c c.txt\n-e git+https://host/x@1#egg=x\n"
              "y @ file:///w/y-1-py3-none-any.whl\ndist/z-1-py3-none-any.whl\n"},
             {"c.txt", "q<2"}}),
        "/home");
    CHECK(list.sources == Lines{"--index-url=https://index/simple", "--find-links=/home/wheels"});
    CHECK(list.projects == Lines{"-e .", "./lib"});
    CHECK(list.constraints == Lines{"q<2"});
    CHECK(list.wanted == Lines{"git+https://host/x@1#egg=x", "y @ file:///w/y-1-py3-none-any.whl",
                               "/home/dist/z-1-py3-none-any.whl"});
}

TEST_CASE("a file that is no list is refused at its line") {
    const auto [text, words] = GENERATE(table<std::string, std::string>(
        {{"a==1\nname: env\n", "f:2: 'name: env' is no requirement"},
         {"@EXPLICIT\n\npandas\n", "f:3: 'pandas' names no package"},
         {"{\"dependencies\": {}}", "--lockfile-version 3"},
         {"{\"packages\": {\"node_modules/a\": 1}}", "is not as npm writes it"},
         {"source = { a = 1 }\n[[", "f:2: "},
         {"-r gone.txt", "f:1: 'gone.txt' does not exist"}}));
    CHECK_THROWS_WITH(read_list("f", files_of({{"f", text}}), "/"), has(words));
}

TEST_CASE("uv's lock gives the project's needs, under the versions of all its entries") {
    const Requirements list = read_uv_lock(R"([[package]]
name = "own"
source = { editable = "." }
dependencies = [{ name = "a", extra = ["x"], marker = "os_name == 'nt'" }]
dev-dependencies = { dev = [{ name = "b" }], docs = [{ name = "c" }] }
[[package]]
name = "a"
version = "1.0"
source = { registry = "https://pypi.org/simple" }
resolution-markers = ["one", "two"]
[[package]]
name = "b"
version = "2"
source = { git = "https://host/b?subdirectory=py&rev=main#abc123" })",
                                           "uv.lock", "/");
    CHECK(list.wanted == Lines{"a[x] ; os_name == 'nt'", "b"});
    CHECK(list.constraints ==
          Lines{"a==1.0 ; (one) or (two)", "b @ git+https://host/b@abc123#subdirectory=py"});
    CHECK(list.sources.empty());
}
