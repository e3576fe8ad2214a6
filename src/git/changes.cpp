#include "git/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "git/libgit2.hpp"
#include "shell/secrets.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::git {
namespace {

// Each with its line end.
std::vector<std::string_view> whole_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

// Its first lines say so, as those of re2c, bison, protoc, Cython and Go's tools do.
bool is_generated(const FileVersion& version) {
    constexpr std::size_t head = 400;
    static const Regex mark(
        R"((?i)^\W*(?:@generated|(?:code |this file (?:is|was) )?(?:auto(?:matically)?[- ]?)?generated (?:by|from|with)\b|A Bison parser))");
    return mark.is_in(std::string_view(version.content).substr(0, head));
}

bool is_text(const FileVersion& version) {
    return version.content.find('\0') == std::string::npos;
}

// Without a newer commit, it lists the working tree's changes, but not their content. Submodules are left
// out.
std::vector<ChangedFile> list_changes(const Repository& repository, const std::string& older,
                                      const std::string& newer) {
    std::vector<std::string> words{
        newer.empty() ? "diff-index" : "diff-tree", "-r", "-z", "-M", "--ignore-submodules=all", older};
    if (!newer.empty()) words.push_back(newer);
    const std::vector<std::string> fields =
        git_list(repository.place(), words, '\0', "list what has changed");
    const auto version = [&](const std::string& commit, const std::string& mode, const std::string& path) {
        FileVersion found{static_cast<FileMode>(std::stoul(mode, nullptr, 8))};
        if (found.mode == FileMode::absent || commit.empty()) return found;
        std::optional<std::string> content = repository.file_at(commit, path);
        if (!content)
            throw TransientFailure(fmt::format("{} could not be read at {}", path, short_id(commit)));
        found.content = std::move(*content);
        return found;
    };
    std::vector<ChangedFile> entries;
    for (auto field = fields.begin(); field != fields.end(); ++field) {
        const std::vector<std::string> facts = split(field->substr(1), ' ');  // modes, ids and status
        const std::string& old_path = *++field;
        const std::string& path = facts.back().starts_with('R') ? *++field : old_path;
        entries.push_back(
            {old_path, path, version(older, facts[0], old_path), version(newer, facts[1], path)});
    }
    return entries;
}

// The lines of a function: up to the next one that is indented no deeper than its first, and does not go on
// with its head. This holds for code as it is usually laid out, in any language.
std::size_t end_of_function(const std::vector<std::string_view>& lines, std::size_t first) {
    const auto depth_of = [&](std::size_t line) { return lines[line].find_first_not_of(" \t"); };
    while (first + 1 < lines.size() && trim(lines[first]).starts_with('@')) ++first;  // decorators
    std::size_t end = first + 1;
    for (std::size_t line = end; line < lines.size(); ++line) {
        const std::string_view text = trim(lines[line]);
        const bool is_deeper = depth_of(line) > depth_of(first);
        if (text.empty() || (!is_deeper && text.starts_with('#'))) continue;
        if (!is_deeper && text.starts_with('}')) return line + 1;
        const bool is_label = text.ends_with(':') && is_identifier(text.substr(0, text.size() - 1));
        if (!is_deeper && !is_label && text != "where" && !text.starts_with('{') && !text.starts_with(')'))
            break;
        end = line + 1;
    }
    return end;
}

}  // namespace

