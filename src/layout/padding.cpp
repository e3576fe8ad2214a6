#include "layout/padding.hpp"

#include <ar.h>
#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <vector>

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
           (section.header.sh_type == SHT_NOBITS || section.content.size() == section.header.sh_size) &&
           (section.header.sh_flags & (SHF_ALLOC | SHF_MERGE | SHF_TLS)) == SHF_ALLOC &&
           std::ranges::any_of(std::array{".text", ".rodata", ".data", ".bss"}, is_of);
}

// A section that grows moves to the end of the file, so nothing else in the file has to.
std::string padded_object(const ElfFile& object, stats::Random& random) {
    constexpr std::size_t most_bytes = 256;
    // With a section for each function, padding them all would thin the code out.
    constexpr std::size_t one_in = 8;
    std::string padded(object.bytes());
    if (object.header().e_type != ET_REL) return padded;
    for (const Section& section : object.sections()) {
        if (!may_grow(section) || (section.name.rfind('.') > 0 && random.below(one_in) != 0)) continue;
        Elf64_Shdr header = section.header;
        const std::size_t step = std::clamp<std::size_t>(header.sh_addralign, least_step, page);
        header.sh_size += step * random.below(std::max<std::size_t>(most_bytes / step, 1));
        if (header.sh_type != SHT_NOBITS) {
            header.sh_offset = (padded.size() / step + 1) * step;
            padded.resize(header.sh_offset);
            padded += section.content;
            padded.resize(header.sh_offset + header.sh_size);
        }
        std::memcpy(&padded[object.header().e_shoff + elf_ndxscn(section.handle) * sizeof header], &header,
                    sizeof header);
    }
    return padded;
}

// libelf reads archives, but writes none.
std::string padded_archive(const ElfFile& archive, stats::Random& random) {
    std::string padded = ARMAG;
    std::map<std::size_t, std::size_t> new_places;
    std::size_t at = SARMAG;
    while (elf_rand(archive.handle(), at) == at) {
        const ElfFile member(elf_begin(-1, ELF_C_READ_MMAP, archive.handle()));
        if (member.handle() == nullptr) break;
        const std::string content = padded_object(member, random);
        new_places[at] = padded.size();
        padded += fmt::format("{}{:<10}" ARFMAG "{}{}", archive.bytes().substr(at, offsetof(ar_hdr, ar_size)),
                              content.size(), content, content.size() % 2 == 0 ? "" : "\n");
        at += sizeof(ar_hdr) + member.bytes().size() + member.bytes().size() % 2;
    }
    if (at < archive.bytes().size()) return std::string(archive.bytes());

    // The first member is the index: a count, then the place of each symbol's member, as big-endian numbers.
    const std::size_t width = padded.starts_with(ARMAG "/SYM64/") ? 8 : 4;
    std::size_t count = 0;
    const Elf_Arsym* symbols = elf_getarsym(archive.handle(), &count);
    for (std::size_t symbol = 0; symbol + 1 < count; ++symbol) {
        const std::size_t place = new_places[symbols[symbol].as_off];
        const std::size_t end = SARMAG + sizeof(ar_hdr) + (symbol + 2) * width;
        for (std::size_t byte = 0; byte < width; ++byte)
            padded.at(end - 1 - byte) = static_cast<char>(place >> (8 * byte));
    }
    return padded;
}

}  // namespace

std::string with_padded_sections(const ElfFile& file, stats::Random& random) {
    return elf_kind(file.handle()) == ELF_K_AR ? padded_archive(file, random) : padded_object(file, random);
}

std::string leading_padding(const ElfFile& model, stats::Random& random) {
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

    Elf64_Ehdr header = model.header();
    header.e_ident[EI_OSABI] = ELFOSABI_GNU;
    header.e_type = ET_REL;
    header.e_entry = header.e_phoff = 0;
    header.e_phnum = header.e_phentsize = 0;
    header.e_shoff = bytes.size();
    header.e_shnum = static_cast<Elf64_Half>(sections.size());
    header.e_shstrndx = static_cast<Elf64_Half>(sections.size() - 1);
    std::memcpy(bytes.data(), &header, sizeof header);
    return bytes.append(reinterpret_cast<const char*>(sections.data()), sections.size() * sizeof(Elf64_Shdr));
}

}  // namespace regress::layout
