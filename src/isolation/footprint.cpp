#include "isolation/footprint.hpp"

#include <unistd.h>

#include "git/digest.hpp"
#include "isolation/file_kinds.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"

namespace regress::isolation {
namespace {

constexpr const char* file_name = "footprint";
constexpr const char* version = "1";

}  // namespace

// Its fields end in NUL: the head, and then a kind, a path and a digest for each file.
std::optional<Footprint> Footprint::read(const fs::path& home) {
    constexpr std::size_t head = 5;
    if (!fs::exists(home / file_name)) return std::nullopt;
    const std::vector<std::string> fields = split(read_file(home / file_name), '\0');
    if (fields.size() <= head || fields[0] != version || fields.back() != "end") return std::nullopt;
    Footprint found{
        fields[1], {std::stoll(fields[2]), std::stoll(fields[3])}, false, fields[4] == "complete"};
    for (std::size_t at = head; at + 3 < fields.size(); at += 3) {
        if (fields[at] == "ran") found.programs.emplace(fields[at + 1]);
        if (fields[at] == "made") found.made[fields[at + 1]] = fields[at + 2];
        if (fields[at] == "opened") found.opened[fields[at + 1]] = fields[at + 2];
    }
    return found;
}

void Footprint::write(const fs::path& home) const {
    std::vector<std::string> fields{version, owner, std::to_string(span.start), std::to_string(span.end),
                                    is_complete ? "complete" : "partial"};
    for (const fs::path& program : programs) fields.insert(fields.end(), {"ran", program, ""});
    for (const auto& [file, digest] : made) fields.insert(fields.end(), {"made", file, digest});
    for (const auto& [file, digest] : opened) fields.insert(fields.end(), {"opened", file, digest});
    fields.emplace_back("end");
    try {
        write_file(home / file_name, join(fields, std::string(1, '\0')));
    } catch (const UsageError& error) {
        store::reject_cache(home, error.what());
    }
}

void Footprint::remove(const fs::path& home) {
    fs::remove(home / file_name);
}

bool Checkout::holds(const fs::path& file) const {
    return lies_in(file, top) || (!prefix.empty() && lies_in(file, prefix));
}

std::string digest_of(const fs::path& file) {
    return access(file.c_str(), R_OK) == 0 ? git::Digest().add_content(file).text() : "unreadable";
}

// A large one is data, and reading it would cost more than a run.
std::string digest_of_source(const fs::path& file) {
    constexpr std::uintmax_t most_bytes = 1U << 22U;
    if (!is_plain_file(file)) return "";
    return fs::file_size(file) > most_bytes ? std::to_string(fs::file_size(file)) : digest_of(file);
}

Footprint footprint_of(const trace::FileTrace& files, const Checkout& tree, store::TimeSpan span,
                       bool is_of_a_run) {
    Footprint found{tree.owner(), span, is_of_a_run,   files.is_everywhere && files.is_complete,
                    {},           {},   files.executed};
    for (const fs::path& opened : files.read) {
        const fs::path file = source_of(opened);
        if (!lies_in(file, tree.top) || lies_in(file, tree.top / ".git") || !is_plain_file(file)) continue;
        const fs::path name = file.lexically_relative(tree.top);
        const std::int64_t written = change_time(file);
        const bool is_product =
            is_of_a_run ? tree.build && tree.build->span.holds(written) : span.holds(written);
        if (!is_product && !is_of_a_dependency("/" / name)) found.opened[name] = digest_of_source(file);
    }
    const auto add = [&](const fs::path& file, bool may_use_it) {
        if (is_plain_file(file))
            found.made[file] = may_use_it && !is_named_by_digest(file) ? digest_of(file) : "";
    };
    for (const fs::path& path : files.made) {
        if (tree.holds(path) || lies_in(path, store::cache_folder())) continue;
        add(path, !is_of_a_run || files.reread.contains(path));
        // A folder was moved into place.
        std::error_code none;
        for (const fs::path& file : fs::recursive_directory_iterator(path, none)) add(file, !is_of_a_run);
    }
    return found;
}

const Footprint* Ledger::other_writer_of(const fs::path& file, const std::string& owner) {
    // An installer may keep a file's date, and recording a link changes the other time.
    const std::int64_t written = write_time(file);
    const std::int64_t changed = change_time(file);
    std::erase_if(unread_, [&](const auto& kept) {
        if (!kept.second.holds(written) && !kept.second.holds(changed)) return false;
        if (auto footprint = Footprint::read(kept.first)) add(std::move(*footprint));
        return true;
    });
    const Footprint* suspect = nullptr;
    bool may_be_own = false;
    for (const Footprint& each : known_) {
        if (!each.span.holds(written) && !each.span.holds(changed)) continue;
        may_be_own = may_be_own || (each.owner == owner && each.span.holds(written));
        if (each.owner == owner) continue;
        if (each.made.contains(file)) return &each;
        // No trace sees what a daemon writes for a build.
        if (!each.is_of_a_run && (!each.is_complete || (each.span.holds(written) && is_code(file))))
            suspect = &each;
    }
    return may_be_own ? nullptr : suspect;
}

}  // namespace regress::isolation
