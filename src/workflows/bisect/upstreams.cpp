#include "workflows/bisect/upstreams.hpp"

#include "git/clones.hpp"
#include "git/digest.hpp"
#include "git/reader.hpp"
#include "packages/package.hpp"
#include "packages/versions.hpp"
#include "shell/secrets.hpp"
#include "util/failure.hpp"
#include "util/folders.hpp"

namespace regress::bisect {
namespace {

constexpr std::string_view tag_prefix = "refs/tags/";

std::vector<std::string> words_of_pin(const std::string& text) {
    // An id may be a part of a URL, as in …/archive/ID.tar.gz.
    static const Regex id(R"(\b[0-9a-f]{7,64}\b)");
    static const Regex word(R"(\w[\w.+-]*\w)");
    std::vector<std::string> words;
    for (const Regex* kind : {&id, &word}) {
        for (const Regex::Groups& found : kind->find_all(text)) words.emplace_back(found[0]);
    }
    return words;
}

}  // namespace

Upstreams::Upstreams(const settings::BisectOptions& request, const fs::path& folder) {
    const fs::path project = git::project_root(folder);
    for (const auto& [file, place] : request.pins) {
        const fs::path whole = (folder / file).lexically_normal();
        if (!lies_in(whole, project))
            throw OptionError(option::pin, "'{}' lies outside the project; name one of its files", file);
        pins.emplace(whole.lexically_relative(project), open(place, option::pin, project));
    }
    for (const auto& [name, place] : request.sources)
        sources.emplace(name, open(place, option::source, project));
}

Upstreams::Named Upstreams::open(const std::string& place, const settings::Option& option,
                                 const fs::path& project) {
    static const Regex url(R"(\A(?:\w+://|[\w.-]+@[\w.-]+:))");
    static const Regex last_part(R"(([^/:]+?)(?:\.git)?/*\z)");
    const bool is_url = url.is_in(place);
    const fs::path path = place.starts_with("~/") ? own_variable("HOME") + place.substr(1) : place;
    if (!is_url && !fs::exists(path / ".git") && !fs::exists(path / "objects"))
        throw OptionError(option, "'{}' is no git repository; give the top folder of a clone, or a URL",
                          place);
    const std::string whole = is_url ? place : fs::canonical(path).string();
    const Regex::Groups found = last_part.find(whole);
    const std::string name(found.empty() ? whole : found[1]);
    if (!is_url)
        return {name, fs::exists(path / ".git") ? git::Repository(whole) : git::Repository::bare(whole)};

    shell::note_secrets_in(place);
    store::CacheEntry& entry =
        clones_.emplace_back(store::Cache(store::cache_folder())
                                 .claim_free(store::CacheKind::checkouts, git::Digest().add(place).text()));
    const fs::path clone = entry.folder() / "clone";
    try {
        if (!entry.record()) {
            entry.empty();
            git::clone_bare(place, clone);
        } else {
            git::fetch_into_bare(place, clone);
        }
    } catch (const TransientFailure& failure) {
        throw OptionError(option, "check the URL, or give a clone's folder; {}", failure.what());
    }
    entry.keep({.project = project, .title = "a clone of " + name});
    return {name, git::Repository::bare(clone)};
}

std::optional<PinnedCommit> commit_only_in(const std::string& text, const std::string& other,
                                           const git::Repository& repository) {
    static const Regex id(R"(\A[0-9a-f]{7,64}\z)");
    const std::vector<std::string> others = words_of_pin(other);
    const std::set<std::string> known(others.begin(), others.end());
    for (const std::string& word : words_of_pin(text)) {
        if (known.contains(word)) continue;
        if (const auto commit = repository.find(id.is_in(word) ? word : std::string(tag_prefix) + word))
            return PinnedCommit{word, commit->id};
    }
    return std::nullopt;
}

std::optional<Commit> commit_of_release(const std::string& name, const std::string& version,
                                        const git::Repository& repository) {
    static const Regex with_id(R"([+.-](?:g|git)?\.?([0-9a-f]{7,40})\b)");
    static const Regex of_a_release(R"(\Arefs/tags/(.*?)[-_/@]?[vV]?(\d[\w.+-]*)\z)");
    for (const Regex::Groups& found : with_id.find_all(version)) {
        if (auto commit = repository.find(std::string(found[1]))) return commit;
    }
    // In a repository of several packages, the others' tags have the same numbers.
    std::optional<Commit> found;
    for (const auto& [tag, id] : repository.reader().tags()) {
        const Regex::Groups parts = of_a_release.find(tag);
        if (parts.empty() || std::is_neq(packages::compare_versions(std::string(parts[2]), version)))
            continue;
        const std::string owner = packages::normal_name(parts[1]);
        const bool names_it = !owner.empty() && packages::normal_name(name).ends_with(owner);
        if (names_it || (!found && (owner.empty() || owner.starts_with("rel") || owner == "version")))
            found = repository.find(tag);
    }
    return found;
}

}  // namespace regress::bisect
