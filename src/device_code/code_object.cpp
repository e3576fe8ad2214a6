// An AMD code object describes its kernels in a note, as MessagePack. LLVM's AMDGPUUsage has the keys.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "device_code/bytes.hpp"
#include "device_code/images.hpp"

namespace regress::device_code {
namespace {

std::vector<std::string_view> metadata_notes(const layout::ElfFile& object) {
    constexpr std::uint32_t amdgpu_metadata = 32;
    const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
    std::vector<std::string_view> notes;
    for (const layout::Section& section : object.sections()) {
        for (std::uint64_t at = 0; section.header.sh_type == SHT_NOTE && at < section.content.size();) {
            const auto note = number_at<Elf64_Nhdr>(section.content, at);
            at += sizeof note + padded(note.n_namesz);
            if (note.n_type == amdgpu_metadata) notes.push_back(part_of(section.content, at, note.n_descsz));
            at += padded(note.n_descsz);
        }
    }
    return notes;
}

std::string_view bytes_of(const Elf64_Sym& symbol, const layout::ElfFile& object) {
    const auto section =
        std::ranges::find(object.sections(), symbol.st_shndx,
                          [](const layout::Section& each) { return elf_ndxscn(each.handle); });
    if (section == object.sections().end()) throw Damaged("a kernel of its AMD code has no instructions");
    return part_of(section->content, symbol.st_value - section->header.sh_addr, symbol.st_size);
}

Kernel kernel_described_by(const nlohmann::json& facts, const std::string& arch) {
    constexpr std::size_t without_bounds = 1024;
    const auto threads = facts.at(".max_flat_workgroup_size").get<std::size_t>();
    return {.symbol = facts.at(".name"),
            .arch = arch,
            .registers = facts.at(".vgpr_count"),
            .scalar_registers = facts.at(".sgpr_count"),
            .scratch = facts.at(".private_segment_fixed_size"),
            .shared = facts.at(".group_segment_fixed_size"),
            .threads = threads == without_bounds ? 0 : threads,
            .warp = facts.at(".wavefront_size"),
            .has_dynamic_stack = facts.value(".uses_dynamic_stack", false)};
}

}  // namespace

std::vector<Kernel> kernels_of_code_object(const layout::ElfFile& object) {
    std::unordered_map<std::string_view, Elf64_Sym> symbols;
    for (const Symbol& symbol : symbols_of(object)) symbols[symbol.name] = symbol.entry;
    const std::vector<std::string_view> notes = metadata_notes(object);
    if (notes.empty()) throw Damaged("its AMD code has no metadata of version 4 or later");
    std::vector<Kernel> kernels;
    try {
        for (const std::string_view note : notes) {
            const nlohmann::json metadata = nlohmann::json::from_msgpack(note);
            // As in amdgcn-amd-amdhsa--gfx90a:xnack-
            const std::string target = metadata.at("amdhsa.target");
            const std::size_t start = target.find("--");
            for (const nlohmann::json& facts : metadata.at("amdhsa.kernels")) {
                Kernel& kernel = kernels.emplace_back(kernel_described_by(
                    facts, start == std::string::npos ? target : target.substr(start + 2)));
                const std::string_view code = bytes_of(symbols[kernel.symbol], object);
                kernel.code = code.size();
                kernel.digest = std::hash<std::string_view>()(code);
            }
        }
    } catch (const nlohmann::json::exception&) {
        throw Damaged("the metadata of its AMD code is damaged, or older than version 4");
    }
    return kernels;
}

}  // namespace regress::device_code
