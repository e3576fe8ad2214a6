#include "packages/uv_lock.hpp"

#include <fmt/format.h>

#include "formats/toml.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::packages {
namespace {

using Node = toml::node_view<const toml::node>;

std::vector<Node> items_of(Node list) {
    std::vector<Node> items;
    for (std::size_t place = 0; list[place]; ++place) items.push_back(list[place]);
    return items;
}

std::string text_of(Node node) {
    return node.value_or(std::string());
}

bool is_local(Node package) {
    return package["source"]["editable"] || package["source"]["virtual"] || package["source"]["directory"];
}

std::string line_for_edge(Node edge) {
    const std::vector<std::string> extras = transformed(items_of(edge["extra"]), text_of);
    return text_of(edge["name"]) + (extras.empty() ? "" : fmt::format("[{}]", join(extras, ","))) +
           (edge["marker"] ? " ; " + text_of(edge["marker"]) : "");
}

std::string line_for_entry(Node entry, const fs::path& home) {
    static const Regex git_place(R"(\A([^?#]*)(?:\?(?:.*?(subdirectory=[^&#]*))?[^#]*)?#(\w+))");
    const Node source = entry["source"];
    Package package{text_of(entry["name"]), text_of(entry["version"]), text_of(source["url"])};
    if (source["path"]) package.build = "file://" + (home / text_of(source["path"])).string();
    const std::string git = text_of(source["git"]);
    if (const Regex::Groups found = git_place.find(git); !found.empty())
        package.build =
            fmt::format("git+{}@{}{}{}", found[1], found[3], found[2].empty() ? "" : "#", found[2]);
    const std::vector<std::string> forks = transformed(items_of(entry["resolution-markers"]), text_of);
    return line_for(package) + (forks.empty() ? "" : fmt::format(" ; ({})", join(forks, ") or (")));
}

void add_registry(const std::string& registry, const fs::path& home, std::vector<std::string>& sources) {
    // For the default index, the user's settings say where it is.
    if (registry.empty() || registry == "https://pypi.org/simple") return;
    const std::string source = registry.find("://") != std::string::npos
                                   ? "--extra-index-url=" + registry
                                   : "--find-links=" + (home / registry).string();
    if (!contains(sources, source)) sources.push_back(source);
}

// What comes before the first entry, then each entry.
std::vector<std::string> pieces_of(const std::string& lock) {
    static const Regex start(R"(^\[\[package\]\])");
    std::vector<std::string> pieces;
    std::size_t from = 0;
    for (const Regex::Groups& found : start.find_all(lock)) {
        pieces.push_back(lock.substr(from, start_of(found[0], lock) - from));
        from = start_of(found[0], lock);
    }
    pieces.push_back(lock.substr(from) + "\n");
    return pieces;
}

}  // namespace

Requirements read_uv_lock(const std::string& text, const fs::path& file, const fs::path& home) {
    toml::table lock;
    try {
        lock = toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw FileError("{}:{}: {}; let 'uv lock' write it anew", file.string(), error.source().begin.line,
                        error.description());
    }
    Requirements found;
    const std::vector<Node> entries = items_of(std::as_const(lock)["package"]);
    std::set<std::string> own;
    for (const Node entry : entries) {
        if (is_local(entry)) own.insert(text_of(entry["name"]));
    }
    if (own.empty()) throw FileError("{}: it names no project; let 'uv lock' write it anew", file.string());
    for (const Node entry : entries) {
        if (!is_local(entry)) {
            found.constraints.push_back(line_for_entry(entry, home));
            add_registry(text_of(entry["source"]["registry"]), home, found.sources);
            continue;
        }
        if (!entry["source"]["virtual"]) found.projects.push_back(text_of(entry["name"]));
        for (const Node edges : {entry["dependencies"], entry["dev-dependencies"]["dev"]}) {
            for (const Node edge : items_of(edges)) {
                if (!own.contains(text_of(edge["name"]))) found.wanted.push_back(line_for_edge(edge));
            }
        }
    }
    return found;
}

std::string spliced_uv_lock(const std::string& project, const std::string& other) {
    static const Regex name(R"x(^name = "([^"]+)")x");
    static const Regex local(R"(^source = \{ (?:editable|virtual|directory) )");
    std::map<std::string, std::string> others;
    for (const std::string& piece : pieces_of(other)) {
        if (piece.starts_with("[[") && !local.is_in(piece))
            others[std::string(name.find(piece).at(1))] += piece;
    }
    std::string text;
    for (const std::string& piece : pieces_of(project)) {
        if (!piece.starts_with("[[") || !others.contains(std::string(name.find(piece).at(1)))) text += piece;
    }
    // A name that had several versions now has one.
    for (const auto& [each, piece] : others) {
        Regex(fmt::format(R"x((\{{ name = "{}"), version = "[^"]*", source = \{{[^}}]*\}})x",
                          escape_in_pattern(each)))
            .replace_all(text, "\\1");
    }
    for (const auto& [each, piece] : others) text += piece;
    return text;
}

}  // namespace regress::packages
