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
    BuildRunner(plan::Side side, const plan::Planned& planned, build::BuildCache& cache)
        : side_(std::move(side)),
          build_(cache.supplied(build::build_for(side_, planned))),
          sources_(side_, git::project_root(side_.spec->folder), build_.lock_files),
          home_(cache.scratch_folder() / "timed"),
          cache_(&cache) {}

    measure::Sample run(const measure::Placement& placement) override {
        remove_tree(home_);
        fs::create_directories(home_);
        sources_.copy_to(home_ / "tree");
        const build::BuildTree tree = build_.tree_at(home_ / "tree", home_ / "prefix");
        cache_->furnish(build_, tree, tree.top);
        measure::RunSetup setup{.name = build_.subject(),
                                .command = cache_->isolated().command_for(build_, tree),
                                .timeout = build_.spec().timeout};
        setup.command.environment["CCACHE_DISABLE"] = setup.command.environment["SCCACHE_RECACHE"] = "1";
        setup.command.environment.erase("CCACHE_NODISABLE");
        setup.command.environment["GOCACHE"] = home_ / "go";
        const process::Outcome outcome = measure::run_once(setup, placement, nullptr);
        remove_tree(home_);
        return {.values = {{metrics::build, outcome.wall}, {metrics::wall, outcome.wall}},
                .several_cores = outcome.several_cores,
                .files = outcome.files};
    }

private:
    plan::Side side_;
    build::Build build_;
    build::Sources sources_;
    fs::path home_;
    build::BuildCache* cache_;
};

}  // namespace

std::unique_ptr<measure::Runner> build_runner(const plan::Side& side, const plan::Planned& planned,
                                              build::BuildCache& cache) {
    return std::make_unique<BuildRunner>(side, planned, cache);
}

}  // namespace regress::job
