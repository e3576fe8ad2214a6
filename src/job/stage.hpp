#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "job/plan.hpp"
#include "job/sides.hpp"
#include "measure/command_runner.hpp"
#include "measure/runner.hpp"
#include "process/placeholders.hpp"
#include "repo/workspace.hpp"
#include "results/progress.hpp"

namespace regress {

// The top of the user's project: its git working tree, or else the folder itself.
std::filesystem::path project_root(const std::filesystem::path& folder);

// Makes sides ready to run: checks them out and builds them, each once. They last as long as the stage.
class Stage {
public:
    Stage(const Settings& settings, Progress& progress);

    // Throws Failure if the side cannot be checked out or built.
    Contender contender(const Side& side, const Planned& planned);

    // The plan's benchmarks, for one side or two.
    std::vector<Benchmark> benchmarks(const Plan& plan, const std::vector<Side>& sides);

    [[nodiscard]] std::size_t builds() const { return builds_; }
    [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }
    [[nodiscard]] const Params& device_models() const { return device_models_; }

private:
    struct Site {
        std::filesystem::path tree;
        std::filesystem::path folder;  // where commands start
        std::filesystem::path prefix;
    };

    const Site& site_for(const Side& side, const Planned& planned);
    Site make_site(const Side& side, bool at_top);
    void fill_tree(const Side& side, const std::filesystem::path& tree);
    void build(const std::string& line, const Side& side, const Site& site, const Params& params);
    [[nodiscard]] Command command_at(const Site& site, const std::string& line, const Params& params) const;

    const Settings* settings_;
    Progress* progress_;
    std::filesystem::path root_;
    std::optional<Workspace> workspace_;
    std::map<std::pair<std::string, Params>, Site> sites_;
    std::size_t builds_ = 0;
    std::set<std::string> warnings_;
    Params device_models_;
};

}  // namespace regress
