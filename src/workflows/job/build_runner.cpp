#include "workflows/job/build_runner.hpp"

#include "build/build.hpp"
#include "build/sources.hpp"
#include "git/repository.hpp"
#include "measure/command_runner.hpp"
#include "results/metrics.hpp"
#include "util/folders.hpp"

namespace regress::job {
namespace {

class BuildRunner : public measure::Runner {
public:
    BuildRunner(plan::Side side, const plan::Planned& planned, const fs::path& scratch)
        : side_(std::move(side)),
          build_(build::build_for(side_, planned)),
          sources_(side_, git::project_root(side_.spec->folder)),
          home_(scratch / "timed") {}

    measure::Sample run(const measure::Placement& placement) override {
        remove_tree(home_);
        fs::create_directories(home_);
        sources_.copy_to(home_ / "tree");
        const measure::RunSetup setup{
            .name = build_.subject(),
            .command = build_.command_in(build_.tree_at(home_ / "tree", home_ / "prefix")),
            .timeout = build_.spec().timeout};
        const process::Outcome outcome = measure::run_once(setup, placement, nullptr);
        remove_tree(home_);
        return {.values = {{metrics::build, outcome.wall}, {metrics::wall, outcome.wall}},
                .several_cores = outcome.several_cores};
    }

private:
    plan::Side side_;
    build::Build build_;
    build::Sources sources_;
    fs::path home_;
};

}  // namespace

std::unique_ptr<measure::Runner> build_runner(const plan::Side& side, const plan::Planned& planned,
                                              const fs::path& scratch) {
    return std::make_unique<BuildRunner>(side, planned, scratch);
}

}  // namespace regress::job
