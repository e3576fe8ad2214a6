// Cargo, Go and Maven.
#include <fmt/core.h>

#include "settings/starter_kinds.hpp"
#include "shell/words.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::settings {
namespace {

// Before 0.5, criterion takes whole seconds only.
std::string criterion_options(const ProjectFiles& files) {
    static const Regex old(
        R"((?:criterion\s*=\s*(?:\{[^}]*version\s*=\s*)?|criterion"?\]?\s*version\s*=\s*)["'][~^=]?0\.[1-4]\b)");
    const bool is_old = !files.matching(Regex(R"(\ACargo\.(?:toml|lock)\z)"), old).empty();
    return fmt::format(
        " -- --noplot --warm-up-time {} --measurement-time {} --sample-size 10 --nresamples 1001",
        is_old ? "1" : "0.2", is_old ? "1" : "0.5");
}

// From a module's folder: its own classes, then its dependencies and the other modules.
constexpr const char* java_in_module =
    R"x(java -cp "target/test-classes:target/classes:$(cat target/classpath)")x";

}  // namespace

Findings look_at_cargo(const ProjectFiles& files) {
    const Regex manifest(R"(\ACargo\.toml\z)");
    std::string choice;
    std::string criterion;
    if (!files.matching(manifest, Regex(R"(\bcriterion\b)")).empty()) {
        // Named, since the library's own harness would refuse criterion's options.
        static const Regex bench(R"x(^\[\[bench\]\][^\[]*?\bname\s*=\s*"([^"]+)")x");
        for (const fs::path& file : files.matching(manifest, bench)) {
            for (const std::string& name : all_captured(bench, files.text_of(file)))
                choice += " --bench " + shell::quote(name);
        }
        if (!choice.empty()) criterion = criterion_options(files);
    } else if (files.matching(Regex(R"(\.rs\z)"), Regex(R"(#\[(?:divan::)?bench\b)")).empty()) {
        return {"cargo build --release --workspace"};
    }
    return {"cargo bench --workspace --no-run" + choice,
            {{"cargo", "cargo bench --workspace" + choice + criterion, "auto"}}};
}

Findings look_at_go(const ProjectFiles& files) {
    std::set<std::string> packages;
    for (const fs::path& file : files.matching(Regex(R"(_test\.go\z)"), Regex("^func Benchmark")))
        packages.insert(file.parent_path());
    if (packages.empty()) return {"go build ./..."};
    // Compiled beforehand, so that no run waits for the linker.
    const std::vector<std::string> builds = transformed(packages, [](const std::string& package) {
        return shell::command_line(
            {"go", "test", "-c", "-o", fs::path(package) / "bench.test", "./" + package});
    });
    return {join(builds, " && "), transformed(packages, [&](const std::string& package) {
                return Suggestion{package.empty() ? "go" : package,
                                  "./bench.test -test.run='^$' -test.bench=. -test.benchtime=100ms", "auto",
                                  package};
            })};
}

Findings look_at_maven(const ProjectFiles& files) {
    static const Regex package(R"(^\s*package\s+([\w.]+)\s*;)");
    const Regex java(R"(\.java\z)");
    // Not `install`: the sides would share the local repository.
    Findings findings{"mvn -B -q -DskipTests package"};
    std::set<std::string> modules;
    for (const fs::path& file :
         files.matching(java, Regex(R"(^\s*import\s+org\.openjdk\.jmh\.annotations\.)")))
        modules.insert(files.folder_with("pom.xml", file));
    for (const std::string& module : modules) {
        findings.benchmarks.push_back(
            {module.empty() ? "jmh" : module,
             java_in_module + std::string(" org.openjdk.jmh.Main -f 1 -wi 3 -w 200ms -i 3 -r 200ms -foe true "
                                          "-rf json -rff {output} {filter}"),
             "jmh", module});
    }
    for (const fs::path& file : files.matching(java, Regex(R"(\bstatic\s+void\s+main\s*\()"))) {
        if (!modules.empty() || !is_named_like_a_benchmark(file.stem().native())) continue;
        const std::string prefix = first_captured(package, files.text_of(file));
        const std::string name = (prefix.empty() ? "" : prefix + ".") + file.stem().string();
        findings.benchmarks.push_back({file.stem(), java_in_module + (" " + shell::quote(name)), "",
                                       files.folder_with("pom.xml", file)});
    }
    if (findings.benchmarks.empty()) return findings;
    const std::string list_dependencies = " dependency:build-classpath -Dmdep.outputFile=target/classpath";
    findings.build += list_dependencies;
    // A module that the top one does not list is a project of its own, and takes the others from a
    // repository.
    const std::string top = files.text_of("pom.xml");
    std::set<std::string> apart;
    for (const Suggestion& each : findings.benchmarks) {
        const std::string first = each.folder.substr(0, each.folder.find('/'));
        if (!first.empty() && !Regex("<module>\\s*" + escape_in_pattern(first) + "[/<]").is_in(top))
            apart.insert(each.folder);
    }
    if (apart.empty()) return findings;
    const std::string own_repository = "mvn -B -q -DskipTests -Dmaven.repo.local={prefix}/maven";
    findings.build = own_repository + " install" + list_dependencies;
    for (const std::string& module : apart)
        findings.build += fmt::format(" && {} -f {} package{}", own_repository,
                                      shell::quote(module + "/pom.xml"), list_dependencies);
    return findings;
}

}  // namespace regress::settings
