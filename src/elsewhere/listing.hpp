// The files that are to be on the far side. Each keeps its whole path there, below one folder, so that paths
// which lead out of the project stay right.
#pragma once

#include <sys/stat.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "elsewhere/wire.hpp"
#include "util/fs.hpp"

namespace regress::elsewhere {

struct ListedFile {
    mode_t mode = 0;
    std::int64_t written = 0;  // nanoseconds since 1970; 0 for any time
    std::string id;            // equal for equal content; a link's target

    bool operator==(const ListedFile&) const = default;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListedFile, mode, written, id)

// Starts the id of a file whose name is a digest of its content already.
inline constexpr std::string_view by_name = "size ";

std::string id_of_content(const fs::path& file);

// `path` below the folder that stands for our /.
inline fs::path below(const fs::path& top, const fs::path& path) {
    return top / path.relative_path();
}

class Listing {
public:
    explicit Listing(fs::path far_top) : far_top_(std::move(far_top)) {}

    // A link stays a link, and a folder comes without what it holds. Anything else, or nothing, is passed
    // over.
    void add(const fs::path& path);

    void add_folder(const fs::path& path) { files_[path] = {S_IFDIR}; }

    // Follows links, and takes all that a folder holds.
    void add_whole(const fs::path& path, bool is_named_by_content = false);

    // In place of what we have there.
    void add_text(const fs::path& path, std::string text);

    [[nodiscard]] fs::path far_path(const fs::path& path) const { return below(far_top_, path); }
    [[nodiscard]] const std::map<std::string, ListedFile>& files() const { return files_; }

    [[nodiscard]] bool is_as_listed(const std::string& path) const;

    // Null if the file itself is to be read.
    [[nodiscard]] const std::string* text_of(const std::string& path) const;

    std::vector<fs::path> repositories;  // their working trees

private:
    fs::path far_top_;
    std::map<std::string, ListedFile> files_;
    std::map<std::string, std::string> texts_;
};

// What a job needs there.
struct Cargo {
    fs::path root;
    std::vector<fs::path> bare;    // folders and links that must exist, whatever they hold or lead to
    std::vector<fs::path> extras;  // that go even if they are ignored, or lie outside
};

// The project as git sees it, with the data of its repositories. Refuses a root that holds the user's home.
Listing list_project(const Cargo& cargo, const fs::path& far_top);

// One job measures one working tree, however often and to however many places it is sent. Throws UsageError
// if the files differ from those of the first call.
void require_as_at_first(const Listing& listing);

}  // namespace regress::elsewhere
