#include "workflows/ci/job_file.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "formats/json_document.hpp"
#include "util/files.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"
#include "workflows/ci/base.hpp"

namespace regress::ci {
namespace {

// A JSON string is a YAML one too.
std::string yaml_text(const std::string& text) {
    return formats::Json(text).dump(-1, ' ', false, formats::Json::error_handler_t::replace);
}

// The first line says how to copy the file by hand.
std::string without_first_line(std::string_view text) {
    return std::string(text.substr(text.find('\n') + 1));
}

std::string ref_or_main(std::string_view ref) {
    return ref.empty() ? "main" : std::string(ref);
}

std::string name_of_main_branch(const git::Repository& repository) {
    std::string branch = main_branch(repository);
    if (branch.empty() || branch == "origin/HEAD") {
        git::GitPlace place = repository.place();
        place.accepted_exits = {1, 128};
        branch = trim(git::run_git(
            place, {"symbolic-ref", "--quiet", "--short", branch.empty() ? "HEAD" : "refs/remotes/" + branch},
            "name the main branch"));
    }
    return ref_or_main(branch.starts_with("origin/") ? branch.substr(branch.find('/') + 1) : branch);
}

JobFile for_github(const git::Repository& repository, const std::string& source, const std::string& folder,
                   const Place& source_option) {
    static const Regex action(
        R"(\A(?:https://github\.com/)?(\w[\w-]*/[\w.-]+?)(?:\.git)?(?:[@#]([\w./+-]+))?\z)");
    const Regex::Groups found = action.find(source);
    if (found.empty())
        throw OptionError(source_option,
                          "'{}' is no repository on GitHub; give the one that holds regress, as OWNER/NAME "
                          "or OWNER/NAME@TAG",
                          source);
    std::string text = without_first_line(github_job());
    boost::replace_first(text, "OWNER/regress@main", fmt::format("{}@{}", found[1], ref_or_main(found[2])));
    boost::replace_first(text, "[main]",
                         "[" + yaml_text(escape(name_of_main_branch(repository), "+!")) + "]");
    if (folder != ".")
        text += fmt::format("        with:\n          working-directory: {}\n", yaml_text(folder));
    return {".github/workflows/performance.yml", text};
}

JobFile for_gitlab(const git::Repository& repository, const std::string& source, const std::string& folder,
                   const Place& source_option) {
    // Without a user's name or password, since the file is to be committed.
    static const Regex address(R"(\A(https?://[\w.:/~%+-]+)(?:#([\w./+-]+))?\z)");
    const Regex::Groups found = address.find(source);
    if (found.empty())
        throw OptionError(source_option,
                          " is no address that a job can clone; give that of the repository that holds "
                          "regress, without a login, as https://HOST/PATH or https://HOST/PATH#TAG");
    std::string text = without_first_line(gitlab_job());
    boost::replace_first(text, "REGRESS_FOLDER: .", "REGRESS_FOLDER: " + yaml_text(folder));
    boost::replace_first(text, "REGRESS_GIT_REF: main",
                         "REGRESS_GIT_REF: " + yaml_text(ref_or_main(found[2])));
    boost::replace_first(text, "https://example.org/regress.git", yaml_text(std::string(found[1])));
    if (!fs::exists(repository.root() / ".gitlab-ci.yml")) return {".gitlab-ci.yml", text};
    return {".gitlab/performance.yml", text,
            "Add '- local: .gitlab/performance.yml' under 'include:' in .gitlab-ci.yml."};
}

bool has_a_gate(const fs::path& file) {
    static const Regex gate(R"(\bregress ci\b|uses: *\S*regress\S*@)");
    std::error_code absent;
    return fs::is_regular_file(file, absent) && gate.is_in(read_file(file));
}

}  // namespace

JobFile job_file(const git::Repository& repository, const JobWanted& wanted, const Place& source_option) {
    const std::string folder = wanted.folder.lexically_relative(repository.root());
    if (folder.find('$') != std::string::npos)
        throw UsageError(
            "{}: a CI service would expand the $ in this folder's name; keep regress.toml in another",
            folder);
    return (wanted.service == "github" ? for_github : for_gitlab)(repository, wanted.source, folder,
                                                                  source_option);
}

std::string service_without_a_gate(const git::Repository& repository) {
    const fs::path& top = repository.root();
    std::error_code absent;
    for (const char* folder : {".github/workflows", ".gitlab"}) {
        for (const fs::directory_entry& file : fs::directory_iterator(top / folder, absent)) {
            if (has_a_gate(file)) return "";
        }
    }
    if (has_a_gate(top / ".gitlab-ci.yml")) return "";
    if (fs::exists(top / ".gitlab-ci.yml")) return "gitlab";
    if (fs::exists(top / ".github")) return "github";
    git::GitPlace place = repository.place();
    place.accepted_exits = {1};
    const std::string origin = git::run_git(place, {"config", "remote.origin.url"}, "name the remote");
    for (const char* service : {"github", "gitlab"}) {
        if (origin.find(service) != std::string::npos) return service;
    }
    return "";
}

}  // namespace regress::ci
