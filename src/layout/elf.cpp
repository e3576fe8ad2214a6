#include "layout/elf.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include "util/descriptor.hpp"
#include "util/strings.hpp"

namespace regress::layout {

namespace {

Elf* open_elf(const fs::path& path) {
    std::error_code none;
    if (elf_version(EV_CURRENT) == EV_NONE || !fs::is_regular_file(path, none)) return nullptr;
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    Elf* handle = elf_begin(file.number(), ELF_C_READ_MMAP, nullptr);
    elf_cntl(handle, ELF_C_FDREAD);  // so that it needs the descriptor no longer
    return handle;
}

}  // namespace

ElfFile::ElfFile(const fs::path& file) : ElfFile(open_elf(file)) {}

ElfFile::ElfFile(Elf* handle) : handle_(handle, elf_end) {
    constexpr int own_order = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
    std::size_t size = 0;
    if (const char* start = elf_rawfile(handle, &size)) bytes_ = {start, size};
    std::size_t section_names = 0;
    if (gelf_getclass(handle) != ELFCLASS64 || bytes_[EI_DATA] != own_order ||
        gelf_getehdr(handle, &header_) == nullptr || elf_getshdrstrndx(handle, &section_names) != 0)
        return;
    Elf64_Shdr header{};
    for (Elf_Scn* section = nullptr;
         gelf_getshdr(section = elf_nextscn(handle, section), &header) != nullptr;) {
        const char* name = elf_strptr(handle, section_names, header.sh_name);
        const std::string_view content = bytes_.substr(std::min(header.sh_offset, size),
                                                       header.sh_type == SHT_NOBITS ? 0 : header.sh_size);
        sections_.push_back({name != nullptr ? name : "", header, content, section});
        if (header.sh_type != SHT_DYNAMIC) continue;
        table_of_names_ = header.sh_link;
        Elf_Data* entries = elf_getdata(section, nullptr);
        Elf64_Dyn entry{};
        for (int place = 0; gelf_getdyn(entries, place, &entry) != nullptr && entry.d_tag != DT_NULL; ++place)
            dynamic_entries_.push_back(entry);
    }
}

std::string ElfFile::code_digest() const {
    std::size_t digest = 0;
    for (const Section& section : sections_) {
        if (section.header.sh_type == SHT_PROGBITS && (section.header.sh_flags & SHF_ALLOC) != 0)
            boost::hash_combine(digest, std::hash<std::string_view>()(section.content));
    }
    return digest == 0 ? "" : fmt::format("{:016x}", digest);
}

std::vector<std::string> ElfFile::names(Elf64_Sxword tag) const {
    std::vector<std::string> names;
    for (const Elf64_Dyn& entry : dynamic_entries_) {
        if (entry.d_tag != tag) continue;
        if (const char* name = elf_strptr(handle(), table_of_names_, entry.d_un.d_val))
            names.emplace_back(name);
    }
    return names;
}

std::string ElfFile::run_path() const {
    return join(names(names(DT_RUNPATH).empty() ? DT_RPATH : DT_RUNPATH), ":");
}

}  // namespace regress::layout
