#pragma once

#include <filesystem>
#include <string>

#include "process/command.hpp"

namespace regress {

// Such a regress is larger, and cannot run under valgrind.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

struct Ran {
    int status = 0;
    std::string out;
    std::string err;

    // What jq would call `path` in the JSON on standard output, given as a JSON pointer.
    [[nodiscard]] std::string text(const std::string& path) const;
    [[nodiscard]] double number(const std::string& path) const;
    [[nodiscard]] std::size_t size(const std::string& path) const;
};

// A temporary project folder with a home of its own, where `regress` is on the PATH.
class Sandbox {
public:
    Sandbox();
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;
    ~Sandbox();

    [[nodiscard]] std::filesystem::path project() const { return top_ / "project"; }
    [[nodiscard]] std::filesystem::path home() const { return top_ / "home"; }
    [[nodiscard]] process::Command command(const std::string& line) const;

    // Runs a shell script in the project.
    [[nodiscard]] Ran run(const std::string& script) const;
    // The same, but it throws unless the script succeeds. Gives its output, trimmed.
    std::string shell(const std::string& script) const;  // NOLINT(modernize-use-nodiscard)
    // Writes a file of the project.
    void write(const std::string& file, const std::string& content) const;
    // Commits everything, making the repository if there is none. Gives the commit's id.
    std::string commit(const std::string& subject) const;  // NOLINT(modernize-use-nodiscard)
    // The names and checksums of all files in the project, .git included.
    [[nodiscard]] std::string fingerprint() const;

private:
    std::filesystem::path top_;
};

}  // namespace regress
