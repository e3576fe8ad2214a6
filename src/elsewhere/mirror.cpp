#include "elsewhere/mirror.hpp"

#include <fstream>
#include <set>

#include "git/git.hpp"
#include "process/launch.hpp"
#include "process/lock.hpp"
#include "process/signals.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"

namespace regress::elsewhere {
namespace {

constexpr int record_version = 1;

// Differs once anything has touched the file.
std::string stamp_of_file(const struct stat& status) {
    return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
}

class Mirror {
public:
    Mirror(fs::path top, const Message& listing)
        : top_(std::move(top)), files_(listing.at("files")), repositories_(listing.at("repositories")) {
        if (!fs::exists(record_file())) return;
        const Message record = Message::from_msgpack(read_file(record_file()), true, false);
        if (record.contains("version") && record["version"] == record_version)
            record.at("known").get_to(known_);
    }

    // Removes what does not belong, makes the folders and links, and gives the files that are lacking.
    std::vector<std::string> prepare() {
        for (const auto& [path, file] : files_) {
            for (fs::path above = S_ISDIR(file.mode) ? fs::path(path) : fs::path(path).parent_path();
                 folders_.insert(above).second;)
                above = above.parent_path();
        }
        remove_strays("/");
        for (const fs::path& folder : folders_) fs::create_directories(below(top_, folder));
        std::vector<std::string> lacking;
        for (const auto& [path, file] : files_) {
            // A link on the way to a file that was named has become a folder.
            if (folders_.contains(path)) continue;
            const fs::path copy = below(top_, path);
            if (S_ISLNK(file.mode) && !fs::is_symlink(copy)) fs::create_symlink(file.id, copy);
            if (!S_ISREG(file.mode)) continue;
            holds(path, file) ? finish(path, file) : lacking.push_back(path);
        }
        return lacking;
    }

    void take(const Message& piece) {
        const std::string path = piece.at("path");
        const fs::path copy = below(top_, path);
        if (!open_.is_open()) {
            fs::remove(copy);
            open_.open(copy, std::ios::binary);
        }
        open_ << piece.at("bytes").get_ref<const std::string&>();
        if (piece.at("is_last")) open_.close();
        if (!open_) throw fs::filesystem_error("cannot write", copy, {errno, std::generic_category()});
        if (!open_.is_open()) finish(path, files_.at(path));
    }

    void forget(const std::string& path) { files_.erase(path); }

    void close() {
        if (has_changed_) {
            for (const std::string& tree : repositories_) refresh_index(below(top_, tree));
        }
        std::map<std::string, std::pair<std::string, std::string>> known;
        for (const auto& [path, file] : files_) {
            if (struct stat status{}; S_ISREG(file.mode) && !file.id.starts_with(by_name) &&
                                      lstat(below(top_, path).c_str(), &status) == 0)
                known[path] = {stamp_of_file(status), file.id};
        }
        if (known == known_) return;
        std::string packed;
        Message::to_msgpack({{"version", record_version}, {"known", known}}, packed);
        write_file(record_file(), packed);
        // So that whatever the job changes gets another stamp.
        touch_at_next_tick(record_file());
    }

private:
    [[nodiscard]] fs::path record_file() const { return top_.parent_path() / "record"; }

    void remove_strays(const fs::path& folder) {
        std::error_code none;
        fs::permissions(below(top_, folder), fs::perms::owner_all, fs::perm_options::add, none);
        for (const fs::directory_entry& entry : fs::directory_iterator(below(top_, folder), none)) {
            const fs::path path = folder / entry.path().filename();
            const fs::file_status status = entry.symlink_status();
            const auto listed = folders_.contains(path) ? files_.end() : files_.find(path);
            if (fs::is_directory(status) && folders_.contains(path)) {
                remove_strays(path);
            } else if (listed == files_.end() ||
                       !(S_ISLNK(listed->second.mode)
                             ? fs::is_symlink(status) && fs::read_symlink(entry) == listed->second.id
                             : fs::is_regular_file(status))) {
                fs::is_directory(status) ? remove_tree(entry) : static_cast<void>(fs::remove(entry));
            }
        }
    }

    [[nodiscard]] bool holds(const std::string& path, const ListedFile& file) const {
        struct stat status{};
        if (lstat(below(top_, path).c_str(), &status) != 0) return false;
        if (file.id.starts_with(by_name)) return file.id == fmt::format("{}{}", by_name, status.st_size);
        if (const auto known = known_.find(path);
            known != known_.end() && known->second.first == stamp_of_file(status))
            return known->second.second == file.id;
        return access(below(top_, path).c_str(), R_OK) == 0 && id_of_content(below(top_, path)) == file.id;
    }

    // Only what differs is set, since a baseline asks when a file was last touched.
    void finish(const std::string& path, const ListedFile& file) {
        constexpr std::int64_t second = 1'000'000'000;
        const fs::path copy = below(top_, path);
        struct stat status{};
        lstat(copy.c_str(), &status);
        const auto known = known_.find(path);
        const bool is_untouched = known != known_.end() && known->second.first == stamp_of_file(status);
        has_changed_ = has_changed_ || (!is_untouched && !file.id.starts_with(by_name));
        if (status.st_mode != file.mode) chmod(copy.c_str(), file.mode & ACCESSPERMS);
        // An index that was refreshed keeps the date that git gave it.
        const bool is_refreshed =
            is_untouched && copy.filename() == "index" && fs::exists(copy.parent_path() / "HEAD");
        if (file.written <= 0 || write_time(copy) == file.written || is_refreshed) return;
        has_changed_ = true;
        const std::array<timespec, 2> times{
            {{0, UTIME_OMIT}, {file.written / second, file.written % second}}};
        utimensat(AT_FDCWD, copy.c_str(), times.data(), 0);
    }

    // Or every question to git would read all files again. If it fails, that is all that happens.
    static void refresh_index(const fs::path& tree) {
        process::launch({{"git", "-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null",
                          "update-index", "-q", "--refresh"},
                         tree,
                         git::without_git_location(inherited_environment())},
                        {.own_watchdog = true});
    }

    fs::path top_;
    std::map<std::string, ListedFile> files_;
    std::vector<std::string> repositories_;
    std::set<fs::path> folders_;
    std::map<std::string, std::pair<std::string, std::string>> known_;  // the stamp and the id of each file
    std::ofstream open_;
    bool has_changed_ = false;
};

}  // namespace

fs::path top_of_mirror(const fs::path& far_home, const std::string& name) {
    return far_home / "projects" / name / "copy";
}

Descriptor receive_files(const Message& listing, const fs::path& home, Wire& wire) {
    const fs::path top = top_of_mirror(home, listing.at("name"));
    process::Backoff backoff(
        [&] { wire.send({{"kind", "step"}, {"text", "Waiting for another job of this project there"}}); });
    Descriptor lock = process::wait_for_lock(top.parent_path(), process::Hold::alone, backoff);
    touch(top.parent_path());
    Mirror mirror(top, listing);
    const std::vector<std::string> lacking = mirror.prepare();
    wire.send({{"kind", "lacking"}, {"paths", lacking}});
    Progress quiet;
    for (bool is_done = lacking.empty(); !is_done;) {
        const Message message = wire.expect("pieces", quiet);
        for (const Message& piece : message.at("pieces")) mirror.take(piece);
        for (const Message& path : message.at("changed")) mirror.forget(path);
        is_done = message.at("is_last");
    }
    mirror.close();
    return lock;
}

}  // namespace regress::elsewhere
