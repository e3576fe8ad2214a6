#include "layout/recorder.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <boost/tokenizer.hpp>
#include <fstream>
#include "layout/elf.hpp"
#include "layout/link_record.hpp"
#include "layout/stand_in.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::layout {

namespace {

// With the content of each @FILE in its place, and each -L joined to its folder.
std::vector<std::string> plain_arguments(const std::vector<std::string>& words, const fs::path& folder) {
    std::vector<std::string> plain;
    const auto add = [&](const std::string& word) {
        (!plain.empty() && plain.back() == "-L" ? plain.back() : plain.emplace_back()) += word;
    };
    for (const std::string& word : words) {
        if (!word.starts_with('@') || !fs::is_regular_file(folder / word.substr(1))) {
            add(word);
            continue;
        }
        const std::string text = read_file(folder / word.substr(1));
        using Quoting = boost::escaped_list_separator<char>;
        for (const std::string& inner : boost::tokenizer<Quoting>(text, Quoting("\\", " \t\r\n", "\"'"))) {
            if (!inner.empty()) add(inner);
        }
    }
    return plain;
}

// Takes the last -o out of the words.
fs::path take_output(std::vector<std::string>& words) {
    fs::path output = "a.out";
    for (auto flag = words.begin(); (flag = std::find(flag, words.end(), "-o")) + 1 < words.end();
         flag = words.erase(flag, flag + 2))
        output = flag[1];
    return output;
}

// What the compiler tells its linker, and no secret.
bool is_for_the_linker(const std::string& variable) {
    static const Regex name(
        R"(\A(?:PATH|COLLECT_\w+|(?:COMPILER|LIBRARY|LD_LIBRARY|LD_RUN)_PATH|GCC_EXEC_PREFIX|SOURCE_DATE_EPOCH)\z)");
    return name.is_in(variable);
}

class InputKeeper {
public:
    InputKeeper(const LinkRecord& link, fs::path build) : link_(&link), build_(std::move(build)) {}

    void keep_all() const {
        fs::create_directories(place_of(link_->command.folder));
        for (const std::string& word : link_->command.words) {
            const fs::path path = word.substr(start_of_path(word));
            if (!is_of_the_build(path)) continue;
            if (word.starts_with("-L")) {
                keep_libraries_in(link_->command.folder / path);
            } else {
                keep(link_->command.folder / path);
            }
        }
    }

private:
    // The system's and the toolchain's files stay where they are.
    [[nodiscard]] bool is_of_the_build(const fs::path& path) const {
        return !path.empty() &&
               (path.is_relative() || lies_in(path, build_) || lies_in(path, fs::temp_directory_path()));
    }

    [[nodiscard]] fs::path place_of(const fs::path& path) const {
        return link_->inputs() / path.relative_path();
    }

    void keep_libraries_in(const fs::path& folder) const {
        fs::create_directories(place_of(folder));
        for (const std::string& word : link_->command.words) {
            if (word.starts_with("-l:")) keep(folder / word.substr(3));
            if (!word.starts_with("-l")) continue;
            for (const char* ending : {"a", "so"})
                keep(folder / fmt::format("lib{}.{}", word.substr(2), ending));
        }
    }

    // A hard link takes no room. Should the file change later, the check before the first layout finds that
    // out.
    void keep(const fs::path& file) const {
        std::error_code error;
        if (!fs::is_regular_file(file, error) || fs::exists(place_of(file))) return;
        fs::create_directories(place_of(file).parent_path());
        fs::create_hard_link(fs::canonical(file), place_of(file), error);
        if (error) fs::copy_file(file, place_of(file), fs::copy_options::skip_existing);
        for (const fs::path& member : thin_members(file)) keep(member);
    }

    const LinkRecord* link_;
    fs::path build_;
};

}  // namespace

void record_link(process::Command command, const fs::path& links) {
    command.words = plain_arguments(command.words, command.folder);
    const fs::path output = (command.folder / take_output(command.words)).lexically_normal();
    if (const Elf64_Half type = elf_type_of(output); type != ET_EXEC && type != ET_DYN) return;
    std::erase_if(command.environment,
                  [](const auto& variable) { return !is_for_the_linker(variable.first); });
    // Named after the output, so that an incremental build replaces its earlier link.
    const LinkRecord link{std::move(command), output.filename(), code_digest(read_file(output)),
                          links / fmt::format("{:016x}", std::hash<std::string>()(output))};
    remove_tree(link.folder);
    InputKeeper(link, links.parent_path()).keep_all();
    link.save();
}

void run_as_recorder(const std::vector<std::string>& words) {
    const std::string links = process::variable(links_variable);
    if (!links.empty() && !words.empty())
        record_link({words, fs::current_path(), process::inherited_environment()}, links);
}

}  // namespace regress::layout
