#pragma once

#include <gelf.h>
#include <memory>
#include <string>
#include <string_view>
#include <vector>
#include "util/fs.hpp"

namespace regress::layout {

struct Section {
    std::string_view name;
    Elf64_Shdr header;
    std::string_view content;  // as much of it as the file holds
    Elf_Scn* handle;
};

// A file as libelf reads it. Unless it is ELF of 64 bits in this machine's byte order, its type is ET_NONE
// and it has no sections.
class ElfFile {
public:
    // One that cannot be read has no bytes.
    explicit ElfFile(const fs::path& file);
    // Takes the handle over.
    explicit ElfFile(Elf* handle);

    [[nodiscard]] Elf* handle() const { return handle_.get(); }
    [[nodiscard]] std::string_view bytes() const { return bytes_; }
    [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }
    [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }

    // Whether it is a program or a shared library.
    [[nodiscard]] bool is_linked() const { return header_.e_type == ET_EXEC || header_.e_type == ET_DYN; }

    // Names its code and data. Stripping it, or installing it with another run path, does not change that.
    [[nodiscard]] std::string code_digest() const;

    [[nodiscard]] const std::vector<Elf64_Dyn>& dynamic_entries() const { return dynamic_entries_; }
    // What the entries with a tag such as DT_NEEDED name.
    [[nodiscard]] std::vector<std::string> names(Elf64_Sxword tag) const;

    // The folders in which it looks for libraries.
    [[nodiscard]] std::string run_path() const;

private:
    std::unique_ptr<Elf, int (*)(Elf*)> handle_;
    std::string_view bytes_;
    Elf64_Ehdr header_{};
    std::vector<Section> sections_;
    std::vector<Elf64_Dyn> dynamic_entries_;
    std::size_t table_of_names_ = 0;
};

}  // namespace regress::layout
