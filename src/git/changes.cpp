#include "git/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "git/libgit2.hpp"
#include "git/stored_form.hpp"
#include "process/signals.hpp"
#include "shell/secrets.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::git {
namespace {

// Each with its line end.
std::vector<std::string_view> whole_lines(std::string_view text, std::size_t most = std::string::npos) {
    std::vector<std::string_view> lines;
    while (!text.empty() && lines.size() < most) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

// Its first lines say so, as those of re2c, bison, protoc, Cython and Go's tools do.
bool is_generated(std::string_view text) {
    constexpr std::size_t head = 400;
    static const Regex mark(
        R"((?i)^\W*(?:@generated|(?:code |this file (?:is|was) )?(?:auto(?:matically)?[- ]?)?generated (?:by|from|with)\b|A Bison parser))");
    return mark.is_in(text.substr(0, head));
}

// Null for a file that is binary or very large.
FileVersion::Text text_of(const FileVersion& version) {
    if (version.size() > most_bytes_to_diff) return nullptr;
    FileVersion::Text content = version.content();
    return content->find('\0') == std::string::npos ? content : nullptr;
}

std::size_t count_lines(const FileVersion::Text& text) {
    if (!text || text->empty()) return 0;
    return std::ranges::count(*text, '\n') + (text->ends_with('\n') ? 0 : 1);
}

// Without a newer commit, it lists the working tree's changes, but not their newer versions. Submodules are
// left out.
std::vector<ChangedFile> list_changes(const Repository& repository, const std::string& older,
                                      const std::string& newer) {
    std::vector<std::string> words{
        newer.empty() ? "diff-index" : "diff-tree", "-r", "-z", "-M", "--ignore-submodules=all", older};
    if (!newer.empty()) words.push_back(newer);
    const std::vector<std::string> fields =
        git_list(repository.place(), words, '\0', "list what has changed");
    const auto version = [&](const std::string& octal, const std::string& id) {
        const auto mode = static_cast<FileMode>(std::stoul(octal, nullptr, 8));
        return mode == FileMode::absent ? FileVersion() : FileVersion{mode, id, repository};
    };
    std::vector<ChangedFile> entries;
    for (auto field = fields.begin(); field != fields.end(); ++field) {
        const std::vector<std::string> facts = split(field->substr(1), ' ');  // modes, ids and status
        const std::string& old_path = *++field;
        const std::string& path = facts.back().starts_with('R') ? *++field : old_path;
        entries.push_back({old_path, path, version(facts[0], facts[2]),
                           newer.empty() ? FileVersion() : version(facts[1], facts[3])});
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

std::vector<ChangedFile> changes_up_to(const Part& part, const std::string& from) {
    if (!part.repository) return {};
    return list_changes(*part.repository, from, part.commit);
}

}  // namespace

void Changes::add(ChangedFile file) {
    process::throw_if_interrupted();
    const bool is_renamed = file.old_path != file.path;
    if (file.before == file.after && !is_renamed) return;  // only its date had changed
    const std::size_t place = files_.size();
    const auto is_file = [](const FileVersion& version) {
        return version.mode == FileMode::plain || version.mode == FileMode::executable;
    };
    const FileVersion::Text before = text_of(file.before);
    const FileVersion::Text after = text_of(file.after);
    ChangedFile& added = files_.emplace_back(std::move(file));
    if (!is_file(added.before) || !is_file(added.after) || !before || !after ||
        (is_generated(*before) && is_generated(*after))) {
        const bool is_counted = before && after;
        hunks_.push_back({place,
                          Kind::whole_file,
                          {0, is_counted ? count_lines(before) : 0},
                          {0, is_counted ? count_lines(after) : 0}});
        return;
    }
    added.old_text = before;
    added.new_text = after;
    if (is_renamed || added.before.mode != added.after.mode) hunks_.push_back({place, Kind::name_and_mode});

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
    git_diff_buffers(before->data(), before->size(), nullptr, after->data(), after->size(), nullptr, &options,
                     nullptr, nullptr, on_hunk, nullptr, this);
    find_bytes(first_hunk);
}

// In one pass over each version of the last file.
void Changes::find_bytes(std::size_t first_hunk) {
    for (const auto& [version, range] :
         {std::pair(files_.back().old_text, &Piece::removed), {files_.back().new_text, &Piece::added}}) {
        const std::string& text = *version;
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
    Changes changes(after.empty() ? std::nullopt : after.front().repository);
    for (const Part& part : after) {
        const auto old = std::ranges::find(before, part.path, &Part::path);
        if (old == before.end() || old->commit == part.commit) continue;
        for (ChangedFile& entry : changes_up_to(part, old->commit))
            changes.add({fs::path(part.path) / entry.old_path, fs::path(part.path) / entry.path,
                         std::move(entry.before), std::move(entry.after)});
    }
    return changes;
}

Changes Changes::in_working_tree(const Repository& repository, const std::string& since) {
    Changes changes(repository);
    std::map<std::string, ChangedFile> entries;
    for (const std::string& path :
         git_list(repository.place(), {"ls-files", "-z", "--others", "--exclude-standard"}, '\0',
                  "list the new files")) {
        if (!lies_in(path, own_folder)) entries[*changes.untracked_.insert(path).first] = {path, path};
    }
    for (ChangedFile& entry : list_changes(repository, since, ""))
        entries[std::string(entry.path)] = std::move(entry);
    Edits tracked;
    for (auto& [path, entry] : entries) {
        const fs::path file = repository.root() / path;
        // To git, a file is gone once a link stands for its folder.
        if (fs::weakly_canonical(file.parent_path()) ==
            (fs::canonical(repository.root()) / path).parent_path())
            entry.after = version_at(file);
        // Git must see new attributes to check the other files out by them.
        if (entry.after.working_file() != nullptr &&
            (changes.is_tracked(path) || file.filename() == ".gitattributes"))
            tracked[path] = entry.after;
    }
    for (const auto& [path, version] : in_stored_form(std::move(tracked), repository, since))
        entries.at(path).after = version;
    for (auto& [path, entry] : entries) changes.add(std::move(entry));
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
    const auto show = [&](char sign, const FileVersion::Text& content, Lines lines) {
        for (const std::string_view line : whole_lines(std::string_view(*content).substr(lines.first_byte),
                                                       std::min(lines.count, most_lines)))
            text += fmt::format("{}{}\n", sign, line.substr(0, line.find_last_not_of("\r\n") + 1));
        if (lines.count > most_lines)
            text += fmt::format("{}… and {} more\n", sign, lines.count - most_lines);
    };
    show('-', file.old_text ? file.old_text : file.before.content(), piece.removed);
    show('+', file.new_text ? file.new_text : file.after.content(), piece.added);
    shell::note_secrets_in_source(text);
    return described;
}

Changes::Selection Changes::within_function(const std::string& file, std::size_t line) const {
    Selection selection;
    const auto found = std::ranges::find(files_, file, &ChangedFile::path);
    if (found == files_.end() || line == 0) return selection;
    const FileVersion::Text text = found->new_text ? found->new_text : text_of(found->after);
    if (!text) return selection;
    const std::size_t end = end_of_function(whole_lines(*text), line - 1);
    for (std::size_t hunk = 0; hunk < hunks_.size(); ++hunk) {
        const Piece& piece = hunks_[hunk];
        if (&files_[piece.file] == &*found && piece.kind != Kind::name_and_mode && piece.added.start < end &&
            piece.added.start + piece.added.count >= line)
            selection.insert(hunk);
    }
    return selection;
}

// The older version of a file with some of its hunks.
FileVersion Changes::mix_of(const std::vector<const Piece*>& pieces) const {
    const ChangedFile& file = files_[pieces.front()->file];
    FileMode mode = file.before.mode;
    std::string content;
    std::size_t done = 0;  // bytes of the older version
    for (const Piece* piece : pieces) {
        if (piece->kind != Kind::lines) {
            mode = file.after.mode;
            continue;
        }
        content.append(*file.old_text, done, piece->removed.first_byte - done)
            .append(*file.new_text, piece->added.first_byte, piece->added.end_byte - piece->added.first_byte);
        done = piece->removed.end_byte;
    }
    return FileVersion::of_text(mode, std::move(content.append(*file.old_text, done)));
}

Edits Changes::with(const Selection& selection) const {
    std::vector<std::vector<const Piece*>> chosen(files_.size());
    for (const std::size_t hunk : selection) chosen[hunks_.at(hunk).file].push_back(&hunks_[hunk]);
    Edits edits;
    FileVersion absent;
    if (repository_) absent.source = *repository_;  // a patch that adds or deletes the file takes its hash
    for (const ChangedFile& file : files_) edits[file.old_path] = edits[file.path] = absent;
    for (std::size_t place = 0; place < files_.size(); ++place) {
        const ChangedFile& file = files_[place];
        const std::vector<const Piece*>& pieces = chosen[place];
        const bool has_all =
            pieces.size() == std::ranges::equal_range(hunks_, place, {}, &Piece::file).size();
        FileVersion version = has_all ? file.after : file.before;
        if (!has_all && !pieces.empty()) version = mix_of(pieces);
        const bool has_new_name = !pieces.empty() && pieces.front()->kind != Kind::lines;
        if (version.mode != FileMode::absent)
            edits[has_new_name ? file.path : file.old_path] = std::move(version);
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
