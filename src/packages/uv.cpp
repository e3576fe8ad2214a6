#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "packages/python_manager.hpp"
#include "packages/site_packages.hpp"
#include "packages/uv_lock.hpp"
#include "packages/versions.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"
#include "util/temporary_folder.hpp"

namespace regress::packages {
namespace {

class Uv : public PythonManager {
public:
    [[nodiscard]] std::string name() const override { return "uv"; }

    [[nodiscard]] Package default_interpreter(const fs::path& home) const override {
        const std::string output = ask({"uv", "python", "find", "--system"}, home, "find a Python");
        return interpreter_at(split(trim(output), '\n').back(), home);
    }

    // It has no command that lists them, so it is asked for the newest below each.
    [[nodiscard]] std::vector<std::string> versions(const PackageSet& context, const Package& from,
                                                    const Package& to) const override {
        const auto without_local = [](const std::string& version) { return split(version, '+').front(); };
        const bool goes_up = std::is_lt(compare_versions(from.version, to.version));
        std::string range =
            fmt::format("{}>={},<={}", from.name, without_local((goes_up ? from : to).version),
                        without_local((goes_up ? to : from).version));
        const TemporaryFolder scratch;
        const fs::path list = scratch.path() / "range.txt";
        const std::string prereleases =
            is_prerelease(from.version) || is_prerelease(to.version) ? "allow" : "disallow";
        std::vector<std::string> found;
        try {
            for (;; range += ",!=" + without_local(found.back())) {
                write_cached_file(list, requirements_text(context.sources, {range}));
                found.push_back(
                    resolve(context, {list, "--no-deps", "--prerelease", prereleases}, scratch.path())
                        .at(0)
                        .version);
            }
        } catch (const Refusal&) {
            return found;
        }
    }

    void pack(const PackageSet& context, const std::string& name, const fs::path& checkout,
              const fs::path& folder) const override {
        ask({"uv", "build", "--wheel", "--python", interpreter_of(context), "--out-dir", folder, checkout},
            context.home, "build " + name);
    }

    [[nodiscard]] Params lock_files(const PackageSet& set, const fs::path& lock,
                                    const FileReader& read) const override {
        if (lock.filename() != uv_lock_name) return PythonManager::lock_files(set, lock, read);
        const TemporaryFolder scratch;
        write_cached_file(
            scratch.path() / "pyproject.toml",
            fmt::format("[project]\nname = 'mix-of-packages'\nversion = '0'\nrequires-python = '=={}'\n"
                        "dependencies = {}\n",
                        set.packages.at(interpreter_name).version, nlohmann::json(lines_for(set)).dump()));
        std::vector<std::string> words{"uv", "lock", "--python", interpreter_of(set)};
        append(words, set.sources);
        ask(words, scratch.path(), "lock the packages", {{"UV_FROZEN", ""}, {"UV_LOCKED", ""}});
        return {{lock, spliced_uv_lock(read(lock).value_or(""), read_file(scratch.path() / uv_lock_name))}};
    }

private:
    [[nodiscard]] std::vector<Package> resolve(const PackageSet& like,
                                               const std::vector<std::string>& options,
                                               const fs::path& scratch) const override {
        // It would prefer the versions of an earlier result.
        const fs::path result = scratch / "solved.txt";
        fs::remove(result);
        std::vector<std::string> words{"uv",
                                       "pip",
                                       "compile",
                                       "--no-header",
                                       "--no-annotate",
                                       "--quiet",
                                       "--generate-hashes",
                                       "--python",
                                       interpreter_of(like),
                                       "--output-file",
                                       result};
        append(words, options);
        ask(words, like.home, "solve the packages");
        std::vector<Package> found;
        const auto from_disk = [](const fs::path& file) { return std::optional(read_file(file)); };
        for (const std::string& line : read_requirements(result, from_disk, like.home).wanted) {
            const std::optional<Package> package = pin_in(line);
            if (!package)
                throw TransientFailure(
                    fmt::format("uv gave '{}', which names no package; write it as NAME @ URL", line));
            found.push_back(*package);
        }
        static const Regex name_or_hash(R"(^\w|--hash=(\S+))");
        const std::string text = read_file(result);
        for (std::size_t seen = 0; const Regex::Groups& each : name_or_hash.find_all(text)) {
            if (each[1].empty()) {
                ++seen;
            } else {
                found.at(seen - 1).hashes.emplace_back(each[1]);
            }
        }
        return found;
    }

    void make_environment(const PackageSet& like, const fs::path& folder) const override {
        ask({"uv", "venv", "--no-project", "--python", interpreter_of(like), folder}, like.home,
            "make an environment", {{"UV_VENV_SEED", ""}});
    }

    [[nodiscard]] std::vector<std::string> installer(const fs::path& /*folder*/) const override {
        return {"uv", "pip"};
    }
};

}  // namespace

const Manager& uv() {
    static const Uv manager;
    return manager;
}

}  // namespace regress::packages