void Changes::add(ChangedFile file) {
    const std::size_t place = files_.size();
    const FileVersion& before = files_.emplace_back(std::move(file)).before;
    const FileVersion& after = files_.back().after;
    const auto has_lines = [](const FileVersion& version) {
        return (version.mode == FileMode::plain || version.mode == FileMode::executable) && is_text(version);
    };
    const bool is_renamed = files_.back().old_path != files_.back().path;
    if (before == after && !is_renamed) {
        files_.pop_back();  // only its date had changed
        return;
    }
    if (!has_lines(before) || !has_lines(after) || (is_generated(before) && is_generated(after))) {
        const auto all_of = [](const FileVersion& version) {
            return Lines{0, is_text(version) ? whole_lines(version.content).size() : 0};
        };
        hunks_.push_back({place, Kind::whole_file, all_of(before), all_of(after)});
        return;
    }
    if (is_renamed || before.mode != after.mode) hunks_.push_back({place, Kind::name_and_mode});

    const std::size_t first_hunk = hunks_.size();
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.context_lines = 0;
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    const auto on_hunk = [](const git_diff_delta* /*delta*/, const git_diff_hunk* hunk, void* self) {
        // An empty range is given by the line before it.
        const auto lines = [](std::size_t start, std::size_t count) {
            return Lines{count > 0 ? start - 1 : start, count};
        };
        auto& changes = *static_cast<Changes*>(self);
        changes.hunks_.push_back({changes.files_.size() - 1, Kind::lines,
                                  lines(hunk->old_start, hunk->old_lines),
                                  lines(hunk->new_start, hunk->new_lines)});
        return 0;
    };
    git_diff_buffers(before.content.data(), before.content.size(), nullptr, after.content.data(),
                     after.content.size(), nullptr, &options, nullptr, nullptr, on_hunk, nullptr, this);
    find_bytes(first_hunk);
}

// In one pass over each version of the last file.
void Changes::find_bytes(std::size_t first_hunk) {
    for (const auto& [version, range] :
         {std::pair(&files_.back().before, &Piece::removed), {&files_.back().after, &Piece::added}}) {
        const std::string& text = version->content;
        std::size_t line = 0;
        std::size_t byte = 0;
        const auto start_of_line = [&](std::size_t wanted) {
            for (; line < wanted; ++line) byte = std::min(text.find('\n', byte), text.size() - 1) + 1;
            return byte;
        };
        for (Piece& piece : std::span(hunks_).subspan(first_hunk)) {
            Lines& lines = piece.*range;
            lines.first_byte = start_of_line(lines.start);
            lines.end_byte = start_of_line(lines.start + lines.count);
        }
    }
}

std::size_t last_line_of_function(std::string_view text, std::size_t line) {
    const std::vector<std::string_view> lines = whole_lines(text);
    return line <= lines.size() ? end_of_function(lines, line - 1) : 0;
}

Changes Changes::between(const std::vector<Part>& before, const std::vector<Part>& after) {
    Changes changes;
    for (const Part& part : after) {
        const auto old = std::ranges::find(before, part.path, &Part::path);
        if (old == before.end() || !part.repository || old->commit == part.commit) continue;
        for (ChangedFile& entry : list_changes(*part.repository, old->commit, part.commit))
            changes.add({fs::path(part.path) / entry.old_path, fs::path(part.path) / entry.path,
                         std::move(entry.before), std::move(entry.after)});
    }
    return changes;
}

Changes Changes::in_working_tree(const Repository& repository, const std::string& since) {
    Changes changes;
    std::map<std::string, ChangedFile> entries;
    for (const std::string& path :
         git_list(repository.place(), {"ls-files", "-z", "--others", "--exclude-standard"}, '\0',
                  "list the new files")) {
        if (!lies_in(path, own_folder)) entries[*changes.untracked_.insert(path).first] = {path, path};
    }
    for (ChangedFile& entry : list_changes(repository, since, ""))
        entries[std::string(entry.path)] = std::move(entry);
    for (auto& [path, entry] : entries)
        changes.add({entry.old_path, path, std::move(entry.before), version_at(repository.root() / path)});
    return changes;
}

const std::string& Changes::file_of(std::size_t hunk) const {
    return files_[hunks_.at(hunk).file].path;
}

