#include <fmt/core.h>

#include "formats/json_document.hpp"
#include "packages/python_manager.hpp"
#include "packages/site_packages.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"
#include "util/temporary_folder.hpp"

namespace regress::packages {
namespace {

Package package_in_report(const formats::JsonValue& item) {
    Package package{normal_name(item.at("metadata").text_at("name")), item.at("metadata").text_at("version")};
    const formats::JsonValue origin = item.at("download_info");
    if (const auto archive = origin.find("archive_info"); archive && archive->has("hash")) {
        std::ranges::replace(package.hashes.emplace_back(archive->text_at("hash")), '=', ':');
    }
    if (item.text_at("is_direct") != "true") return package;
    package.build = origin.text_at("url");
    if (const auto from = origin.find("vcs_info"))
        package.build =
            fmt::format("{}+{}@{}", from->text_at("vcs"), package.build, from->text_at("commit_id"));
    if (origin.has("subdirectory")) package.build += "#subdirectory=" + origin.text_at("subdirectory");
    return package;
}

class Pip : public PythonManager {
public:
    [[nodiscard]] std::string name() const override { return "pip"; }

    [[nodiscard]] Package default_interpreter(const fs::path& home) const override {
        return interpreter_at("python3", home);
    }

    [[nodiscard]] std::vector<std::string> versions(const PackageSet& context, const Package& from,
                                                    const Package& /*to*/) const override {
        static const Regex of_the_index(R"(\A--(?:(?:extra-)?index-url|find-links|no-index|trusted-host))");
        static const Regex listed("^Available versions: (.*)");
        std::vector<std::string> words{"index", "versions", "--pre", from.name};
        for (const std::string& line : split(requirements_text(context.sources, {}), '\n')) {
            if (of_the_index.is_in(line)) words.push_back(line);
        }
        const TemporaryFolder scratch;
        const std::string output =
            ask_within(context, scratch.path(), words, "list the releases of " + from.name);
        require_answers(output, name());
        const Regex::Groups found = listed.find(output);
        return transformed(found.empty() ? std::vector<std::string>() : split(found[1], ','),
                           [](const std::string& each) { return std::string(trim(each)); });
    }

    void pack(const PackageSet& context, const std::string& name, const fs::path& checkout,
              const fs::path& folder) const override {
        const TemporaryFolder scratch;
        ask_within(context, scratch.path(), {"wheel", "--no-deps", "--wheel-dir", folder, checkout},
                   "build " + name);
    }

private:
    // pip answers for the Python that runs it.
    // NOLINTNEXTLINE(modernize-use-nodiscard)
    std::string ask_within(const PackageSet& like, const fs::path& scratch,
                           const std::vector<std::string>& arguments, const std::string& task) const {
        make_environment(like, scratch / "environment");
        std::vector<std::string> words = installer(scratch / "environment");
        append(words, arguments);
        return ask(words, like.home, task, only_into_the_environment);
    }

    [[nodiscard]] std::vector<Package> resolve(const PackageSet& like,
                                               const std::vector<std::string>& options,
                                               const fs::path& scratch) const override {
        const fs::path report = scratch / "report.json";
        std::vector<std::string> words{"install", "--dry-run", "--report", report, "-r"};
        append(words, options);
        ask_within(like, scratch, words, "solve the packages");
        return transformed(
            formats::JsonValue::parse(read_file(report), "pip's report", "install pip 22.3 or later")
                .items_at("install"),
            package_in_report);
    }

    void make_environment(const PackageSet& like, const fs::path& folder) const override {
        ask({interpreter_of(like), "-I", "-m", "venv", "--without-pip", folder}, like.home,
            "make an environment");
    }

    [[nodiscard]] std::vector<std::string> installer(const fs::path& folder) const override {
        return {is_on_path("pip") || !is_on_path("pip3") ? "pip" : "pip3", "--python", folder / "bin/python"};
    }
};

}  // namespace

const Manager& pip() {
    static const Pip manager;
    return manager;
}

}  // namespace regress::packages
