#include "packages/conda.hpp"

#include <fmt/core.h>

#include "formats/json_document.hpp"
#include "packages/python_manager.hpp"
#include "packages/site_packages.hpp"
#include "shell/paths.hpp"
#include "shell/secrets.hpp"
#include "util/files.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"
#include "util/temporary_folder.hpp"

namespace regress::packages {
namespace {

using formats::JsonValue;

// The channel, name, version and build.
Regex::Groups parts_of_url(std::string_view url) {
    static const Regex parts(
        R"(\A(\w+://.+)/[\w-]+/([^/]+)-([^-/]+)-([^-/]+)\.(?:conda|tar\.bz2)(?:#[\w:]+)?\z)");
    return parts.find(url);
}

void add_conda_package(Package package, PackageSet& set) {
    package.follows = package.name == "python_abi";
    shell::note_secrets_in(package.record);
    const Regex::Groups parts = parts_of_url(package.record);
    if (!parts.empty() && !contains(set.sources, parts[1])) set.sources.emplace_back(parts[1]);
    set.add(package);
}

Package package_in_record(const JsonValue& json) {
    return {json.text_at("name"), json.text_at("version"),
            json.text_at(json.has("build_string") ? "build_string" : "build"), json.text_at("url")};
}

// A build for another Python stands for whichever build of its kind suits this one.
std::string spec_for(const Package& package, const PackageSet& set) {
    if (package.version.empty()) return package.name;
    const Package* python = set.find(interpreter_name);
    const std::vector<std::string> numbers = split(python != nullptr ? python->version + "." : ".", '.');
    const std::string own = python_of(package);
    const bool is_exact = !package.build.empty() && (own.empty() || own == numbers[0] + numbers[1]);
    return fmt::format("{}={}={}", package.name, package.version,
                       is_exact ? package.build : flavour_of(package) + "*");
}

PackageSet those_of_pip(PackageSet set) {
    std::erase_if(set.packages, [](const auto& each) { return !each.second.is_from_pip; });
    set.sources.clear();
    return set;
}

class Conda : public Manager {
public:
    [[nodiscard]] std::string name() const override {
        for (const char* program : {"micromamba", "mamba"}) {
            if (is_on_path(program)) return program;
        }
        return "conda";
    }

    [[nodiscard]] PackageSet solve(const PackageSet& pinned, const PackageSet& preferred) const override {
        PackageSet request = pinned;
        for (;;) {
            PackageSet solved = solve_once(request);
            const std::size_t before = request.packages.size();
            for (const auto& [name, package] : solved.packages) {
                const Package* wish = preferred.find(name);
                if (wish != nullptr && !are_same(wish, &package)) request.packages.emplace(name, *wish);
            }
            if (request.packages.size() == before) return solved;
        }
    }

    [[nodiscard]] std::vector<std::string> versions(const PackageSet& context, const Package& from,
                                                    const Package& to) const override {
        if (from.is_from_pip)
            return with_python(context, [&](const PackageSet& like) {
                return python_manager(false).versions(like, from, to);
            });
        const JsonValue answer =
            json_from({"search", from.name}, context, "list the releases of " + from.name);
        const std::vector<JsonValue> builds =
            answer.has("result") ? answer.at("result").items_at("pkgs") : answer.items_at(from.name);
        return transformed(builds, [](const JsonValue& build) { return build.text_at("version"); });
    }

    void install(const PackageSet& set, const fs::path& folder) const override {
        const TemporaryFolder scratch;
        const fs::path list = scratch.path() / "packages.txt";
        write_cached_file(list, list_text(set));
        // `create` would enter it in the user's list of their environments.
        write_cached_file(folder / "conda-meta/history", "");
        run({"install", "--yes", "--quiet", "--no-deps", "--prefix", folder, "--file", list}, set,
            "install the packages");
        python_manager(false).add(those_of_pip(set), folder);
    }

