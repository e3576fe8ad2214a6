#include "packages/requirements.hpp"

#include <fmt/core.h>

#include "shell/secrets.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::packages {
namespace {

class RequirementsReader {
public:
    RequirementsReader(const FileReader& read, fs::path home) : read_(&read), home_(std::move(home)) {}

    void read(const fs::path& file, std::vector<std::string>& into, const std::string& named_at) {
        static const Regex comment(R"((?:\A|\s)#.*)");
        static const Regex of_one_package(R"(\s+--(?:hash|config-settings|global-option)\b.*)");
        const std::optional<std::string> bytes = (*read_)(file);
        if (!bytes)
            throw FileError("{}: '{}' does not exist; name a requirements file", named_at, file.string());
        if (!seen_.insert({file.lexically_normal(), &into}).second) return;
        std::string line;
        for (std::size_t number = 0; const std::string& piece : split(decode_text(*bytes, file), '\n')) {
            ++number;
            line += trim(piece);
            if (line.ends_with('\\') && !line.starts_with('#')) {
                line.back() = ' ';
                continue;
            }
            comment.replace_all(line, "");
            of_one_package.replace_all(line, "");
            if (!trim(line).empty())
                add(std::string(trim(line)), file, into, fmt::format("{}:{}", file.string(), number));
            line.clear();
        }
    }

    Requirements found;

private:
    void add(const std::string& line, const fs::path& file, std::vector<std::string>& into,
             const std::string& place) {
        static const Regex option(R"(\A(-\w|--[\w-]+)[\s=]*(.*))");
        static const Regex archive(R"(\A[^\s@:]+\.(?:whl|zip|tar\.\w+)\z)");
        static const Regex folder(R"(\A(?:[./]|file:|[\w.\[\],-]+\s*@\s*file:|[\w.-]+/))");
        static const Regex requirement(
            R"(\A(?:[\w+]+://|\w[\w.-]*\s*(?:\[[^\]]*\])?\s*(?:\z|[(;@<>]|[=!~]=)))");
        // What `pip list` prints.
        static const Regex listed(R"(\A(\w[\w.-]*)\s+(\d[\w.+!]*)\z)");
        static const Regex heading(R"(\A(?:Package\s+Version|-{3,}[-\s]*)\z)");
        if (heading.is_in(line)) return;
        shell::note_secrets_in(line);
        if (const Regex::Groups parts = option.find(line); !parts.empty()) {
            add_option(std::string(parts[1]), std::string(parts[2]), file, into, place);
        } else if (archive.is_in(line)) {
            into.push_back(home_ / line);
        } else if (folder.is_in(line) &&
                   !archive.is_in(line.substr(line.rfind('/') + 1, line.find('#') - line.rfind('/') - 1))) {
            found.projects.push_back(line);
        } else if (const Regex::Groups cells = listed.find(line); !cells.empty()) {
            into.push_back(fmt::format("{}=={}", cells[1], cells[2]));
        } else if (requirement.is_in(line)) {
            into.push_back(line);
        } else {
            throw FileError(
                "{}: '{}' is no requirement; give a requirements file, uv.lock, package-lock.json, what "
                "'conda list --explicit' prints, or an environment's folder",
                place, shorten(printable(line), 60));
        }
    }

    void add_option(const std::string& name, const std::string& value, const fs::path& file,
                    std::vector<std::string>& into, const std::string& place) {
        if (name == "-r" || name == "--requirement") {
            read(file.parent_path() / value, into, place);
        } else if (name == "-c" || name == "--constraint") {
            read(file.parent_path() / value, found.constraints, place);
        } else if (name == "-e" || name == "--editable") {
            // One from another repository is installed as any other.
            const bool is_remote =
                value.find('+') < value.find("://") && value.find("://") != std::string::npos;
            (is_remote ? into : found.projects).push_back(is_remote ? value : "-e " + value);
        } else if (name == "-f" || name == "--find-links") {
            found.sources.push_back("--find-links=" + (value.find("://") != std::string::npos
                                                           ? value
                                                           : (home_ / value).string()));
        } else if (name != "--require-hashes") {
            found.sources.push_back((name == "-i" ? "--index-url" : name) +
                                    (value.empty() ? "" : "=" + value));
        }
    }

    const FileReader* read_;
    fs::path home_;
    std::set<std::pair<fs::path, const void*>> seen_;
};

}  // namespace

Requirements read_requirements(const fs::path& file, const FileReader& read, const fs::path& home) {
    RequirementsReader reader(read, home);
    reader.read(file, reader.found.wanted, "--packages");
    return std::move(reader.found);
}

std::optional<Package> pin_in(std::string_view line) {
    static const Regex pin(R"(\A(\w[\w.-]*)\s*(?:===?\s*([^\s;*,]+)|@\s*(\S+))\s*\z)");
    static const Regex of_a_wheel(R"(/[\w.]+-(\d[^-/]*)-[^/]*\.whl)");
    const Regex::Groups found = pin.find(line);
    if (found.empty()) return std::nullopt;
    if (found[3].empty()) return Package{normal_name(found[1]), std::string(found[2])};
    const Regex::Groups wheel = of_a_wheel.find(found[3]);
    return Package{normal_name(found[1]), wheel.empty() ? "0" : std::string(wheel[1]), std::string(found[3])};
}

std::string line_for(const Package& package) {
    if (!package.build.empty()) return fmt::format("{} @ {}", package.name, package.build);
    return package.name + (package.version.empty() ? "" : "==" + package.version);
}

std::string requirements_text(const std::vector<std::string>& sources,
                              const std::vector<std::string>& lines) {
    std::string text;
    bool has_index = false;
    for (const std::string& source : sources) {
        const bool is_extra = source.starts_with("--index-url") && std::exchange(has_index, true);
        text += (is_extra ? "--extra" + source.substr(1) : source) + "\n";
    }
    return text + join(lines, "\n") + "\n";
}

}  // namespace regress::packages
