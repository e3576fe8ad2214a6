#include "isolation/file_kinds.hpp"

#include <fstream>
#include <string>
#include "util/regex.hpp"

namespace regress::isolation {

namespace {

bool starts_with_bytes(const fs::path& file, std::string_view bytes) {
    std::string start(bytes.size(), 0);
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    return start == bytes;
}

}  // namespace

bool is_plain_file(const fs::path& file) {
    std::error_code none;
    return fs::is_regular_file(file, none);
}

bool have_same_bytes(const fs::path& a, const fs::path& b) {
    if (!is_plain_file(a) || !is_plain_file(b) || fs::file_size(a) != fs::file_size(b)) return false;
    std::ifstream first(a, std::ios::binary);
    std::ifstream second(b, std::ios::binary);
    constexpr std::size_t most_at_once = 1U << 16U;
    std::string of_first(std::min(fs::file_size(a) + 1, most_at_once), 0);
    std::string of_second = of_first;
    while (first && second && of_first == of_second) {
        first.read(of_first.data(), std::ssize(of_first));
        second.read(of_second.data(), std::ssize(of_second));
    }
    return first.eof() && second.eof() && of_first == of_second;
}

bool is_named_by_digest(const fs::path& path) {
    static const Regex digest("[0-9a-f]{16}|[0-9][0-9A-Za-z]{24}|[0-9A-Za-z]{24}[0-9]");
    return digest.is_in(path.filename().native());
}

bool is_machine_code(const fs::path& file) {
    return starts_with_bytes(file, "\177ELF");
}

bool is_code(const fs::path& file) {
    static const Regex ending(
        R"(\.(?:py[cx]?|[cm]?[jt]sx?|rb|p[lm]|lua|php|jl|[Rr]|(?:ba|z)?sh|awk|tcl|exs?|beam|jar|class|dll|wasm|)"
        R"(c|cc|cpp|cxx|cu|h|hpp|cuh|cl|ptx|cubin|rs|go|java|kt|scala|zig|a|o)\z)");
    std::error_code none;
    return ending.is_in(file.native()) || fs::exists(file.parent_path() / "__init__.py", none) ||
           is_machine_code(file) || starts_with_bytes(file, "#!");
}

bool is_tool(const fs::path& program) {
    static const Regex runner(
        R"(\A(?:(?:ba|da|z)?sh|env|(?:python|pypy|pytest|perl|ruby|lua|php)[\d.-]*|uv|poetry|tox|node|npm|npx|deno|bun|java|mvn|gradle|dotnet|julia|Rscript|go|cargo|rustc|rustup|g?make|ninja|cmake|ctest|bazel|mpirun|mpiexec|torchrun)\z)");
    return program.parent_path() == "/usr/bin" || program.parent_path() == "/bin" ||
           runner.is_in(program.filename().native());
}

bool is_of_the_system(const fs::path& file) {
    static const Regex place(
        R"(\A/(?:etc|proc|sys|dev|run|var/(?:lib|cache)|nix|snap|s?bin|lib\w*|usr/(?:s?bin|lib\w*|share|include))/)");
    return place.is_in(file.native());
}

bool is_of_a_package(const fs::path& file) {
    static const Regex folder(
        R"(/(?:(?:site|dist)-packages|node_modules|_deps|\.?venv|\.tox|\.pixi|lib/python3[.\d]*|go/pkg|)"
        R"(\.cargo/(?:registry|git)|\.(?:rustup|m2|gradle|npm|nvm|pyenv|conan2?|nuget|julia|nv))/)");
    return folder.is_in(file.native());
}

bool is_of_a_dependency(const fs::path& file) {
    static const Regex cache(R"(/\.c?cache/)");
    return is_of_a_package(file) || cache.is_in(file.native());
}

fs::path source_of(const fs::path& file) {
    if (file.parent_path().filename() != "__pycache__") return file;
    const std::string name = file.filename();
    return file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py");
}

}  // namespace regress::isolation
