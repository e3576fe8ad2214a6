#include "layout/relinker.hpp"

#include <fmt/format.h>
#include <sys/xattr.h>
#include <algorithm>
#include <fstream>
#include "layout/elf.hpp"
#include "layout/padding.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::layout {

namespace {

// Without the wait for the disk that `write_file` makes.
void write_scratch(const fs::path& file, std::string_view bytes) {
    if (!(std::ofstream(file, std::ios::binary) << bytes).flush())
        throw Failure(fmt::format("there is no room for {}", file.string()));
}

bool is_run_path(const Elf64_Dyn& entry) {
    return entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH;
}

// What strip, objcopy and the like rewrite, or the linker draws at random, and no run depends on.
bool is_for_debuggers(const Section& section) {
    static const Regex name(
        R"(\A\.(?:symtab(?:_shndx)?|(?:sh)?strtab|z?debug_\w+|gdb_index|gnu_debug(?:link|altlink|data))\z)");
    return (section.header.sh_flags & SHF_ALLOC) == 0 ? name.is_in(section.name)
                                                      : section.name == ".note.gnu.build-id";
}

// The bytes that no header names: those at the end, and any but zeros between the others.
std::string stray_bytes(const ElfFile& file) {
    const Elf64_Ehdr& header = file.header();
    std::vector<std::pair<std::size_t, std::size_t>> named{
        {0, sizeof header},
        {header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)},
        {header.e_shoff, (file.sections().size() + 1) * sizeof(Elf64_Shdr)}};
    for (const Section& section : file.sections()) {
        if (!section.content.empty()) named.emplace_back(section.header.sh_offset, section.content.size());
    }
    std::ranges::sort(named);
    std::string stray;
    std::size_t end = 0;
    for (const auto& [start, size] : named) {
        if (start > end) stray += file.bytes().substr(end, start - end);
        end = std::min(std::max(end, start + size), file.bytes().size());
    }
    std::erase(stray, '\0');
    return stray.append(file.bytes().substr(end));
}

// All of a file that can bear on a run, as names with digests. Installing it may overwrite the run path that
// it has in `as_linked`, so that is left out.
std::vector<std::pair<std::string, std::size_t>> parts_of(const ElfFile& file, const ElfFile& as_linked) {
    std::vector<std::pair<std::string, std::size_t>> parts;
    const auto add = [&](std::string name, std::string_view content) {
        parts.emplace_back(std::move(name), std::hash<std::string_view>()(content));
    };
    add("needed libraries", fmt::to_string(fmt::join(file.names(DT_NEEDED), "\n")));
    std::string entries;
    for (const Elf64_Dyn& entry : file.dynamic_entries()) {
        if (!is_run_path(entry)) entries += fmt::format("{} {} ", entry.d_tag, entry.d_un.d_val);
    }
    add("dynamic entries", entries);

    const std::string blank(as_linked.run_path().size(), 0);
    std::string loaded;
    for (const Section& section : file.sections()) {
        if ((section.header.sh_flags & SHF_ALLOC) != 0)
            loaded += fmt::format("{} {} {} ", section.name, section.header.sh_addr, section.header.sh_size);
        if (is_for_debuggers(section) || section.header.sh_type == SHT_DYNAMIC) continue;
        std::string content(section.content);
        for (const Elf64_Dyn& entry : as_linked.dynamic_entries()) {
            if (section.name == ".dynstr" && is_run_path(entry) && entry.d_un.d_val < content.size())
                content.replace(entry.d_un.d_val, blank.size(), blank);
        }
        add(fmt::format("section {}", section.name), content);
    }
    add("list of sections", loaded);
    add("program headers",
        file.bytes().substr(file.header().e_phoff, file.header().e_phnum * sizeof(Elf64_Phdr)));
    add("ELF header", fmt::format("{} {} {} {}", file.header().e_type, file.header().e_machine,
                                  file.header().e_entry, file.header().e_flags));
    if (const std::string stray = stray_bytes(file); !stray.empty()) add("bytes outside any section", stray);
    return parts;
}

}  // namespace

