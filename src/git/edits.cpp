#include "git/edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "git/digest.hpp"
#include "git/libgit2.hpp"
#include "git/reader.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::git {
namespace {

unsigned number_of(FileMode mode) {
    return static_cast<unsigned>(mode);
}

// Takes the lines that both texts start and end with off them, but for some context. Gives how many went at
// the start.
std::size_t drop_shared_lines(std::string_view& before, std::string_view& after) {
    constexpr int context = 100;  // a change among equal lines may slide
    std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
    const std::size_t shorter = std::min(before.size(), after.size());
    std::size_t tail = 0;
    while (head + tail < shorter && before[before.size() - 1 - tail] == after[after.size() - 1 - tail])
        ++tail;
    std::size_t end = before.size() - tail;
    for (int line = 0; line < context; ++line) {
        if (head > 0) head = before.substr(0, head - 1).rfind('\n') + 1;
        if (end < before.size()) end = std::min(before.find('\n', end), before.size() - 1) + 1;
    }
    const std::size_t lines = std::ranges::count(before.substr(0, head), '\n');
    after = after.substr(head, after.size() - (before.size() - end) - head);
    before = before.substr(head, end - head);
    return lines;
}

// The patch for a file or its middle, with the line numbers and ids of the whole.
std::string for_whole_file(const std::string& patch, std::size_t lines_above, const std::string& ids) {
    static const Regex numbered(R"(^(?:index \w+\.\.\w+|@@ -(\d+)(,\d+|) \+(\d+)))");
    const auto moved = [&](std::string_view line) { return std::stoul(std::string(line)) + lines_above; };
    std::string whole;
    std::size_t done = 0;
    for (const Regex::Groups& found : numbered.find_all(patch)) {
        whole.append(patch, done, start_of(found[0], patch) - done);
        whole += found[1].empty() ? "index " + ids
                                  : fmt::format("@@ -{}{} +{}", moved(found[1]), found[2], moved(found[3]));
        done = end_of(found[0], patch);
    }
    return whole.append(patch, done);
}

// `git apply` takes a binary patch only with the ids that its repository has for both versions.
std::string ids_for_patch(const FileVersion& before, const FileVersion& after) {
    const auto* repository = std::get_if<Repository>(&before.source);
    if (repository == nullptr) repository = std::get_if<Repository>(&after.source);
    const std::size_t digits =
        repository != nullptr ? repository->reader().location().id_digits : sha1_digits;
    const auto id_of = [&](const FileVersion& version) {
        if (version.mode == FileMode::absent) return std::string(digits, '0');
        return repository == nullptr || version.id.size() == digits ? version.id
                                                                    : ids_in(*repository, {version}).at(0);
    };
    return id_of(before) + ".." + id_of(after);
}

// libgit2 takes both buffers for plain files, so the lines about modes are ours.
std::string patch_for(const std::string& path, const FileVersion& before, const FileVersion& after) {
    const std::array contents{before.content(), after.content()};
    std::string_view older = *contents[0];
    std::string_view newer = *contents[1];
    // A diff takes several times the memory of its texts.
    const auto is_large_text = [](std::string_view text) {
        return text.size() > most_bytes_to_diff && text.find('\0') == std::string_view::npos;
    };
    const bool is_cut = is_large_text(older) && is_large_text(newer);
    const std::size_t lines_above = is_cut ? drop_shared_lines(older, newer) : 0;
    const auto bytes_of = [](const FileVersion& version, std::string_view content) {
        return version.mode == FileMode::absent ? nullptr : content.data();
    };
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_SHOW_BINARY;
    options.id_abbrev = GIT_OID_HEXSZ;
    git_buf printed = GIT_BUF_INIT;
    if (const auto patch =
            libgit2::owned(git_patch_free, git_patch_from_buffers, bytes_of(before, older), older.size(),
                           path.c_str(), bytes_of(after, newer), newer.size(), path.c_str(), &options))
        git_patch_to_buf(&printed, patch.get());
    std::string text = printed.size > 0 ? std::string(printed.ptr, printed.size)
                                        : fmt::format("diff --git a/{0} b/{0}\n", path);
    git_buf_dispose(&printed);
    text = for_whole_file(text, lines_above, ids_for_patch(before, after));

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
            fs::create_symlink(*version.content(), file);
            continue;
        }
        if (const auto* original = version.working_file(); original != nullptr && !original->content) {
            fs::copy_file(original->path, file);
            if (version_at(file) != version)
                throw TransientFailure(path + " has changed since the job began");
            continue;
        }
        write_file(file, *version.content());
        if (version.mode == FileMode::executable)
            fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
    }
}

std::string digest_of(const Edits& edits) {
    Digest digest;
    for (const auto& [path, version] : edits)
        digest.add(path)
            .add(std::to_string(number_of(version.mode)))
            .add(version.id)
            .add(version.working_file() != nullptr ? "unfiltered" : "");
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
    const std::array contents{base.content(), ours.content(), theirs.content()};
    const auto input_for = [](const FileVersion& version, const FileVersion::Text& content) {
        return git_merge_file_input{GIT_MERGE_FILE_INPUT_VERSION, content->data(), content->size(), nullptr,
                                    number_of(version.mode)};
    };
    const std::array inputs{input_for(base, contents[0]), input_for(ours, contents[1]),
                            input_for(theirs, contents[2])};
    libgit2::start();
    git_merge_file_result result{};
    std::optional<FileVersion> version;
    if (git_merge_file(&result, inputs.data(), &inputs[1], &inputs[2], nullptr) == 0 &&
        result.automergeable != 0)
        version =
            FileVersion::of_text(static_cast<FileMode>(result.mode), std::string(result.ptr, result.len));
    git_merge_file_result_free(&result);
    return version;
}

FileVersion version_in(const std::vector<Part>& parts, const std::string& path) {
    const auto [holder, name] = find_in(parts, path);
    if (!holder->repository) return {};
    const Repository& repository = *holder->repository;
    const std::vector<std::string> entry =
        split(run_git(repository.place(), {"--literal-pathspecs", "ls-tree", holder->commit, "--", name},
                      "list " + path),
              ' ');
    if (entry.size() < 3 || entry[1] != "blob") return {};
    return {static_cast<FileMode>(std::stoul(entry[0], nullptr, 8)), entry[2].substr(0, entry[2].find('\t')),
            repository};
}

}  // namespace regress::git
