#include "layout/elf.hpp"

#include <ar.h>
#include <fmt/core.h>
#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <span>
#include "util/files.hpp"
#include "util/strings.hpp"

namespace regress::layout {

namespace {

constexpr std::string_view thin_magic = "!<thin>\n";

std::string_view part_of(std::string_view bytes, std::size_t at, std::size_t size = std::string_view::npos) {
    return bytes.substr(std::min(at, bytes.size()), size);
}

template <typename Record>
std::optional<Record> record_at(std::string_view bytes, std::size_t at) {
    if (part_of(bytes, at).size() < sizeof(Record)) return std::nullopt;
    Record record{};
    std::memcpy(&record, &bytes[at], sizeof record);
    return record;
}

std::string_view content_of(const Elf64_Shdr& section, std::string_view elf) {
    return part_of(elf, section.sh_offset, section.sh_size);
}

std::string_view string_at(std::string_view table, std::size_t at) {
    const std::string_view rest = part_of(table, at);
    return rest.substr(0, rest.find('\0'));
}

std::string first_bytes(const fs::path& file, std::size_t count) {
    std::string bytes(count, 0);
    std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
}

struct Member {
    std::size_t at;  // of its header
    ar_hdr header;
    std::string_view content;

    [[nodiscard]] std::string_view name() const { return trim({header.ar_name, sizeof header.ar_name}); }
};

// Of a thin archive, only those up to its table of names are right.
std::vector<Member> members_of(std::string_view archive) {
    std::vector<Member> members;
    for (std::size_t at = SARMAG; const auto header = record_at<ar_hdr>(archive, at);) {
        const std::size_t size =
            std::strtoull(std::string(header->ar_size, sizeof header->ar_size).c_str(), nullptr, 10);
        if (size > archive.size()) break;
        members.push_back({at, *header, part_of(archive, at + sizeof(ar_hdr), size)});
        at += sizeof(ar_hdr) + size + size % 2;
    }
    return members;
}

// The index is a count and then the place of each symbol's member, all as big-endian numbers of `width`
// bytes.
void adjust_index(std::span<char> index, std::size_t width,
                  const std::map<std::size_t, std::size_t>& new_places) {
    const auto number_at = [&](std::size_t place) {
        std::size_t number = 0;
        for (const char byte : index.subspan(place * width, width))
            number = number << 8U | static_cast<unsigned char>(byte);
        return number;
    };
    if (index.size() < width) return;
    const std::size_t symbols = std::min(number_at(0), index.size() / width - 1);
    for (std::size_t place = 1; place <= symbols; ++place) {
        const auto moved = new_places.find(number_at(place));
        for (std::size_t byte = 0; moved != new_places.end() && byte < width; ++byte)
            index[(place + 1) * width - 1 - byte] = static_cast<char>(moved->second >> (8 * byte));
    }
}

}  // namespace

Elf64_Half elf_type(std::string_view bytes) {
    constexpr int own_order = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
    const auto header = record_at<Elf64_Ehdr>(bytes, 0);
    const bool is_ours = header && bytes.starts_with(ELFMAG) && header->e_ident[EI_CLASS] == ELFCLASS64 &&
                         header->e_ident[EI_DATA] == own_order;
    return is_ours ? header->e_type : ET_NONE;
}

Elf64_Half elf_type_of(const fs::path& file) {
    std::error_code none;
    return fs::is_regular_file(file, none) ? elf_type(first_bytes(file, sizeof(Elf64_Ehdr))) : ET_NONE;
}

std::vector<Section> sections_of(std::string_view elf) {
    const auto file = record_at<Elf64_Ehdr>(elf, 0);
    const auto first = file ? record_at<Elf64_Shdr>(elf, file->e_shoff) : std::nullopt;
    if (!file || !first || elf_type(elf) == ET_NONE || file->e_shoff == 0) return {};
    // Numbers that are too large for the file's header stand in the first section's.
    const std::size_t count = file->e_shnum != 0 ? file->e_shnum : first->sh_size;
    const std::size_t names = file->e_shstrndx != SHN_XINDEX ? file->e_shstrndx : first->sh_link;
    std::vector<Section> sections;
    for (std::size_t at = file->e_shoff; sections.size() < count; at += sizeof(Elf64_Shdr)) {
        const auto header = record_at<Elf64_Shdr>(elf, at);
        if (!header) return {};
        sections.push_back({"", *header, at});
    }
    if (names >= count) return {};
    for (Section& section : sections)
        section.name = string_at(content_of(sections[names].header, elf), section.header.sh_name);
    return sections;
}

std::string code_digest(std::string_view elf) {
    std::size_t digest = 0;
    for (const Section& section : sections_of(elf)) {
        if (section.header.sh_type == SHT_PROGBITS && (section.header.sh_flags & SHF_ALLOC) != 0)
            boost::hash_combine(digest, std::hash<std::string_view>()(content_of(section.header, elf)));
    }
    return digest == 0 ? "" : fmt::format("{:016x}", digest);
}

std::string run_path_of(std::string_view elf) {
    const std::vector<Section> sections = sections_of(elf);
    for (const Section& section : sections) {
        if (section.header.sh_type != SHT_DYNAMIC || section.header.sh_link >= sections.size()) continue;
        const std::string_view entries = content_of(section.header, elf);
        for (std::size_t at = 0; const auto entry = record_at<Elf64_Dyn>(entries, at);
             at += sizeof(Elf64_Dyn)) {
            if (entry->d_tag == DT_RUNPATH || entry->d_tag == DT_RPATH)
                return std::string(
                    string_at(content_of(sections[section.header.sh_link].header, elf), entry->d_un.d_val));
        }
    }
    return "";
}

bool is_archive(std::string_view bytes) {
    return bytes.starts_with(ARMAG);
}

std::string with_changed_members(std::string_view archive,
                                 const std::function<std::string(std::string_view)>& change) {
    std::string changed = ARMAG;
    std::map<std::size_t, std::size_t> new_places;
    const std::vector<Member> members = members_of(archive);
    for (Member member : members) {
        new_places[member.at] = changed.size();
        const std::string content = change(member.content);
        fmt::format("{:<10}", content.size()).copy(member.header.ar_size, sizeof member.header.ar_size);
        changed.append(reinterpret_cast<const char*>(&member.header), sizeof member.header)
            .append(content)
            .append(content.size() % 2, '\n');
    }
    if (!members.empty() && (members.front().name() == "/" || members.front().name() == "/SYM64/"))
        adjust_index(std::span(changed).subspan(SARMAG + sizeof(ar_hdr), members.front().content.size()),
                     members.front().name() == "/" ? 4 : 8, new_places);
    return changed;
}

std::vector<fs::path> thin_members(const fs::path& archive) {
    std::vector<fs::path> files;
    if (first_bytes(archive, thin_magic.size()) != thin_magic) return files;
    const std::string bytes = read_file(archive);
    const std::vector<Member> members = members_of(bytes);
    const auto names = std::ranges::find(members, std::string_view("//"), &Member::name);
    for (const std::string& line : split(names != members.end() ? names->content : "", '\n')) {
        if (line.ends_with('/')) files.push_back(archive.parent_path() / line.substr(0, line.size() - 1));
    }
    return files;
}

}  // namespace regress::layout
