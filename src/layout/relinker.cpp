#include "layout/relinker.hpp"

#include <fmt/core.h>
#include <fstream>
#include "layout/elf.hpp"
#include "layout/padding.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::layout {

namespace {

// Without the wait for the disk that `write_file` makes.
void write_scratch(const fs::path& file, const std::string& bytes) {
    if (!std::ofstream(file, std::ios::binary).write(bytes.data(), std::ssize(bytes)).flush())
        throw Failure(fmt::format("there is no room for {}", file.string()));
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
        if (path.is_absolute() &&
            (word.starts_with("-L") ? fs::is_directory(kept, none) : fs::is_regular_file(kept, none)))
            word.insert(start_of_path(word), inputs());
    }
    link_.command.folder = inputs() / link_.command.folder.relative_path();
    // The libraries that its own libraries need were not kept.
    link_.command.words.emplace_back("--allow-shlib-undefined");

    const std::string again = read_file(this->link(nullptr));
    if (code_digest(again) != link_.digest)
        throw Failure(fmt::format("linking {} again did not give the same code", link_.output_name));
    if (const std::string installed = run_path_of(read_file(original_)); installed != run_path_of(again))
        use_run_path(installed);
}

void Relinker::use_run_path(const std::string& run_path) {
    static const Regex flag(R"(\A--?rpath(=|\z))");
    std::vector<std::string>& words = link_.command.words;
    for (std::string& word : words) flag.replace_all(word, R"(-rpath-link\1)");
    if (!run_path.empty()) words.insert(words.end(), {"-rpath", run_path});
}

void Relinker::copy_inputs(stats::Random* random) const {
    for (const fs::directory_entry& kept : fs::recursive_directory_iterator(link_.inputs())) {
        const fs::path copy = inputs() / kept.path().lexically_relative(link_.inputs());
        if (kept.is_directory()) {
            fs::create_directories(copy);
        } else if (elf_type_of(kept) == ET_DYN) {
            fs::create_symlink(kept, copy);
        } else {
            const std::string bytes = read_file(kept);
            write_scratch(copy, random != nullptr ? with_padded_sections(bytes, *random) : bytes);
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
        std::string header(sizeof(Elf64_Ehdr), 0);
        std::ifstream(original_, std::ios::binary).read(header.data(), std::ssize(header));
        write_scratch(scratch_ / "padding.o", leading_padding(header, *random));
        command.words.insert(command.words.begin() + 1, scratch_ / "padding.o");
    }
    command.words.insert(command.words.end(), {"-o", output});
    launch_(command);
    remove_tree(inputs());
    // A run that starts a build tool must find it up to date.
    fs::last_write_time(output, fs::last_write_time(original_));
    return output;
}

fs::path Relinker::link_with_padding(stats::Random& random) {
    return link(&random);
}

}  // namespace regress::layout
