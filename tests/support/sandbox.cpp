#include "tests/support/sandbox.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "process/launch.hpp"
#include "shell/words.hpp"
#include "util/files.hpp"
#include "util/strings.hpp"

namespace regress {

using namespace process;

namespace fs = std::filesystem;
namespace {

nlohmann::json value_at(const std::string& document, const std::string& path) {
    return nlohmann::json::parse(document).at(nlohmann::json::json_pointer(path));
}

}  // namespace

std::string Ran::text(const std::string& path) const {
    const nlohmann::json value = value_at(out, path);
    return value.is_string() ? value.get<std::string>() : value.dump();
}

double Ran::number(const std::string& path) const {
    return value_at(out, path).get<double>();
}

std::size_t Ran::size(const std::string& path) const {
    return value_at(out, path).size();
}

Sandbox::Sandbox() {
    // The space finds paths that reach a shell unquoted.
    std::string name = fs::temp_directory_path() / "regress test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
    top_ = fs::canonical(name);
    fs::create_directory(project());
    write_file(home() / ".gitconfig",
               "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
               "[protocol \"file\"]\nallow = always\n");
}

Sandbox::~Sandbox() {
    std::error_code ignored;
    fs::remove_all(top_, ignored);
}

Command Sandbox::command(const std::string& line) const {
    const std::string programs = fs::path(REGRESS_PROGRAM).parent_path();
    return {shell::words_for(line),
            project(),
            {{"PATH", programs + ":" + inherited_environment()["PATH"]},
             {"HOME", home()},
             {"SOURCE", REGRESS_SOURCE},
             {"GIT_CONFIG_NOSYSTEM", "1"},
             {"REGRESS_SEED", "1"}}};
}

Ran Sandbox::run(const std::string& script) const {
    const std::string line = "(\n" + script + "\n) >~/out 2>~/err; echo $? >~/status";
    launch_or_fail(command(line), {.timeout = 300}, script);
    return {std::stoi(read_file(home() / "status")), read_file(home() / "out"), read_file(home() / "err")};
}

std::string Sandbox::shell(const std::string& script) const {
    const Ran ran = run("set -e\n" + script);
    if (ran.status != 0) throw std::runtime_error(script + " failed: " + ran.out + ran.err);
    return std::string(trim(ran.out));
}

void Sandbox::write(const std::string& file, const std::string& content) const {
    write_file(project() / file, content);
}

std::string Sandbox::commit(const std::string& subject) const {
    return shell("[ -e .git ] || git init -q; git add -A; git commit -q --allow-empty -m " +
                 shell::quote(subject) + "; git rev-parse HEAD");
}

std::string Sandbox::fingerprint() const {
    return shell("find . -type f -exec cksum {} + | sort");
}

}  // namespace regress
