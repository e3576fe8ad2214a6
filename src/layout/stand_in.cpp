#include "layout/stand_in.hpp"

#include <fmt/core.h>
#include "util/files.hpp"

namespace regress::layout {

namespace {

// Its name is the same for all builds, because ccache would miss if COMPILER_PATH differed.
fs::path installed_stand_ins(const fs::path& cache, const fs::path& scratch) {
    fs::path folder =
        cache / fmt::format("linker-{:08x}", std::hash<std::string_view>()(stand_in_script()) >> 32U);
    if (fs::exists(folder)) return folder;
    // gcc runs every linker through collect2, even the one that rustc brings along.
    const fs::path draft = scratch / "linker";
    write_file(draft / "collect2", stand_in_script());
    fs::permissions(draft / "collect2",
                    fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
    for (const char* name : {"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold"})
        fs::create_symlink("collect2", draft / name);
    std::error_code another_job_was_first;
    fs::rename(draft, folder, another_job_was_first);
    return folder;
}

}  // namespace

void record_links(Environment& environment, const fs::path& links, const fs::path& cache,
                  const fs::path& scratch) {
    if (cache.native().find(':') != std::string::npos) return;
    std::string& path = environment["COMPILER_PATH"];
    path.insert(0, installed_stand_ins(cache, scratch).string() + (path.empty() ? "" : ":"));
    environment[links_variable] = links;
    environment["REGRESS_RECORDER"] = fs::read_symlink(process::own_program);
}

}  // namespace regress::layout
