// A cubin describes its kernels in the section .nv.info, and each one further in .nv.info.SYMBOL.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "device_code/bytes.hpp"
#include "device_code/images.hpp"
#include "util/ranges.hpp"

namespace regress::device_code {
namespace {

// By the names that cuobjdump prints, without EIATTR_.
enum class Attribute : std::uint8_t {
    max_threads = 0x05,
    accelerator_target = 0x09,  // in .nv.compat
    reqntid = 0x10,
    frame_size = 0x11,
    min_stack_size = 0x12,
    regcount = 0x2f
};

// A record is a format, an attribute and two bytes. Those are the value, or the size of one that follows.
std::multimap<Attribute, std::string_view> attributes_in(std::string_view section) {
    constexpr std::uint8_t is_sized = 4;
    std::multimap<Attribute, std::string_view> attributes;
    for (std::size_t at = 0; at < section.size();) {
        const bool has_more = number_at<std::uint8_t>(section, at) == is_sized;
        const std::string_view value =
            has_more ? part_of(section, at + 4, number_at<std::uint16_t>(section, at + 2))
                     : part_of(section, at + 2, 2);
        attributes.emplace(number_at<Attribute>(section, at + 1), value);
        at += 4 + (has_more ? value.size() : 0);
    }
    return attributes;
}

std::string arch_of_cubin(const Elf64_Ehdr& header, std::string_view compatibility) {
    constexpr int abi_of_cuda_13 = 8;
    const bool is_new = header.e_ident[EI_ABIVERSION] >= abi_of_cuda_13;
    const auto attributes = attributes_in(compatibility);
    const auto target = attributes.find(Attribute::accelerator_target);
    const bool is_specific = (header.e_flags & (is_new ? 0x8U : 0x800U)) != 0 ||
                             (target != attributes.end() && target->second.starts_with('\1'));
    return fmt::format("sm_{}{}", (header.e_flags >> (is_new ? 8U : 0U)) & 0xffU, is_specific ? "a" : "");
}

std::size_t launch_bounds_in(std::string_view info) {
    std::size_t threads = 0;
    for (const auto& [attribute, value] : attributes_in(info)) {
        if (attribute != Attribute::max_threads && attribute != Attribute::reqntid) continue;
        threads = 1;
        for (std::size_t axis = 0; axis < 3; ++axis) threads *= number_at<std::uint32_t>(value, 4 * axis);
    }
    return threads;
}

// Nothing but the code tells of recursion or alloca within one source. From sm_70 on an instruction has 16
// bytes. The first 9 bits say what it does, the next 3 the kind of its operand, and the third byte its
// destination. R1 is the stack pointer, which a frame of fixed size moves once.
bool moves_its_stack_freely(const Kernel& kernel, std::string_view code) {
    constexpr int first_with_long_instructions = 70;
    if (std::stoi(kernel.arch.substr(3)) < first_with_long_instructions) return false;
    constexpr std::array arithmetic{0x002U, 0x010U, 0x011U,
                                    0x024U, 0x035U, 0x036U};  // MOV IADD3 LEA IMAD IADD VIADD
    constexpr std::array from_registers_or_literals{1U, 2U, 4U};
    std::size_t moves = 0;
    for (std::size_t at = 0; at + 16 <= code.size(); at += 16) {
        if (code[at + 2] != 1) continue;
        const unsigned opcode = number_at<std::uint16_t>(code, at);
        moves +=
            contains(arithmetic, opcode & 0x1ffU) && contains(from_registers_or_literals, opcode >> 9U & 7U)
                ? 1
                : 0;
    }
    return moves > (kernel.scratch > 0 ? 1 : 0);
}

}  // namespace

std::vector<Symbol> symbols_of(const layout::ElfFile& image) {
    const auto type_of = [](const layout::Section& section) { return section.header.sh_type; };
    auto table = std::ranges::find(image.sections(), SHT_SYMTAB, type_of);
    if (table == image.sections().end()) table = std::ranges::find(image.sections(), SHT_DYNSYM, type_of);
    if (table == image.sections().end()) throw Damaged("its GPU code has no symbols");
    std::vector<Symbol> symbols;
    for (std::size_t at = 0; at < table->header.sh_size; at += sizeof(Elf64_Sym)) {
        const auto entry = number_at<Elf64_Sym>(table->content, at);
        const char* name = elf_strptr(image.handle(), table->header.sh_link, entry.st_name);
        symbols.push_back({name != nullptr ? name : "", entry});
    }
    return symbols;
}

std::vector<Kernel> kernels_of_cubin(const layout::ElfFile& cubin) {
    constexpr unsigned is_entry = 0x10;
    constexpr std::uint32_t unknown_size = 0xffffffff;  // of a stack, under recursion
    std::unordered_map<std::string_view, layout::Section> sections;
    for (const layout::Section& section : cubin.sections()) sections.emplace(section.name, section);
    const auto section_named = [&](const std::string& name) {
        const auto found = sections.find(name);
        return found != sections.end() ? found->second : layout::Section();
    };
    const std::string arch = arch_of_cubin(cubin.header(), section_named(".nv.compat").content);
    const std::vector<Symbol> symbols = symbols_of(cubin);
    std::map<std::size_t, Kernel> kernels;  // by their symbols' numbers
    for (std::size_t number = 0; number < symbols.size(); ++number) {
        const Elf64_Sym& entry = symbols[number].entry;
        if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC || (entry.st_other & is_entry) == 0 ||
            entry.st_shndx == SHN_UNDEF)
            continue;
        const std::string name(symbols[number].name);
        const layout::Section text = section_named(".text." + name);
        kernels[number] = {.symbol = name,
                           .arch = arch,
                           .registers = text.header.sh_info >> 24U,
                           .shared = section_named(".nv.shared." + name).header.sh_size,
                           .code = text.header.sh_size,
                           .threads = launch_bounds_in(section_named(".nv.info." + name).content),
                           .digest = std::hash<std::string_view>()(text.content),
                           .is_relocatable = cubin.header().e_type == ET_REL,
                           .number = number};
    }
    for (const auto& [attribute, value] : attributes_in(section_named(".nv.info").content)) {
        const bool is_stack = attribute == Attribute::frame_size || attribute == Attribute::min_stack_size;
        if (!is_stack && attribute != Attribute::regcount) continue;
        const auto kernel = kernels.find(number_at<std::uint32_t>(value, 0));
        const auto amount = number_at<std::uint32_t>(value, 4);
        if (kernel == kernels.end()) continue;
        kernel->second.has_dynamic_stack |= amount == unknown_size;
        if (amount == unknown_size) continue;
        std::size_t& own = is_stack ? kernel->second.scratch : kernel->second.registers;
        own = std::max<std::size_t>(own, amount);
    }
    std::vector<Kernel> all;
    for (auto& [number, kernel] : kernels) {
        if (kernel.registers == 0 || kernel.code == 0)
            throw Damaged("it does not describe the kernel " + kernel.symbol);
        kernel.has_dynamic_stack |=
            moves_its_stack_freely(kernel, section_named(".text." + kernel.symbol).content);
        kernel.scratch += section_named(".nv.local." + kernel.symbol).header.sh_size;
        all.push_back(std::move(kernel));
    }
    return all;
}

}  // namespace regress::device_code
