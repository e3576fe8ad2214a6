#include "workflows/job/venue_runner.hpp"

#include "build/build.hpp"
#include "git/repository.hpp"
#include "results/note_kinds.hpp"

namespace regress::job {
namespace {

class VenueRunner : public measure::Runner {
public:
    VenueRunner(std::unique_ptr<measure::Runner> runner, process::Venue& venue, bool has_own_cpus)
        : runner_(std::move(runner)), venue_(&venue), has_own_cpus_(has_own_cpus) {}

    measure::Sample run(const measure::Placement& given) override {
        measure::Placement placement = given;
        placement.slot = venue_;
        // Two containers on one machine then share a core, as any pair does.
        if (!has_own_cpus_ && !std::ranges::includes(venue_->cpus(), placement.cpus))
            placement.cpus = {venue_->cpu()};
        for (int losses = 0;;) {
            try {
                if (losses > 0) runner_->run(placement);  // to warm up again
                return runner_->run(placement);
            } catch (const process::NodeLost& lost) {
                if (++losses == process::most_losses)
                    throw std::runtime_error(
                        fmt::format("the connection to {} was lost in {} runs in a row ({}); run the same "
                                    "command again when it is steady",
                                    venue_->node(), losses, lost.what()));
            }
        }
    }

private:
    std::unique_ptr<measure::Runner> runner_;
    process::Venue* venue_;
    bool has_own_cpus_;
};

}  // namespace

BuiltVenue built_venue(const plan::Side& side, const plan::Planned& planned, process::Executor& executor) {
    const settings::SideSpec& own = *side.spec;
    const settings::VenueSpec spec = own.venue.value_or(settings::VenueSpec());
    const build::Build build{&side, spec.build, build::placeholders_of(side, planned.id)};
    const std::string via = shell::fill_command(spec.via, side.values);
    const fs::path folder = own.folder.lexically_relative(git::project_root(own.folder));
    process::Venue& venue =
        executor.venue(via, fmt::format("{}\n{}", folder.string(), build.line.empty() ? "" : build.text()));
    const Machine& machine = venue.machine();
    BuiltVenue built{&venue, {}, note::venue(via, machine.host, machine.cpu, machine.system)};
    built.tree.top = venue.project();
    built.tree.folder = folder == "." ? venue.project() : venue.project() / folder;
    built.tree.prefix = venue.scratch_folder();
    if (build.line.empty()) return built;
    const process::Outcome outcome = venue.build(build.command_in(built.tree), own.build.timeout);
    if (!outcome.problem.empty())
        throw TransientFailure(
            process::with_output(fmt::format("{} {}", build.subject(), outcome.problem), outcome));
    return built;
}

std::unique_ptr<measure::Runner> venue_runner(std::unique_ptr<measure::Runner> runner, process::Venue& venue,
                                              bool has_own_cpus) {
    return std::make_unique<VenueRunner>(std::move(runner), venue, has_own_cpus);
}

}  // namespace regress::job
