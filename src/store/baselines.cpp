#include "store/baselines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/own_json.hpp"
#include "results/errors.hpp"
#include "store/files.hpp"
#include "text/printable.hpp"
#include "text/spelling.hpp"

namespace regress {
namespace fs = std::filesystem;

fs::path Baselines::path_of(const std::string& name) const {
    constexpr std::size_t longest_name = 200;
    if (name.empty() || name.size() > longest_name || name.starts_with('.') ||
        name.find('/') != std::string::npos || printable(name) != name) {
        throw UsageError(fmt::format(
            "'{}' cannot name a baseline; use a short name like v1.4, with no slash and no leading dot",
            name));
    }
    return folder_ / (name + ".json");
}

std::vector<std::string> Baselines::names() const {
    std::vector<std::string> names;
    std::error_code no_folder;
    for (const fs::path& file : fs::directory_iterator(folder_, no_folder)) {
        if (file.extension() == ".json") names.push_back(file.stem());
    }
    std::ranges::sort(names);
    return names;
}

Baseline Baselines::load(const std::string& name) const {
    const bool is_path = name.find('/') != std::string::npos;
    const fs::path path = is_path ? fs::path(name) : path_of(name);
    if (!is_path && !fs::exists(path)) {
        throw UsageError(
            fmt::format("unknown baseline '{}' in {}; {}", name, folder_.string(),
                        suggest(name, names(), "there are none yet, so make one with regress record NAME")));
    }
    const JsonValue json = JsonValue::parse(read_file(path), fs::proximate(path),
                                            "restore the file, or delete it and record the baseline again");
    const JsonValue version = json.at("baseline_version");
    if (version.count() > format_version) {
        throw FileError(fmt::format(
            "{}: this baseline has format version {}, and this regress knows only {}; upgrade regress",
            version.place(), version.count(), format_version));
    }
    if (version.count() == 0) version.reject("a format version");

    Baseline baseline{.name = name, .folder = json.at("folder").text(), .recording = read_recording(json)};
    for (const JsonValue& option : json.at("recipe").members()) {
        for (const JsonValue& value : option.items())
            baseline.recipe[std::string(option.key())].push_back(value.text());
    }
    return baseline;
}

void Baselines::require_savable(const std::string& name) const {
    require_writable(path_of(name));
    if (fs::exists(path_of(name))) std::ignore = load(name);
}

void Baselines::save(const Baseline& baseline) const {
    require_savable(baseline.name);
    Json json{{"baseline_version", format_version}, {"recipe", baseline.recipe}, {"folder", baseline.folder}};
    json.update(to_json(baseline.recording));
    write_file(path_of(baseline.name), to_text(json));
}

}  // namespace regress
