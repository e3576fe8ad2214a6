#include "layout/recorder.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/tokenizer.hpp>
#include "layout/elf.hpp"
#include "layout/link_record.hpp"
#include "layout/stand_in.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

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

// The files that a thin archive stands for, from its table of names. libelf does not know such archives.
std::vector<fs::path> thin_members(const fs::path& archive) {
    static const Regex table(R"((?s)\A!<thin>\n.*?// {14}[ \d]{42}`\n(.*))");
    const ElfFile file(archive);
    const Regex::Groups found = table.match_start(file.bytes());
    std::vector<fs::path> members;
    for (const std::string& line : split(found.empty() ? "" : found[1], '\n')) {
        if (line.ends_with('/')) members.push_back(archive.parent_path() / line.substr(0, line.size() - 1));
    }
    return members;
}

// Where the linker looks for the libraries that a library needs, before that library's own run path.
std::string search_path_of(process::Command link) {
    static const Regex flag(R"(^-(?:-?rpath(?:-link)?|R)[=\n]?(.+))");
    const std::string words = join(link.words, "\n");
    std::string path;
    for (const Regex::Groups& found : flag.find_all(words)) path.append(found[1]) += ':';
    return fmt::format("{}{}:{}:", path, link.environment["LD_RUN_PATH"],
                       link.environment["LD_LIBRARY_PATH"]);
}

// A hard link takes no room. Should the file change later, the check before the first layout finds that out.
// False if there is no such file, or it is kept already.
bool keep_as(const fs::path& file, const fs::path& place) {
    std::error_code error;
    if (!fs::is_regular_file(file, error) || fs::exists(place)) return false;
    fs::create_directories(place.parent_path());
    fs::create_hard_link(fs::canonical(file), place, error);
    if (error) fs::copy_file(file, place, fs::copy_options::skip_existing);
    return true;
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

    void keep(const fs::path& file) const {
        if (!keep_as(file, place_of(file))) return;
        for (const fs::path& member : thin_members(file)) keep(member);
        keep_needed_by(file);
    }

    // GNU ld reads these too, and what it finds in them decides the order of its tables.
    void keep_needed_by(const fs::path& file) const {
        const ElfFile library(file);
        for (const std::string& name : library.names(DT_NEEDED)) {
            for (std::string folder : split(search_path_of(link_->command) + library.run_path(), ':')) {
                for (const char* origin : {"$ORIGIN", "${ORIGIN}"})
                    boost::replace_all(folder, origin, file.parent_path().native());
                const fs::path found = link_->command.folder / folder / name;
                if (!folder.empty() && is_of_the_build(found) &&
                    keep_as(found, link_->needed() / found.filename()))
                    keep_needed_by(found);
            }
        }
    }

    const LinkRecord* link_;
    fs::path build_;
};

}  // namespace

void run_as_recorder(const std::vector<std::string>& words) {
    const fs::path links = own_variable(links_variable);
    if (links.empty() || words.empty()) return;
    process::Command command{plain_arguments(words, fs::current_path()), fs::current_path(),
                             inherited_environment()};
    const fs::path output = (command.folder / take_output(command.words)).lexically_normal();
    const ElfFile linked(output);
    if (!linked.is_linked()) return;
    std::erase_if(command.environment,
                  [](const auto& variable) { return !is_for_the_linker(variable.first); });
    // Named after the output, so that an incremental build replaces its earlier link.
    const LinkRecord link{std::move(command), output.filename(), linked.code_digest(),
                          links / fmt::format("{:016x}", std::hash<std::string>()(output))};
    remove_tree(link.folder);
    InputKeeper(link, links.parent_path()).keep_all();
    link.save();
}

}  // namespace regress::layout
