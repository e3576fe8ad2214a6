#include "layout/link_record.hpp"

#include <algorithm>
#include "layout/elf.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::layout {

namespace {

// The file holds fields that end in a zero byte: the version, the digest, the output's name, the command's
// folder, its variables, an empty field, and its words.
constexpr const char* record_file = "link";
constexpr const char* record_version = "1";

std::optional<LinkRecord> read_link(const fs::path& folder) {
    if (!fs::exists(folder / record_file)) return std::nullopt;
    const std::vector<std::string> fields = split(read_file(folder / record_file), '\0');
    constexpr std::size_t first_variable = 4;
    if (fields.size() <= first_variable || fields.front() != record_version) return std::nullopt;
    LinkRecord link{
        .command = {.folder = fields[3]}, .output_name = fields[2], .digest = fields[1], .folder = folder};
    auto field = fields.begin() + first_variable;
    for (; field != fields.end() && !field->empty(); ++field) {
        const std::size_t equals = field->find('=');
        link.command.environment[field->substr(0, equals)] = field->substr(equals + 1);
    }
    if (fields.end() - field < 2) return std::nullopt;
    link.command.words.assign(field + 1, fields.end());
    return link;
}

std::vector<LinkRecord> links_in(const fs::path& links) {
    std::vector<LinkRecord> found;
    std::error_code none;
    for (const fs::path& folder : fs::directory_iterator(links, none)) {
        if (auto link = read_link(folder)) found.push_back(std::move(*link));
    }
    return found;
}

}  // namespace

void LinkRecord::save() const {
    std::vector<std::string> fields{record_version, digest, output_name, command.folder};
    for (const auto& [name, value] : command.environment) fields.push_back(join({name, value}, "="));
    fields.emplace_back();
    fields.insert(fields.end(), command.words.begin(), command.words.end());
    write_file(folder / record_file, join(fields, std::string(1, '\0')));
}

std::optional<LinkRecord> find_link(const fs::path& links, const fs::path& file) {
    const ElfFile elf(file);
    if (!elf.is_linked()) return std::nullopt;
    const std::string digest = elf.code_digest();
    std::optional<LinkRecord> found;
    for (const LinkRecord& link : links_in(links)) {
        if (link.digest == digest && (!found || link.output_name == file.filename())) found = link;
    }
    return found;
}

std::vector<std::string> code_digests_in(const fs::path& links) {
    std::vector<std::string> digests = transformed(links_in(links), &LinkRecord::digest);
    std::ranges::sort(digests);
    return digests;
}

void copy_links_of(const std::vector<fs::path>& folders, const fs::path& links, const fs::path& to) {
    constexpr std::uint64_t most_bytes = 1U << 30U;
    std::uint64_t bytes = 0;
    for (const fs::path& folder : folders) {
        for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
            const std::optional<LinkRecord> link = find_link(links, file);
            if (!link || fs::exists(to / link->folder.filename())) continue;
            bytes += bytes_in(link->folder);
            if (bytes > most_bytes) return;
            fs::create_directories(to);
            fs::copy(link->folder, to / link->folder.filename(), fs::copy_options::recursive);
        }
    }
}

std::size_t start_of_path(const std::string& word) {
    if (!word.starts_with('-')) return 0;
    if (word.starts_with("-L") || word.starts_with("-T")) return 2;
    const std::size_t equals = word.rfind('=');
    return equals == std::string::npos ? word.size() : equals + 1;
}

}  // namespace regress::layout