Hunk Changes::describe(std::size_t hunk) const {
    constexpr std::size_t most_lines = 200;
    const Piece& piece = hunks_.at(hunk);
    const ChangedFile& file = files_[piece.file];
    Hunk described{file.path, piece.added.start + 1};
    std::string& text = described.patch;
    if (piece.kind != Kind::lines && file.old_path != file.path)
        text = fmt::format("rename from {}\nrename to {}\n", file.old_path, file.path);
    if (piece.kind != Kind::lines && file.before.mode != file.after.mode)
        text += fmt::format("old mode {:o}\nnew mode {:o}\n", static_cast<unsigned>(file.before.mode),
                            static_cast<unsigned>(file.after.mode));
    if (piece.removed.count + piece.added.count == 0 || !is_tracked(file.path)) return described;
    const auto range = [](Lines lines) {
        return fmt::format("{},{}", lines.start + (lines.count > 0 ? 1 : 0), lines.count);
    };
    text += fmt::format("@@ -{} +{} @@\n", range(piece.removed), range(piece.added));
    const auto show = [&](char sign, const FileVersion& version, Lines lines) {
        const std::vector<std::string_view> all = whole_lines(version.content);
        for (const std::string_view line :
             std::span(all).subspan(lines.start, std::min(lines.count, most_lines)))
            text += fmt::format("{}{}\n", sign, line.substr(0, line.find_last_not_of("\r\n") + 1));
        if (lines.count > most_lines)
            text += fmt::format("{}… and {} more\n", sign, lines.count - most_lines);
    };
    show('-', file.before, piece.removed);
    show('+', file.after, piece.added);
    shell::note_secrets_in_source(text);
    return described;
}

Changes::Selection Changes::within_function(const std::string& file, std::size_t line) const {
    Selection selection;
    const auto found = std::ranges::find(files_, file, &ChangedFile::path);
    if (found == files_.end() || line == 0) return selection;
    const std::size_t end = end_of_function(whole_lines(found->after.content), line - 1);
    for (std::size_t hunk = 0; hunk < hunks_.size(); ++hunk) {
        const Piece& piece = hunks_[hunk];
        if (&files_[piece.file] == &*found && piece.kind != Kind::name_and_mode && piece.added.start < end &&
            piece.added.start + piece.added.count >= line)
            selection.insert(hunk);
    }
    return selection;
}

Edits Changes::with(const Selection& selection) const {
    std::vector<FileVersion> versions =
        transformed(files_, [](const ChangedFile& file) { return FileVersion{file.before.mode}; });
    std::vector<std::string> paths = transformed(files_, &ChangedFile::old_path);
    std::vector<std::size_t> bytes_done(files_.size());  // of the older version
    for (const std::size_t hunk : selection) {
        const Piece& piece = hunks_.at(hunk);
        const ChangedFile& file = files_[piece.file];
        FileVersion& version = versions[piece.file];
        std::size_t& done = bytes_done[piece.file];
        if (piece.kind == Kind::lines) {
            version.content.append(file.before.content, done, piece.removed.first_byte - done)
                .append(file.after.content, piece.added.first_byte,
                        piece.added.end_byte - piece.added.first_byte);
            done = piece.removed.end_byte;
            continue;
        }
        paths[piece.file] = file.path;
        version.mode = file.after.mode;
        if (piece.kind != Kind::whole_file) continue;
        version = file.after;
        done = file.before.content.size();
    }
    for (std::size_t file = 0; file < files_.size(); ++file)
        versions[file].content.append(files_[file].before.content, bytes_done[file]);
    Edits edits;
    for (const ChangedFile& file : files_) edits[file.old_path] = edits[file.path] = {};
    for (std::size_t file = 0; file < files_.size(); ++file) {
        if (versions[file].mode != FileMode::absent) edits[paths[file]] = std::move(versions[file]);
    }
    return edits;
}

std::vector<FileStat> Changes::diffstat() const {
    std::vector<FileStat> stats =
        transformed(files_, [](const ChangedFile& file) { return FileStat{file.path}; });
    for (const Piece& piece : hunks_) {
        stats[piece.file].added += piece.added.count;
        stats[piece.file].removed += piece.removed.count;
    }
    return stats;
}

}  // namespace regress::git
