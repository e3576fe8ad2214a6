#include "build/recipe.hpp"

#include <fmt/core.h>

#include <fstream>
#include <ranges>

#include "util/files.hpp"
#include "util/strings.hpp"

namespace regress::build {
namespace {

constexpr const char* recipe_name = "recipe";
constexpr const char* recipe_version = "1";

std::optional<Params> read_recipe(const fs::path& home, const std::string& commit) {
    // Another job may remove it at any time.
    std::ifstream file(home / recipe_name);
    const std::vector<std::string> fields = split(std::string(std::istreambuf_iterator(file), {}), '\0');
    if (fields.size() < 2 || fields[0] != recipe_version || fields[1] != commit) return std::nullopt;
    Params parts;
    for (std::size_t name = 2; name + 1 < fields.size(); name += 2) parts[fields[name]] = fields[name + 1];
    return parts;
}

}  // namespace

Recipe& Recipe::add(const std::string& name, std::string_view text) {
    whole_.add(text);
    if (!text.empty()) parts_[name].add(text);
    return *this;
}

Recipe& Recipe::add(const std::string& name, const std::vector<std::string>& texts) {
    whole_.add(texts);
    parts_[name].add(texts);
    return *this;
}

Recipe& Recipe::add_content(const std::string& name, const fs::path& path) {
    const git::Digest content = git::Digest().add_content(path);
    whole_.append(content);
    parts_[name].append(content);
    return *this;
}

Recipe& Recipe::add(const Recipe& inner) {
    whole_.add(inner.text());
    for (const auto& [name, part] : inner.parts_) parts_[name].append(part);
    return *this;
}

void Recipe::write(const fs::path& home, const std::string& commit) const {
    std::vector<std::string> fields{recipe_version, commit};
    for (const auto& [name, part] : parts_) fields.insert(fields.end(), {name, part.text()});
    write_cached_file(home / recipe_name, join(fields, std::string(1, '\0')));
}

std::string Recipe::against_cached(const std::vector<fs::path>& homes, const std::string& commit) const {
    constexpr std::size_t most_named = 3;
    std::optional<std::vector<std::string>> fewest;
    for (const fs::path& home : homes) {
        std::optional<Params> then = read_recipe(home, commit);
        if (!then) continue;
        std::vector<std::string> names;
        for (const auto& [name, part] : parts_) {
            const auto earlier = then->extract(name);
            if (!earlier || earlier.mapped() != part.text()) names.push_back(name);
        }
        for (const std::string& gone : std::views::keys(*then)) names.push_back(gone);
        if (!fewest || names.size() < fewest->size()) fewest = std::move(names);
    }
    if (!fewest || fewest->empty()) return "";
    const std::size_t others = fewest->size() - std::min(fewest->size(), most_named);
    fewest->resize(fewest->size() - others);
    return fmt::format("it differs in {}{}", join(*fewest, ", "),
                       others > 0 ? fmt::format(" and {} more", others) : "");
}

}  // namespace regress::build