    [[nodiscard]] PackageSet installed_in(const fs::path& folder) const override {
        static const Regex in_site_packages("site-packages/(.*)");
        PackageSet set{this, fs::current_path()};
        for (const fs::path& file : shell::paths_matching(folder, "conda-meta/*.json")) {
            const JsonValue json = JsonValue::parse(read_file(file), file, "install that package again");
            Package package = package_in_record(json);
            for (const JsonValue& each : json.items_at("files")) {
                const std::string path = each.text();
                if (const Regex::Groups found = in_site_packages.find(path); !found.empty())
                    package.modules.insert(module_of(found[1]));
            }
            package.modules.erase("");
            add_conda_package(std::move(package), set);
        }
        for (Package package : distributions_in(folder)) {
            const auto is_its = [&](const auto& each) {
                return each.second.version == package.version &&
                       std::ranges::includes(each.second.modules, package.modules);
            };
            package.is_from_pip = true;
            if (std::ranges::none_of(set.packages, is_its)) set.add(package);
        }
        return set;
    }

    void pack(const PackageSet& context, const std::string& name, const fs::path& checkout,
              const fs::path& folder) const override {
        with_python(context, [&](const PackageSet& like) {
            python_manager(false).pack(like, name, checkout, folder);
        });
    }

    [[nodiscard]] Package packed_in(const fs::path& folder, const Package& like) const override {
        const std::set<fs::path> wheels = shell::paths_matching(folder, "*.whl");
        // conda may know it by another name.
        const std::string name =
            wheels.empty() ? like.name : split(wheels.begin()->filename().native(), '-').front();
        Package package = python_manager(false).packed_in(folder, {name});
        package.is_from_pip = true;
        return package;
    }

    [[nodiscard]] Params lock_files(const PackageSet& set, const fs::path& lock,
                                    const FileReader& /*read*/) const override {
        if (!those_of_pip(set).packages.empty())
            throw TransientFailure(
                fmt::format("{} cannot name a package that is built from its sources", lock.string()));
        return {{lock, list_text(set)}};
    }

    // With what the packages' scripts set when it is activated.
    [[nodiscard]] Environment variables(const fs::path& folder) const override {
        Environment set{{"CONDA_PREFIX", folder},
                        {"VIRTUAL_ENV", ""},
                        {"PYTHONHOME", ""},
                        {"PYTHONDONTWRITEBYTECODE", ""},
                        {"PYTHONNOUSERSITE", "1"}};
        if (!fs::exists(folder / "etc/conda/activate.d")) return set;
        const auto variables_after = [&](const std::string& line) {
            return split(ask({"bash", "-c", R"(PATH=$CONDA_PREFIX/bin:$PATH; )" + line + "env -0"}, folder,
                             "activate the environment", set),
                         '\0');
        };
        const std::vector<std::string> before = variables_after("");
        for (const std::string& each : variables_after(
                 R"(for file in etc/conda/activate.d/*.sh; do . "$PWD/$file" >/dev/null 2>&1; done; )")) {
            const std::string variable = each.substr(0, each.find('='));
            if (!contains(before, each) && variable != "SHLVL")
                set[variable] = each.substr(variable.size() + 1);
        }
        return set;
    }

private:
    std::string run(std::vector<std::string> words, const PackageSet& set,  // NOLINT(modernize-use-nodiscard)
                    const std::string& task) const {
        words.insert(words.begin(), name());
        if (!set.sources.empty()) words.emplace_back("--override-channels");
        for (const std::string& channel : set.sources) words.insert(words.end(), {"--channel", channel});
        // micromamba takes this only from a file.
        const TemporaryFolder scratch;
        const fs::path settings = scratch.path() / "settings.yml";
        write_cached_file(settings, "add_pip_as_python_dependency: false\n");
        const Environment variables{{own_variable("CONDARC").empty() ? "CONDARC" : "MAMBARC", settings},
                                    {"CONDA_REGISTER_ENVS", "false"}};
        return ask(words, set.home, task, variables);
    }

