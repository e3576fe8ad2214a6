#include "layout/padding.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>
#include "layout/elf.hpp"

namespace regress::layout {

namespace {

constexpr std::size_t least_step = 16;
constexpr std::size_t page = 4096;
// SHF_GNU_RETAIN, which keeps a section from --gc-sections.
constexpr Elf64_Xword retained = 1U << 21U;

// Others, such as .init and .init_array, must follow each other without a gap.
bool may_grow(const Section& section) {
    const auto is_of = [&](std::string_view kind) {
        return section.name == kind || section.name.starts_with(std::string(kind) + '.');
    };
    return section.header.sh_size > 0 &&
           (section.header.sh_flags & (SHF_ALLOC | SHF_MERGE | SHF_TLS)) == SHF_ALLOC &&
           std::ranges::any_of(std::array{".text", ".rodata", ".data", ".bss"}, is_of);
}

// A section that grows moves to the end of the file, so nothing else in the file has to.
std::string padded_object(std::string_view object, stats::Random& random) {
    constexpr std::size_t most_bytes = 256;
    // With a section for each function, padding them all would thin the code out.
    constexpr std::size_t one_in = 8;
    std::string padded(object);
    for (const Section& section : sections_of(object)) {
        if (!may_grow(section) || (section.name.rfind('.') > 0 && random.below(one_in) != 0)) continue;
        Elf64_Shdr header = section.header;
        const std::size_t step = std::clamp<std::size_t>(header.sh_addralign, least_step, page);
        header.sh_size += step * random.below(std::max<std::size_t>(most_bytes / step, 1));
        if (header.sh_type != SHT_NOBITS) {
            if (header.sh_offset > object.size() || section.header.sh_size > object.size()) continue;
            header.sh_offset = (padded.size() / step + 1) * step;
            padded.resize(header.sh_offset);
            padded += object.substr(section.header.sh_offset, section.header.sh_size);
            padded.resize(header.sh_offset + header.sh_size);
        }
        std::memcpy(&padded[section.header_at], &header, sizeof header);
    }
    return padded;
}

template <typename Record>
void append_record(std::string& bytes, const Record& record) {
    bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
}

}  // namespace

std::string with_padded_sections(std::string_view file, stats::Random& random) {
    const auto padded = [&](std::string_view part) {
        return elf_type(part) == ET_REL ? padded_object(part, random) : std::string(part);
    };
    return is_archive(file) ? with_changed_members(file, padded) : padded(file);
}

std::string leading_padding(std::string_view model, stats::Random& random) {
    std::string bytes(sizeof(Elf64_Ehdr), 0);
    std::string names(1, 0);
    std::vector<Elf64_Shdr> sections(1);
    const auto add = [&](const char* name, Elf64_Word type, Elf64_Xword flags) -> Elf64_Shdr& {
        sections.push_back({.sh_name = static_cast<Elf64_Word>(names.size()),
                            .sh_type = type,
                            .sh_flags = flags,
                            .sh_offset = bytes.size(),
                            .sh_addralign = least_step});
        (names += name) += '\0';
        return sections.back();
    };
    const auto add_padding = [&](const char* name, Elf64_Word type, Elf64_Xword flags) {
        add(name, type, flags | SHF_ALLOC | retained).sh_size = least_step * random.below(page / least_step);
        bytes.resize(bytes.size() + sections.back().sh_size);
    };
    add_padding(".text.unlikely", SHT_PROGBITS, SHF_EXECINSTR);  // linkers put it before all other code
    add_padding(".rodata", SHT_PROGBITS, 0);
    add_padding(".data", SHT_PROGBITS, SHF_WRITE);
    add_padding(".bss", SHT_NOBITS, SHF_WRITE);
    add(".note.GNU-stack", SHT_PROGBITS, 0);  // or the stack would become executable
    Elf64_Shdr& table = add(".shstrtab", SHT_STRTAB, 0);
    names.resize((names.size() / least_step + 1) * least_step);
    table.sh_size = names.size();
    bytes += names;

    Elf64_Ehdr header{};
    model.copy(reinterpret_cast<char*>(&header), sizeof header);
    header.e_ident[EI_OSABI] = ELFOSABI_GNU;
    header.e_type = ET_REL;
    header.e_entry = header.e_phoff = 0;
    header.e_phnum = header.e_phentsize = 0;
    header.e_shoff = bytes.size();
    header.e_shnum = static_cast<Elf64_Half>(sections.size());
    header.e_shstrndx = static_cast<Elf64_Half>(sections.size() - 1);
    std::memcpy(bytes.data(), &header, sizeof header);
    for (const Elf64_Shdr& section : sections) append_record(bytes, section);
    return bytes;
}

}  // namespace regress::layout