Relinker::Relinker(LinkRecord link, fs::path file, fs::path scratch, Launch launch)
    : link_(std::move(link)),
      original_(std::move(file)),
      scratch_(std::move(scratch)),
      launch_(std::move(launch)) {
    for (std::string& word : link_.command.words) {
        const fs::path path = word.substr(start_of_path(word));
        const fs::path kept = link_.inputs() / path.relative_path();
        std::error_code none;
        if (!path.is_absolute() ||
            !(word.starts_with("-L") ? fs::is_directory(kept, none) : fs::is_regular_file(kept, none)))
            continue;
        // A library without a name of its own is looked for where the linker found it.
        if (const ElfFile input(kept); !input.is_linked() || !input.names(DT_SONAME).empty())
            word.insert(start_of_path(word), inputs());
    }
    link_.command.folder = inputs() / link_.command.folder.relative_path();
    link_.command.words.insert(link_.command.words.begin() + 1, {"-rpath-link", link_.needed()});

    if ((fs::status(original_).permissions() & (fs::perms::set_uid | fs::perms::set_gid)) != fs::perms::none)
        refuse("set-id bits");
    if (getxattr(original_.c_str(), "security.capability", nullptr, 0) > 0) refuse("capabilities");
    const ElfFile used(original_);
    const ElfFile again(this->link(nullptr));
    // The one that is used may lack parts, since stripping it removes them.
    const auto parts = parts_of(again, again);
    for (const auto& part : parts_of(used, again)) {
        if (!contains(parts, part)) refuse(part.first);
    }
    for (const int kind : {DT_RUNPATH, DT_RPATH}) {
        if (!used.run_path().empty() && used.names(kind).size() != again.names(kind).size())
            refuse("kind of run path");
    }
    if (used.run_path() != again.run_path()) use_run_path(used.run_path());
}

void Relinker::refuse(const std::string& part) const {
    throw Failure(fmt::format("{} differs in its {} from what linking it again gives",
                              original_.filename().string(), part));
}

void Relinker::use_run_path(const std::string& run_path) {
    static const Regex flag(R"(\A--?rpath(=|\z))");
    std::vector<std::string>& words = link_.command.words;
    for (std::string& word : words) flag.replace_all(word, R"(-rpath-link\1)");
    link_.command.environment.erase("LD_RUN_PATH");
    if (!run_path.empty()) words.insert(words.end(), {"-rpath", run_path});
}

void Relinker::copy_inputs(stats::Random* random) const {
    for (const fs::directory_entry& kept : fs::recursive_directory_iterator(link_.inputs())) {
        const fs::path copy = inputs() / kept.path().lexically_relative(link_.inputs());
        const ElfFile input(kept);
        if (kept.is_directory()) {
            fs::create_directories(copy);
        } else if (input.is_linked()) {
            fs::create_symlink(kept, copy);
        } else {
            write_scratch(copy, random != nullptr ? with_padded_sections(input, *random) : input.bytes());
        }
    }
}

fs::path Relinker::link(stats::Random* random) {
    remove_tree(scratch_);
    fs::path output = scratch_ / "output" / link_.output_name;
    fs::create_directories(output.parent_path());
    copy_inputs(random);
    process::Command command = link_.command;
    if (random != nullptr) {
        write_scratch(scratch_ / "padding.o", leading_padding(ElfFile(original_), *random));
        command.words.insert(command.words.begin() + 1, scratch_ / "padding.o");
    }
    command.words.insert(command.words.end(), {"-o", output});
    launch_(command);
    remove_tree(inputs());
    if (random != nullptr && ElfFile(output).run_path() != ElfFile(original_).run_path()) refuse("run path");
    // A run that starts a build tool must find it up to date.
    fs::last_write_time(output, fs::last_write_time(original_));
    return output;
}

}  // namespace regress::layout