    [[nodiscard]] JsonValue json_from(std::vector<std::string> words, const PackageSet& set,
                                      const std::string& task) const {
        words.emplace_back("--json");
        const std::vector<JsonValue> found =
            JsonValue::find_all(run(words, set, task), name() + "'s answer", "update it");
        if (found.empty())
            throw TransientFailure(fmt::format("{} gave no answer when asked to {}", name(), task));
        return found.back();
    }

    [[nodiscard]] PackageSet solve_once(const PackageSet& request) const {
        const TemporaryFolder scratch;
        std::vector<std::string> words{"create", "--yes", "--dry-run", "--prefix",
                                       scratch.path() / "environment"};
        for (const auto& [name, package] : request.packages) {
            if (!package.is_from_pip && !package.follows) words.push_back(spec_for(package, request));
        }
        PackageSet solved = those_of_pip(request);
        solved.sources = request.sources;
        for (const JsonValue& each :
             json_from(words, request, "solve the packages").at("actions").items_at("LINK")) {
            if (solved.find(each.text_at("name")) == nullptr)
                add_conda_package(package_in_record(each), solved);
        }
        return solved;
    }

    // conda's own answers lack the URLs.
    static std::string list_text(PackageSet set) {
        std::erase_if(set.packages, [](const auto& each) { return each.second.is_from_pip; });
        const bool is_explicit = std::ranges::all_of(set.packages, [](const auto& each) {
            const Regex::Groups parts = parts_of_url(each.second.record);
            return !parts.empty() && parts[4] == each.second.build;
        });
        std::string text = is_explicit ? "@EXPLICIT\n" : "";
        for (const auto& [name, package] : set.packages)
            text += (is_explicit ? package.record : spec_for(package, set)) + "\n";
        return text;
    }

    // pip must be asked by a Python of the same version.
    template <typename Work>
    auto with_python(const PackageSet& context, Work work) const  // NOLINT(modernize-use-nodiscard)
        -> decltype(work(context)) {
        const TemporaryFolder scratch;
        PackageSet bare{this, context.home, context.sources};
        bare.take(interpreter_name, context);
        install(solve(bare, context), scratch.path() / "environment");
        PackageSet like{&python_manager(false), context.home};
        like.add(interpreter_at(scratch.path() / "environment/bin/python", context.home));
        return work(like);
    }
};

}  // namespace

const Manager& conda() {
    static const Conda manager;
    return manager;
}

bool is_conda_list(const std::string& text) {
    static const Regex sign(R"(^\s*(?:@EXPLICIT|[\w.-]+=[^=\s]+=\w+)\s*$|^\w+://\S+\.conda(?:#\S*)?\s*$)");
    return sign.is_in(text);
}

PackageSet read_conda_list(const std::string& text, const fs::path& file, const fs::path& home) {
    static const Regex exported(R"(\A([\w.-]+)=([^=\s]+)=(\w+)\z)");
    // micromamba puts the last of these above its list.
    static const Regex idle(R"(\A(?:\z|#|@EXPLICIT|List of packages in environment))");
    PackageSet set{&conda(), home};
    for (std::size_t number = 0; const std::string& whole : split(text, '\n')) {
        ++number;
        const std::string line(trim(whole));
        if (idle.is_in(line)) continue;
        if (const Regex::Groups url = parts_of_url(line); !url.empty()) {
            add_conda_package({std::string(url[2]), std::string(url[3]), std::string(url[4]), line}, set);
        } else if (const Regex::Groups spec = exported.find(line); !spec.empty() && spec[3] == "pypi_0") {
            set.add({.name = normal_name(spec[1]), .version = std::string(spec[2]), .is_from_pip = true});
        } else if (!spec.empty()) {
            add_conda_package({std::string(spec[1]), std::string(spec[2]), std::string(spec[3])}, set);
        } else {
            throw FileError("{}:{}: '{}' names no package; give what 'conda list --explicit' prints",
                            file.string(), number, shorten(printable(line), 60));
        }
    }
    return set;
}

}  // namespace regress::packages
