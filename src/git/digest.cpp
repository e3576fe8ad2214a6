#include "git/digest.hpp"

#include <fmt/core.h>

#include <set>

#include "git/libgit2.hpp"
#include "process/signals.hpp"
#include "util/errors.hpp"

namespace regress::git {

Digest& Digest::add(std::string_view text) {
    parts_ += fmt::format("{}:{}", text.size(), text);
    return *this;
}

Digest& Digest::add(const std::vector<std::string>& texts) {
    add(std::to_string(texts.size()));
    for (const std::string& text : texts) add(text);
    return *this;
}

Digest& Digest::add_content(const fs::path& path) {
    process::throw_if_interrupted();
    const fs::file_status status = fs::symlink_status(path);
    if (fs::is_symlink(status)) return add("link").add(fs::read_symlink(path).native());
    if (fs::is_directory(status)) {
        add("folder");
        for (const fs::path& inside : std::set<fs::path>(fs::directory_iterator(path), {}))
            add(inside.filename().native()).add_content(inside);
        return add("end");
    }
    if (!fs::is_regular_file(status)) return add("nothing");
    libgit2::start();
    git_oid id{};
    if (git_odb_hashfile(&id, path.c_str(), GIT_OBJECT_BLOB) != 0)
        throw UsageError("{}: cannot read it ({}); check that you may", path.string(), libgit2::last_error());
    const bool runs = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    return add(runs ? "program" : "file").add(git_oid_tostr_s(&id));
}

std::string Digest::text() const {
    constexpr std::size_t digits = 20;
    libgit2::start();
    git_oid id{};
    git_odb_hash(&id, parts_.data(), parts_.size(), GIT_OBJECT_BLOB);
    return {git_oid_tostr_s(&id), digits};
}

}  // namespace regress::git
