#include "elsewhere/bootstrap.hpp"

#include <fmt/core.h>
#include <gnu/libc-version.h>
#include <sys/utsname.h>
#include <zlib.h>

#include <random>

#include "elsewhere/program_copy.hpp"
#include "elsewhere/wire.hpp"
#include "process/executor.hpp"
#include "results/units.hpp"
#include "settings/options.hpp"
#include "shell/words.hpp"
#include "util/strings.hpp"

namespace regress::elsewhere {
namespace {

constexpr std::string_view answer_opening = "@regress ";

std::string own_system() {
    utsname names{};
    uname(&names);
    return fmt::format("{} {}", static_cast<const char*>(names.sysname),
                       static_cast<const char*>(names.machine));
}

const ProgramCopy& own_copy() {
    static const ProgramCopy copy(process::own_program);
    return copy;
}

const GitCopy& own_git() {
    static const GitCopy copy;
    return copy;
}

std::string gzipped(std::string bytes) {
    constexpr int window_with_gzip_header = 15 + 16;
    z_stream stream{};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_with_gzip_header, 8, Z_DEFAULT_STRATEGY) !=
        Z_OK)
        throw std::bad_alloc();
    std::string packed(deflateBound(&stream, bytes.size()), 0);
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

std::string opening_for(const Bootstrap& bootstrap) {
    static const std::string id = own_copy().id();
    constexpr std::pair oldest_git{2, 20};
    const bool offers_git = bootstrap.git != GitNeed::none && !own_git().program.empty();
    const auto [major, minor] = bootstrap.git == GitNeed::as_new_as_ours ? own_git().version : oldest_git;
    return fmt::format(
        "{}\n{}\n", far_shell_script(),
        shell::command_line({"main", id, new_token(), own_system(), fmt::format("{}s", patience()),
                             split(gnu_get_libc_version(), '.').at(1), offers_git ? own_git().id() : "none",
                             std::to_string(major), std::to_string(minor)}));
}

// The text up to the first space, which is taken off it.
std::string take_first_word(std::string& text) {
    std::string word = text.substr(0, text.find(' '));
    text.erase(0, word.size() + 1);
    return word;
}

[[noreturn]] void reject_place(const std::string& via, const std::string& problem, const std::string& detail,
                               const Login& login) {
    if (problem == "terminal")
        throw OptionError(option::via, "'{}' gives a terminal, which garbles files; leave out its -t", via);
    if (problem == "other-system")
        throw OptionError(
            option::via,
            "'{}' leads to {}, and this regress is for {}; install regress on a Linux machine of that "
            "architecture, and run the job there or from there",
            via, detail, own_system());
    if (problem == "no-tool")
        throw OptionError(option::via, "'{}' leads to a shell without {}; add coreutils or busybox there",
                          via, detail);
    if (problem == "no-proc")
        throw OptionError(option::via, "'{}' leads to a place without /proc; mount it (bwrap: --proc /proc)",
                          via);
    if (problem == "no-home")
        throw OptionError(option::via,
                          "'{}' leads to a place where no folder can hold and run a program; add env "
                          "XDG_DATA_HOME=FOLDER to its end",
                          via);
    if (problem == "no-room")
        throw std::runtime_error(fmt::format("{} could not be written to through '{}'; make room there{}",
                                             detail, via, login.remarks()));
    throw OptionError(option::via, "a copy of regress does not run where '{}' leads; see why below{}", via,
                      login.remarks());
}

Bundle bundle_for(const std::string& kind, const fs::path& folder) {
    if (kind == "git") return own_git().whole();
    return kind == "light" ? own_copy().light() : own_copy().whole(folder);
}

// Gives the bytes that are to follow once the shell is ready for them.
std::string announce(const Bundle& bundle, bool can_unzip, Login& login) {
    constexpr std::size_t block = 4096;
    std::string all;
    std::string parts;
    for (const auto& [name, bytes] : bundle) {
        const std::size_t blocks = (bytes.size() + block - 1) / block;
        all.append(bytes).append(blocks * block - bytes.size(), '\n');
        parts += fmt::format(" {}:{}", blocks, name);
    }
    if (can_unzip) all = gzipped(std::move(all));
    login.write(fmt::format("{}{}\n", all.size(), parts), patience());
    return all;
}

}  // namespace

std::string new_token() {
    std::random_device chance;
    return fmt::format("{:07x}{:07x}", chance() >> 4U, chance() >> 4U);
}

void start_station(Login& login, const Bootstrap& bootstrap, Progress& progress) {
    login.write(opening_for(bootstrap), bootstrap.seconds_for_login);
    std::string pending;
    for (double seconds = bootstrap.seconds_for_login;; seconds = patience()) {
        std::string rest = login.await_line(answer_opening, seconds);
        const std::string word(trim(take_first_word(rest)));
        if (word == "starts") return;
        if (word == "here") {
            bootstrap.on_answer();
        } else if (word == "wants") {
            const std::string kind = take_first_word(rest);
            const bool can_unzip = take_first_word(rest) == "gzip";
            pending = announce(bundle_for(kind, rest), can_unzip, login);
            progress.step(fmt::format("Sending {} ({}) through {}", kind == "git" ? "git" : "regress",
                                      format_value(static_cast<double>(pending.size()), "B"),
                                      bootstrap.route.via));
        } else if (word == "ready") {
            try {
                login.write(std::exchange(pending, ""), patience() / 4);
            } catch (const process::NodeLost&) {
                // It may have said why it stopped listening.
                rest = login.await_line(answer_opening, moment);
                const std::string problem = take_first_word(rest);
                reject_place(bootstrap.route.via, problem, rest, login);
            }
        } else {
            reject_place(bootstrap.route.via, word, rest, login);
        }
    }
}

}  // namespace regress::elsewhere
