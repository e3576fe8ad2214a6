// usage: regress-pack LAUNCHER PROGRAM OUTPUT
#include <fmt/core.h>
#include <zstd.h>

#include <bit>
#include <iostream>

#include "elsewhere/program_copy.hpp"
#include "portable/payload.hpp"
#include "process/launch.hpp"
#include "util/files.hpp"

namespace regress::portable {
namespace {

// Of each library, where dpkg knows of one.
elsewhere::Bundle licences_of(const elsewhere::ProgramCopy& copy) {
    elsewhere::Bundle licences;
    for (const auto* files : {&copy.own_files, &copy.foundation_files}) {
        for (const auto& [name, file] : *files) {
            if (!file.filename().native().starts_with("lib")) continue;
            std::string owner;
            process::launch(
                {{"dpkg-query", "--search", "*/" + file.filename().string()}, "/", inherited_environment()},
                {.errors_apart = true, .on_output = process::collect_into(owner)});
            owner = owner.substr(0, owner.find(':'));
            if (const fs::path licence = fs::path("/usr/share/doc") / owner / "copyright";
                fs::exists(licence))
                licences["lib/regress/copyright/" + owner] = read_file(licence);
        }
    }
    return licences;
}

std::string records_of(const char* part, const elsewhere::Bundle& files) {
    std::string records;
    for (const auto& [name, bytes] : files)
        records += fmt::format("{} {} {}\n{}", part, bytes.size(), name, bytes);
    return records;
}

void pack(const fs::path& launcher, const fs::path& program, const fs::path& output) {
    const elsewhere::ProgramCopy copy(fs::absolute(program));
    const std::string records = records_of(own_part, copy.light()) + records_of(own_part, licences_of(copy)) +
                                records_of(foundation_part, copy.foundation());
    constexpr int level = 9;
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::string frame(ZSTD_compressBound(records.size()), 0);
    const std::size_t size =
        ZSTD_compress2(context.get(), frame.data(), frame.size(), records.data(), records.size());
    if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
    frame.resize(size);
    const auto trailer =
        std::bit_cast<std::array<char, sizeof(Trailer)>>(Trailer{size, std::hash<std::string>()(records)});
    write_file(output, read_file(launcher) + frame + std::string(trailer.begin(), trailer.end()));
    fs::permissions(output, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
}

}  // namespace
}  // namespace regress::portable

int main(int argc, char** argv) {
    try {
        if (argc != 4) throw std::runtime_error("give the launcher, the program and the file to write");
        regress::portable::pack(argv[1], argv[2], argv[3]);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "regress-pack: " << error.what() << '\n';
        return 1;
    }
}
