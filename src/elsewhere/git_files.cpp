#include "elsewhere/git_files.hpp"

#include "git/conversion.hpp"
#include "git/git.hpp"
#include "shell/secrets.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::elsewhere {
namespace {

using Setting = std::pair<std::string, std::string>;

// The user's global ones too.
std::vector<Setting> settings_of(const fs::path& git_folder) {
    return transformed(
        git::git_list({git_folder, git_folder}, {"config", "--list", "-z"}, '\0', "list its settings"),
        [](const std::string& entry) {
            const std::size_t end = entry.find('\n');
            return Setting(entry.substr(0, end), end == std::string::npos ? "true" : entry.substr(end + 1));
        });
}

bool may_travel(const Setting& setting, const std::vector<Setting>& all) {
    static const Regex needed(
        R"(\A(?:core\.(?:repositoryformatversion|bare|worktree|filemode|symlinks|autocrlf|eol|sparsecheckout.*)|)"
        R"(index\.sparse|extensions\.\w+|filter\..+|branch\..+\.(?:remote|merge)|submodule\..+\.(?:active|ignore)|)"
        R"(remote\..+\.(?:fetch|promisor|partialclonefilter))\z)");
    static const Regex address(R"(\A(remote\..+)\.url\z)");
    static const Regex with_user(R"(\Ahttps?://[^/]*@)");
    const auto& [key, value] = setting;
    if (key == "extensions.worktreeconfig" || with_user.is_in(value) ||
        shell::with_secrets_masked(key + value) != key + value)
        return false;
    // A partial clone has to know where the rest is.
    const Regex::Groups remote = address.find(key);
    return remote.empty() ? needed.is_in(key)
                          : contains(all, Setting(std::string(remote[1]) + ".promisor", "true"));
}

std::string config_text(const std::vector<Setting>& settings, const Listing& listing) {
    // The far user's own settings must not decide these.
    std::string text =
        "[core]\n\tautocrlf = false\n\texcludesFile = /dev/null\n\tattributesFile = /dev/null\n";
    for (auto [key, value] : settings) {
        if (!may_travel({key, value}, settings)) continue;
        if (key == "core.worktree" && value.starts_with('/')) value = listing.far_path(value);
        const std::size_t first = key.find('.');
        const std::size_t last = key.rfind('.');
        const std::string inner =
            first == last ? ""
                          : fmt::format(" \"{}\"", escape(key.substr(first + 1, last - first - 1), R"("\)"));
        text += fmt::format("[{}{}]\n\t{} = \"{}\"\n", key.substr(0, first), inner, key.substr(last + 1),
                            join(split(escape(value, R"("\)"), '\n'), "\\n"));
    }
    return text;
}

void add_objects(const fs::path& folder, Listing& listing) {
    if (listing.files().contains(folder) || !fs::is_directory(folder)) return;
    listing.add_folder(folder);
    static const Regex of_objects(R"(/(?:[0-9a-f]{2}/[0-9a-f]+|pack/[^./][^/]*\.(?:pack|idx|promisor))\z)");
    for (const fs::path& inside :
         fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
        if (of_objects.is_in(inside.native())) listing.add_whole(inside, true);
    }

    const fs::path alternates = folder / "info/alternates";
    if (!fs::exists(alternates)) return;
    std::string text;
    for (const std::string& line : split(read_file(alternates), '\n')) {
        if (line.empty() || line.starts_with('#')) continue;
        const fs::path other = fs::weakly_canonical(folder / line);
        text += listing.far_path(other).string() + "\n";
        add_objects(other, listing);
    }
    listing.add_text(alternates, text);
}

// A pull notes its address there.
void hide_logins_in_logs(const fs::path& folder, Listing& listing) {
    static const Regex login(R"(://[^/\s@]+@)");
    std::error_code none;
    for (const fs::path& file : fs::recursive_directory_iterator(folder, none)) {
        std::string text = fs::is_regular_file(file) ? read_file(file) : "";
        if (!login.is_in(text)) continue;
        login.replace_all(text, "://");
        listing.add_text(file, std::move(text));
    }
}

// The user's own attributes count for less than any in the project, as those in core.attributesFile do.
std::string own_attributes_setting(const fs::path& tree, const fs::path& common, Listing& listing) {
    const fs::path file = git::own_attributes_file(tree);
    if (!fs::is_regular_file(file)) return "";
    const fs::path copy = common / "own-attributes";
    listing.add_text(copy, read_file(file));
    return fmt::format("[core]\n\tattributesFile = \"{}\"\n",
                       escape(listing.far_path(copy).native(), R"("\)"));
}

// Refs come before objects, so that a commit that is made meanwhile is either whole or unknown.
void add_own_files(const fs::path& folder, Listing& listing) {
    static const Regex needed(
        R"(\A(?:\w*HEAD|index|sharedindex\.\w+|packed-refs|shallow|refs|logs|reftable|info)\z)");
    for (const fs::path& inside : fs::directory_iterator(folder)) {
        if (needed.is_in(inside.filename().native())) listing.add_whole(inside);
    }
    hide_logins_in_logs(folder / "logs", listing);
    listing.add_whole(folder / "lfs/objects", true);
    add_objects(folder / "objects", listing);
}

// Those of submodules that other commits have are kept there too.
void add_modules(const fs::path& folder, Listing& listing) {
    std::error_code none;
    for (const fs::path& inside : fs::directory_iterator(folder, none)) {
        const bool is_repository = fs::exists(inside / "HEAD", none) && fs::exists(inside / "objects", none);
        if (is_repository) {
            add_own_files(inside, listing);
            listing.add_text(inside / "config", config_text(settings_of(inside), listing));
        }
        add_modules(is_repository ? inside / "modules" : inside, listing);
    }
}

// The repository's own folder, then the one that it shares with other worktrees.
std::pair<fs::path, fs::path> git_folders_of(const fs::path& tree) {
    const std::vector<std::string> lines = git::git_list(
        {tree / ".git", tree}, {"rev-parse", "--git-dir", "--git-common-dir"}, '\n', "name its folders");
    return {fs::canonical(tree / lines.at(0)), fs::canonical(tree / lines.at(1))};
}

}  // namespace

void add_repository(const fs::path& tree, Listing& listing) {
    if (contains(listing.repositories, tree)) return;
    listing.repositories.push_back(tree);
    const auto [own, common] = git_folders_of(tree);
    if (own != tree / ".git")
        listing.add_text(tree / ".git", "gitdir: " + listing.far_path(own).string() + "\n");
    if (own != common) {
        listing.add_text(own / "commondir", listing.far_path(common).string() + "\n");
        listing.add_text(own / "gitdir", listing.far_path(tree / ".git").string() + "\n");
    }
    for (const fs::path& folder : std::set{own, common}) {
        add_own_files(folder, listing);
        add_modules(folder / "modules", listing);
    }
    listing.add_text(common / "config",
                     config_text(settings_of(own), listing) + own_attributes_setting(tree, common, listing));

    // Without its empty folder, a submodule that is not set up would count as deleted.
    for (const std::string& entry :
         git::git_list({own, tree}, {"ls-files", "--stage", "-z"}, '\0', "list the index")) {
        if (!entry.starts_with("160000")) continue;
        const fs::path submodule = tree / entry.substr(entry.find('\t') + 1);
        listing.add(submodule);
        if (fs::exists(submodule / ".git")) add_repository(submodule, listing);
    }
}

GitNeed git_need_of(const fs::path& root) {
    if (!fs::exists(root / ".git")) return GitNeed::none;
    const auto is_newer_format = [](const Setting& each) {
        return each.first.starts_with("extensions.") && each.first != "extensions.worktreeconfig";
    };
    return std::ranges::any_of(settings_of(git_folders_of(root).first), is_newer_format)
               ? GitNeed::as_new_as_ours
               : GitNeed::any;
}

}  // namespace regress::elsewhere
