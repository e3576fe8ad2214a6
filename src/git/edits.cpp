#include "git/edits.hpp"

#include <fmt/core.h>

#include <array>

#include "git/digest.hpp"
#include "git/libgit2.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::git {
namespace {

unsigned number_of(FileMode mode) {
    return static_cast<unsigned>(mode);
}

// libgit2 takes both buffers for plain files, so the lines about modes are ours.
std::string patch_for(const std::string& path, const FileVersion& before, const FileVersion& after) {
    const auto bytes_of = [](const FileVersion& version) {
        return version.mode == FileMode::absent ? nullptr : version.content.data();
    };
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_SHOW_BINARY;
    options.id_abbrev = GIT_OID_HEXSZ;
    git_buf printed = GIT_BUF_INIT;
    if (const auto patch =
            libgit2::owned(git_patch_free, git_patch_from_buffers, bytes_of(before), before.content.size(),
                           path.c_str(), bytes_of(after), after.content.size(), path.c_str(), &options))
        git_patch_to_buf(&printed, patch.get());
    std::string text = printed.size > 0 ? std::string(printed.ptr, printed.size)
                                        : fmt::format("diff --git a/{0} b/{0}\n", path);
    git_buf_dispose(&printed);

    static const Regex mode_line(R"((?:new file|deleted file) mode \d+\n|( 100644)$)");
    const std::size_t end_of_title = text.find('\n') + 1;
    std::string modes;
    if (before.mode == FileMode::absent) {
        modes = fmt::format("new file mode {:o}\n", number_of(after.mode));
    } else if (after.mode == FileMode::absent) {
        modes = fmt::format("deleted file mode {:o}\n", number_of(before.mode));
    } else if (before.mode != after.mode) {
        modes = fmt::format("old mode {:o}\nnew mode {:o}\n", number_of(before.mode), number_of(after.mode));
    }
    if (const Regex::Groups found = mode_line.find(text, end_of_title); !found.empty())
        text.erase(start_of(found[0], text), found[0].size());
    return text.insert(end_of_title, modes);
}

}  // namespace

void apply_edits(const Edits& edits, const fs::path& top) {
    // The commit, or some hunks without the others, could have a link that leads out of the checkout.
    const auto file_in_checkout = [&](const std::string& path) {
        fs::path file = top / path;
        if (!lies_in(fs::weakly_canonical(file.parent_path()), fs::canonical(top)))
            throw TransientFailure(fmt::format("{} would lie behind a link", path));
        return file;
    };
    for (const auto& [path, version] : edits) remove_tree(file_in_checkout(path));
    for (const auto& [path, version] : edits) {
        if (version.mode == FileMode::absent) continue;
        const fs::path file = file_in_checkout(path);
        if (std::error_code error; !fs::create_directories(file.parent_path(), error) && error)
            throw TransientFailure(fmt::format("{} has no folder: {}", path, error.message()));
        if (version.mode == FileMode::link) {
            fs::create_symlink(version.content, file);
            continue;
        }
        write_file(file, version.content);
        if (version.mode == FileMode::executable)
            fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
    }
}

std::string digest_of(const Edits& edits) {
    Digest digest;
    for (const auto& [path, version] : edits)
        digest.add(path).add(std::to_string(number_of(version.mode))).add(version.content);
    return digest.text();
}

std::string patch_between(const Edits& before, const Edits& after) {
    libgit2::start();
    std::string text;
    for (const auto& [path, version] : after) {
        if (version != before.at(path)) text += patch_for(path, before.at(path), version);
    }
    return text;
}

std::optional<FileVersion> merged(const FileVersion& base, const FileVersion& ours,
                                  const FileVersion& theirs) {
    if (ours == base || ours == theirs) return theirs;
    if (theirs == base) return ours;
    if (base.mode == FileMode::absent || ours.mode == FileMode::absent || theirs.mode == FileMode::absent)
        return std::nullopt;
    const auto input_for = [](const FileVersion& version) {
        return git_merge_file_input{GIT_MERGE_FILE_INPUT_VERSION, version.content.data(),
                                    version.content.size(), nullptr, number_of(version.mode)};
    };
    const std::array inputs{input_for(base), input_for(ours), input_for(theirs)};
    libgit2::start();
    git_merge_file_result result{};
    std::optional<FileVersion> version;
    if (git_merge_file(&result, inputs.data(), &inputs[1], &inputs[2], nullptr) == 0 &&
        result.automergeable != 0)
        version = {static_cast<FileMode>(result.mode), std::string(result.ptr, result.len)};
    git_merge_file_result_free(&result);
    return version;
}

FileVersion version_in(const std::vector<Part>& parts, const std::string& path) {
    // A submodule comes after the part that holds it.
    const Part* holder = &parts.front();
    for (const Part& part : parts) holder = lies_in(path, part.path) ? &part : holder;
    if (!holder->repository) return {};
    const GitPlace place = holder->repository->place();
    const std::string name = path.substr(holder->path.empty() ? 0 : holder->path.size() + 1);
    const std::vector<std::string> entry = split(
        run_git(place, {"--literal-pathspecs", "ls-tree", holder->commit, "--", name}, "list " + path), ' ');
    if (entry.size() < 3 || entry[1] != "blob") return {};
    return {static_cast<FileMode>(std::stoul(entry[0], nullptr, 8)),
            run_git(place, {"cat-file", "blob", entry[2].substr(0, GIT_OID_HEXSZ)}, "read " + path)};
}

FileVersion version_at(const fs::path& file) {
    const fs::file_status status = fs::symlink_status(file);
    if (fs::is_symlink(status)) return {FileMode::link, fs::read_symlink(file)};
    if (!fs::is_regular_file(status)) return {};
    const bool may_run = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    return {may_run ? FileMode::executable : FileMode::plain, read_file(file)};
}

}  // namespace regress::git
