#pragma once

#include <fmt/core.h>

#include <string>

#include "tests/support/sandbox.hpp"

namespace regress {

inline std::string entry_for(const std::string& name, const std::string& run) {
    return fmt::format("[[benchmark]]\nname = '{}'\nrun = '{}'\nextract = '([0-9]+)'\n", name, run);
}

// A project on a branch `work`, which has not yet left main.
struct GatedProject : Sandbox {
    explicit GatedProject(const std::string& more = "") {
        write("cost", "100");
        configure(more);
        commit("root");
        base = commit("base");
        shell("git checkout -qb work");
    }

    void configure(const std::string& more) const {
        write("regress.toml", entry_for("parser", "cat cost") + more);
    }

    // NOLINTNEXTLINE(modernize-use-nodiscard)
    std::string cost(int value, const std::string& subject = "change") const {
        write("cost", std::to_string(value));
        return commit(subject);
    }

    [[nodiscard]] Ran ci(const std::string& options = "", const std::string& before = "") const {
        return run(before + " regress ci --format json " + options);
    }

    std::string base;
};

}  // namespace regress
