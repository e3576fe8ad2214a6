// The start of the portable file. It unpacks the rest into the cache, once, and becomes the regress there.
// regress itself cannot be static, since it loads GPU drivers.
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

#include "elsewhere/loader_path.hpp"
#include "portable/payload.hpp"
#include "util/environment.hpp"

namespace regress::portable {
namespace {

namespace fs = std::filesystem;

constexpr const char* program_name = "bin/regress";
constexpr const char* damaged = "this file is damaged; copy it again, and do not strip it";

// The bytes that end that far before the end of this file.
std::string own_bytes(std::size_t size, std::size_t before_end) {
    std::ifstream file("/proc/self/exe", std::ios::binary);
    if (!file) throw std::runtime_error("/proc/self/exe cannot be read; mount /proc");
    std::string bytes(size, 0);
    if (!file.seekg(-static_cast<std::streamoff>(size + before_end), std::ios::end)
             .read(bytes.data(), std::ssize(bytes)))
        throw std::runtime_error(damaged);
    return bytes;
}

Trailer own_trailer() {
    Trailer trailer;
    std::memcpy(static_cast<void*>(&trailer), own_bytes(sizeof trailer, 0).data(), sizeof trailer);
    if (trailer.format != Trailer().format) throw std::runtime_error(damaged);
    return trailer;
}

std::string own_records(const Trailer& trailer) {
    const std::string frame = own_bytes(trailer.frame_bytes, sizeof trailer);
    const std::size_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size >= ZSTD_CONTENTSIZE_ERROR) throw std::runtime_error(damaged);
    std::string records(size, 0);
    if (ZSTD_decompress(records.data(), size, frame.data(), frame.size()) != size)
        throw std::runtime_error(damaged);
    return records;
}

void write_program(const fs::path& path, const std::string& bytes) {
    fs::create_directories(path.parent_path());
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
        throw fs::filesystem_error("cannot write", path, {errno, std::generic_category()});
    fs::permissions(path, fs::perms::owner_all);
}

// light/ uses the machine's C and C++ libraries, and whole/ ours. `list` names every file.
void unpack(const Trailer& trailer, const fs::path& draft, const fs::path& folder) {
    std::istringstream records(own_records(trailer));
    std::string list;
    std::size_t size = 0;
    for (std::string part, name; records >> part >> size >> name && records.ignore();) {
        std::string bytes(size, 0);
        records.read(bytes.data(), std::ssize(bytes));
        const fs::path whole = draft / "whole" / name;
        if (part == own_part) write_program(draft / "light" / name, bytes);
        if (name == program_name) {
            write_program(whole, elsewhere::with_loader(bytes, folder / "whole/lib/regress/ld.so"));
        } else if (part == own_part) {
            fs::create_directories(whole.parent_path());
            fs::create_symlink(folder / "light" / name, whole);
        } else {
            write_program(whole, bytes);
        }
        list += "whole/" + name + "\n";
    }
    write_program(draft / "list", list + "light/" + program_name + "\n");
}

// A cleaner of old files may have taken some.
bool is_complete(const fs::path& folder) {
    std::ifstream list(folder / "list");
    std::size_t files = 0;
    for (std::string name; std::getline(list, name); ++files) {
        if (std::error_code gone; fs::file_size(folder / name, gone) == 0 || gone) return false;
    }
    return files > 0;
}

// It must be the user's own, and programs must be able to run from it.
fs::path unpacked_in(const fs::path& cache, const Trailer& trailer) {
    struct stat status{};
    fs::create_directories(cache.parent_path());
    mkdir(cache.c_str(), S_IRWXU);
    if (lstat(cache.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        throw fs::filesystem_error("not a folder of yours", cache,
                                   std::make_error_code(std::errc::permission_denied));
    // The path is part of the copy, which names its loader in full.
    fs::path folder = cache / std::to_string(trailer.id ^ std::hash<std::string>()(cache));
    if (!is_complete(folder)) {
        std::string draft = cache / "draft-XXXXXX";
        if (mkdtemp(draft.data()) == nullptr)
            throw fs::filesystem_error("cannot write", cache, {errno, std::generic_category()});
        std::error_code another_was_first;
        try {
            unpack(trailer, draft, folder);
            if (fs::exists(folder) && !is_complete(folder)) fs::remove_all(folder, another_was_first);
            fs::rename(draft, folder, another_was_first);
        } catch (...) {
            fs::remove_all(draft, another_was_first);
            throw;
        }
        fs::remove_all(draft, another_was_first);
    }
    if (access((folder / "whole" / program_name).c_str(), X_OK) != 0)
        throw fs::filesystem_error("cannot run programs", cache, {errno, std::generic_category()});
    return folder;
}

fs::path unpacked() {
    const Trailer trailer = own_trailer();
    std::vector<fs::path> caches;
    if (const fs::path cache = own_variable("XDG_CACHE_HOME"); cache.is_absolute())
        caches.push_back(cache / "regress/portable");
    if (const fs::path home = own_variable("HOME"); home.is_absolute())
        caches.push_back(home / ".cache/regress/portable");
    const fs::path temporary = own_variable("TMPDIR");
    caches.push_back((temporary.is_absolute() ? temporary : "/tmp") /
                     ("regress-" + std::to_string(geteuid())));
    std::string problems;
    for (const fs::path& cache : caches) {
        try {
            return unpacked_in(cache, trailer);
        } catch (const fs::filesystem_error& error) {
            problems += "\n  | " + cache.string() + ": " + error.code().message();
        }
    }
    throw std::runtime_error(
        "it cannot unpack itself; set XDG_CACHE_HOME to a folder where programs may be written and run" +
        problems);
}

// musl's stand-in for glibc's loader does not check versions.
bool has_musl() {
    std::error_code none;
    return std::ranges::any_of(fs::directory_iterator("/lib", none), [](const fs::path& file) {
        return file.filename().native().starts_with("ld-musl-");
    });
}

bool runs_here(std::string program) {
    std::string word = "--version";
    const std::array<char*, 3> words{program.data(), word.data(), nullptr};
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_WRONLY, 0);
    pid_t id = 0;
    int status = 1;
    if (posix_spawn(&id, program.c_str(), &quiet, nullptr, words.data(), environ) == 0)
        waitpid(id, &status, 0);
    posix_spawn_file_actions_destroy(&quiet);
    return status == 0;
}

}  // namespace
}  // namespace regress::portable

int main(int /*argc*/, char** argv) {
    using namespace regress::portable;
    try {
        const fs::path folder = unpacked();
        // A GPU's driver was built for this machine's C and C++ libraries, so ours are the second choice.
        const bool is_light = !has_musl() && runs_here(folder / "light" / program_name);
        const fs::path program = folder / (is_light ? "light" : "whole") / program_name;
        execv(program.c_str(), argv);
        throw std::system_error(errno, std::generic_category(), "cannot start " + program.string());
    } catch (const std::exception& error) {
        std::cerr << "regress: " << error.what() << '\n';
        return 2;
    }
}
