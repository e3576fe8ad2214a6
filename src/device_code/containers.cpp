#include "device_code/containers.hpp"

#include <lz4.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <optional>

#include "device_code/bytes.hpp"
#include "device_code/images.hpp"
#include "util/ranges.hpp"

namespace regress::device_code {
namespace {

constexpr std::string_view elf_magic = "\177ELF";
constexpr std::string_view archive_magic = "!<arch>\n";
constexpr std::string_view thin_archive_magic = "!<thin>\n";
constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba";
constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view packed_bundle_magic = "CCOB";
constexpr std::string_view bitcode_magic = "BC\xc0\xde";

enum class Packing : std::uint8_t { lz4, zlib, zstd };

std::string unpacked(std::string_view packed, Packing packing, std::uint64_t size) {
    if (std::max<std::uint64_t>(size, packed.size()) > LZ4_MAX_INPUT_SIZE)
        throw Damaged("a part of its GPU code is over the limit of 2 GB");
    std::string bytes(size, '\0');
    bool is_whole = false;
    if (packing == Packing::zstd) {
        const std::size_t frame = ZSTD_findFrameCompressedSize(packed.data(), packed.size());
        is_whole =
            ZSTD_isError(frame) == 0 && ZSTD_decompress(bytes.data(), size, packed.data(), frame) == size;
    } else if (packing == Packing::lz4) {
        is_whole = LZ4_decompress_safe(packed.data(), bytes.data(), static_cast<int>(packed.size()),
                                       static_cast<int>(size)) == static_cast<int>(size);
    } else {
        uLongf length = size;
        is_whole = uncompress(reinterpret_cast<Bytef*>(bytes.data()), &length,
                              reinterpret_cast<const Bytef*>(packed.data()), packed.size()) == Z_OK &&
                   length == size;
    }
    if (!is_whole) throw Damaged("its GPU code does not decompress");
    return bytes;
}

// Containers nest, but not far.
class Unpacker {
public:
    void add(std::string_view bytes, int depth = 0) {
        constexpr int deepest = 6;
        if (depth > deepest) throw Damaged("its containers nest too deeply");
        if (bytes.starts_with(elf_magic)) add_elf(bytes, depth + 1);
        if (bytes.starts_with(archive_magic)) add_archive(bytes, depth + 1);
        if (bytes.starts_with(thin_archive_magic))
            throw Damaged("it is a thin archive, which only names its objects");
        if (bytes.starts_with(fatbin_magic) || bytes.starts_with(bundle_magic) ||
            bytes.starts_with(packed_bundle_magic))
            add_units(bytes, depth + 1);
    }

    Contents contents;
    std::optional<std::size_t> only_image;  // others need not be unpacked
    std::string kept_image;

private:
    void add_elf(std::string_view bytes, int depth) {
        if (number_at<std::uint8_t>(bytes, EI_CLASS) != ELFCLASS64) return;
        // libelf only reads them.
        const layout::ElfFile file(
            elf_memory(const_cast<char*>(bytes.data()), bytes.size()));  // NOLINT(*-const-cast)
        if (file.sections().empty()) throw Damaged("its table of sections is cut off");
        const Elf64_Half machine = file.header().e_machine;
        if (machine == EM_CUDA || machine == EM_AMDGPU) {
            if (passes_over_an_image()) return;
            for (Kernel& kernel : machine == EM_CUDA ? kernels_of_cubin(file) : kernels_of_code_object(file))
                contents.kernels.emplace_back(std::move(kernel)).image = images_;
            if (only_image) kept_image = bytes;
            contents.has_machine_code = true;
            ++images_;
            return;
        }
        // A program that was linked from relocatable device code holds that too, beside the final code.
        const bool is_final = contains(file.sections(), ".nv_fatbin", &layout::Section::name);
        for (const layout::Section& section : file.sections()) {
            if (section.name == ".nv_fatbin" || section.name == ".hip_fatbin" ||
                (section.name == "__nv_relfatbin" && !is_final))
                add_units(part_of(section.content, 0,
                                  section.header.sh_type == SHT_NOBITS ? 0 : section.header.sh_size),
                          depth);
            if (section.name.starts_with(bundle_magic) && section.content.starts_with(bitcode_magic))
                ++contents.uncompiled_units;
        }
    }

    void add_archive(std::string_view bytes, int depth) {
        constexpr std::size_t header = 60;
        for (std::uint64_t at = archive_magic.size(); at < bytes.size();) {
            const std::string digits(part_of(bytes, at + 48, 10));
            const std::uint64_t size = std::strtoull(digits.c_str(), nullptr, 10);
            add(part_of(bytes, at + header, size), depth);
            at += header + size + size % 2;
        }
    }

    // One for each source that was compiled, with zeros between them.
    void add_units(std::string_view bytes, int depth) {
        while (!(bytes = bytes.substr(std::min(bytes.find_first_not_of('\0'), bytes.size()))).empty()) {
            if (bytes.starts_with(fatbin_magic)) {
                bytes.remove_prefix(add_fatbin(bytes, depth));
            } else if (bytes.starts_with(bundle_magic)) {
                bytes.remove_prefix(add_bundle(bytes, depth));
            } else if (bytes.starts_with(packed_bundle_magic)) {
                bytes.remove_prefix(add_packed_bundle(bytes, depth));
            } else {
                throw Damaged("its GPU code is in no format that is known");
            }
        }
    }

