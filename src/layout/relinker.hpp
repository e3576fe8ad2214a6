#pragma once

#include <functional>
#include <string>
#include "layout/link_record.hpp"
#include "stats/random.hpp"

namespace regress::layout {

// Links one program or library again, each time with other padding. It writes only into its scratch folder.
class Relinker {
public:
    // Runs a command, and throws Failure unless it succeeds.
    using Launch = std::function<void(const process::Command&)>;

    // Links it once without padding, and throws Failure unless a run cannot tell the result from `file`. So
    // what is measured is the build's own program, whatever has happened to it or to the record's inputs.
    Relinker(LinkRecord link, fs::path file, fs::path scratch, Launch launch);

    // The file that the build made.
    [[nodiscard]] const fs::path& original() const { return original_; }

    // Gives the new file, which replaces the last one.
    fs::path link_with_padding(stats::Random& random) { return link(&random); }

private:
    fs::path link(stats::Random* random);
    void copy_inputs(stats::Random* random) const;
    void use_run_path(const std::string& run_path);
    [[noreturn]] void refuse(const std::string& part) const;
    [[nodiscard]] fs::path inputs() const { return scratch_ / "inputs"; }

    LinkRecord link_;
    fs::path original_;
    fs::path scratch_;
    Launch launch_;
};

}  // namespace regress::layout
