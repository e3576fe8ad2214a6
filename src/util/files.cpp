#include "util/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "util/clock.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"

namespace regress::inline util {
namespace {

constexpr std::string_view draft_prefix = ".regress-";

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const fs::path& path, const char* mode) {
    return {std::fopen(path.c_str(), mode), std::fclose};
}

[[noreturn]] void cannot_write(const fs::path& path, int error) {
    if (error == ENOSPC || error == EDQUOT)
        throw UsageError("{}: the disk is full; make room, then run the same command again", path.string());
    throw UsageError("{}: cannot write it ({}); choose or prepare a place that can be written to",
                     path.string(), std::strerror(error));
}

bool is_stream(const fs::path& path) {
    std::error_code ignored;
    // /dev/stdout may lead to an ordinary file, but one that somebody holds open.
    return fs::is_other(fs::status(path, ignored)) || path.parent_path() == "/dev" ||
           path.parent_path() == "/dev/fd";
}

// Returns errno, or 0.
int put(const fs::path& path, const char* mode, std::string_view content) {
    const File file = open_file(path, mode);
    const bool written = file &&
                         std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
                         std::fflush(file.get()) == 0 && (fsync(fileno(file.get())) == 0 || errno == EINVAL);
    return written ? 0 : errno;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t most_bytes) {
    const auto require_room = [&](std::uintmax_t bytes) {
        if (bytes > most_bytes)
            throw UsageError("{}: it is over the limit of {} MB; give a smaller file", path.string(),
                             most_bytes / 1'000'000);
    };
    // Standard input may be a socket, which cannot be opened by name.
    const File file =
        path == "/dev/stdin" ? File(fdopen(dup(STDIN_FILENO), "rb"), std::fclose) : open_file(path, "rbe");
    std::string content;
    std::error_code no_size;
    if (const std::uintmax_t size = file ? fs::file_size(path, no_size) : 0; !no_size) {
        require_room(size);
        content.reserve(size);
    }
    std::array<char, 65536> buffer{};
    while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
        const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get());
        require_room(content.size() + size);
        content.append(buffer.data(), size);
    }
    if (!file || std::ferror(file.get()) != 0) {
        throw UsageError("{}: cannot read it ({}); check that it is a file you may read", path.string(),
                         std::strerror(errno));
    }
    return content;
}

std::string read_input(const std::string& name, std::size_t most_bytes) {
    return read_file(name == "-" ? "/dev/stdin" : name, most_bytes);
}

std::string name_of_input(const std::string& name) {
    return name == "-" ? "standard input" : name;
}

std::string decode_text(std::string bytes, const std::string& file) {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return bytes;
    const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
    std::string text(bytes.size() / 2 * 3, '\0');
    char* from = bytes.data();
    char* to = text.data();
    std::size_t left = bytes.size();
    std::size_t room = text.size();
    iconv(converter.get(), &from, &left, &to, &room);
    text.resize(text.size() - room);
    if (left > 0)
        throw FileError("{}:{}: not valid UTF-16; check that the file is whole, or make it again", file,
                        1 + std::ranges::count(text, '\n'));
    return text;
}

void write_cached_file(const fs::path& path, std::string_view content) {
    try {
        write_file(path, content);
    } catch (const UsageError&) {
        if (is_disk_full(path.parent_path())) throw DiskFull(path.parent_path());
        throw;
    }
}

void remove_drafts(const fs::path& folder) {
    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
        if (file.filename().native().starts_with(draft_prefix) && file.extension() == ".tmp")
            fs::remove(file, ignored);
    }
}

void require_writable(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored) || !path.has_filename()) cannot_write(path, EISDIR);
    if (fs::exists(path, ignored) && access(path.c_str(), W_OK) != 0) cannot_write(path, errno);
    if (is_stream(path)) return;
    fs::path folder = fs::absolute(path).parent_path();
    while (!fs::exists(folder, ignored)) folder = folder.parent_path();
    if (!fs::is_directory(folder, ignored)) cannot_write(path, ENOTDIR);
    if (access(folder.c_str(), W_OK | X_OK) != 0) cannot_write(path, errno);
}

void write_file(const fs::path& path, std::string_view content) {
    if (is_stream(path)) {
        if (const int error = put(path, "abe", content)) cannot_write(path, error);
        return;
    }
    std::error_code failed;
    const fs::path target = fs::weakly_canonical(fs::absolute(path), failed);
    if (!failed) fs::create_directories(target.parent_path(), failed);
    if (failed) cannot_write(path, failed.value());

    const fs::path draft = target.parent_path() / fmt::format("{}{}.tmp", draft_prefix, getpid());
    fs::remove(draft, failed);
    int error = put(draft, "wbxe", content);
    if (const fs::file_status old = fs::status(target, failed); !failed)
        fs::permissions(draft, old.permissions(), failed);
    if (error == 0 && std::rename(draft.c_str(), target.c_str()) != 0) error = errno;
    if (error == 0) return;
    fs::remove(draft, failed);
    cannot_write(path, error);
}

std::int64_t change_time(const fs::path& file) {
    struct stat status{};
    return stat(file.c_str(), &status) == 0 ? status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec
                                            : 0;
}

std::int64_t write_time(const fs::path& file) {
    struct stat status{};
    stat(file.c_str(), &status);
    return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

std::int64_t touch(const fs::path& path) {
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
    return change_time(path);
}

std::int64_t touch_at_next_tick(const fs::path& path) {
    constexpr double longest_tick = 3;
    const std::int64_t first = touch(path);
    for (const double deadline = steady_seconds() + longest_tick;
         touch(path) == first && steady_seconds() < deadline;)
        usleep(500);
    return change_time(path);
}

}  // namespace regress::inline util