    // These three give the size of the unit at the start of the bytes.

    std::size_t add_fatbin(std::string_view bytes, int depth) {
        constexpr std::uint16_t kind_of_cubin = 2;
        constexpr std::uint64_t by_lz4 = 0x2000;
        constexpr std::uint64_t by_zstd = 0x8000;
        constexpr std::uint64_t for_a_family = 0x200000;
        constexpr std::uint32_t least_header = 64;
        const std::size_t start = std::max<std::size_t>(number_at<std::uint16_t>(bytes, 6), 16);
        const std::string_view entries = part_of(bytes, start, number_at<std::uint64_t>(bytes, 8));
        bool is_compiled = entries.empty();
        for (std::uint64_t at = 0; at < entries.size();) {
            const std::string_view header =
                part_of(entries, at, std::max(number_at<std::uint32_t>(entries, at + 4), least_header));
            const std::string_view image =
                part_of(entries, at + header.size(), number_at<std::uint64_t>(header, 8));
            at += header.size() + image.size();
            if (number_at<std::uint16_t>(header, 0) != kind_of_cubin) continue;
            is_compiled = true;
            if (passes_over_an_image()) continue;
            const auto flags = number_at<std::uint64_t>(header, 40);
            std::string plain;
            if ((flags & (by_lz4 | by_zstd)) != 0)
                plain = unpacked(part_of(image, 0, number_at<std::uint32_t>(header, 16)),
                                 (flags & by_lz4) != 0 ? Packing::lz4 : Packing::zstd,
                                 number_at<std::uint64_t>(header, 56));
            const std::size_t first = contents.kernels.size();
            add_image(plain.empty() ? image : plain, depth);
            for (Kernel& kernel : std::span(contents.kernels).subspan(first))
                kernel.arch += (flags & for_a_family) != 0 ? "f" : "";
        }
        contents.uncompiled_units += is_compiled ? 0 : 1;
        return start + entries.size();
    }

    std::size_t add_bundle(std::string_view bytes, int depth) {
        std::uint64_t at = bundle_magic.size() + 8;
        std::uint64_t end = at;
        for (auto count = number_at<std::uint64_t>(bytes, bundle_magic.size()); count > 0; --count) {
            const auto offset = number_at<std::uint64_t>(bytes, at);
            const std::string_view image = part_of(bytes, offset, number_at<std::uint64_t>(bytes, at + 8));
            const std::string_view target = part_of(bytes, at + 24, number_at<std::uint64_t>(bytes, at + 16));
            at += 24 + target.size();
            end = std::max({end, at, offset + image.size()});
            if (target.starts_with("host")) continue;
            if (image.starts_with(bitcode_magic) || target.find("spirv") != std::string_view::npos) {
                ++contents.uncompiled_units;
            } else {
                add_image(image, depth);
            }
        }
        return end;
    }

    // Version 1 does not give its own size, and version 3 has wider sizes.
    std::size_t add_packed_bundle(std::string_view bytes, int depth) {
        const auto version = number_at<std::uint16_t>(bytes, 4);
        if (version != 2 && version != 3)
            throw Damaged("its AMD code is compressed in a version that is not known");
        const auto size_at = [&](std::size_t place) -> std::uint64_t {
            return version == 2 ? number_at<std::uint32_t>(bytes, 8 + 4 * place)
                                : number_at<std::uint64_t>(bytes, 8 + 8 * place);
        };
        const std::size_t header = version == 2 ? 24 : 32;
        const std::string_view packed = part_of(bytes, header, size_at(0) - header);
        add(unpacked(packed, number_at<std::uint16_t>(bytes, 6) == 0 ? Packing::zlib : Packing::zstd,
                     size_at(1)),
            depth);
        return header + packed.size();
    }

    void add_image(std::string_view image, int depth) {
        if (!image.starts_with(elf_magic)) throw Damaged("a part of its GPU code is no ELF image");
        add(image, depth);
    }

    bool passes_over_an_image() {
        if (!only_image || images_ == *only_image) return false;
        ++images_;
        return true;
    }

    std::size_t images_ = 0;
};

void unpack(const fs::path& file, Unpacker& unpacker) {
    if (access(file.c_str(), R_OK) != 0) throw Damaged("it may not be read");
    const layout::ElfFile mapped(file);
    if (mapped.bytes().size() != fs::file_size(file)) throw Damaged("its header is damaged");
    unpacker.add(mapped.bytes());
}

}  // namespace

Contents contents_of(const fs::path& file) {
    Unpacker unpacker;
    unpack(file, unpacker);
    const auto shared = std::make_shared<const fs::path>(file);
    for (Kernel& kernel : unpacker.contents.kernels) kernel.file = shared;
    return std::move(unpacker.contents);
}

std::string image_of(const Kernel& kernel) {
    Unpacker unpacker;
    unpacker.only_image = kernel.image;
    unpack(*kernel.file, unpacker);
    if (!contains(unpacker.contents.kernels, kernel.digest, &Kernel::digest))
        throw Damaged("it has changed since it was read");
    return std::move(unpacker.kept_image);
}

}  // namespace regress::device_code
