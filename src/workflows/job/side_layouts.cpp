#include "workflows/job/side_layouts.hpp"

#include <fmt/core.h>
#include <algorithm>
#include "layout/relinker.hpp"
#include "results/units.hpp"
#include "stats/random.hpp"
#include "util/clock.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"
#include "workflows/job/isolation.hpp"

namespace regress::job {

namespace {

class SideLayouts : public measure::Layouts {
public:
    // `program` is all that a run uses, or empty if a trace must show that.
    SideLayouts(JobContext& job, build::BuildTree tree, fs::path program)
        : job_(&job), tree_(std::move(tree)), program_(std::move(program)) {}

    const Survey& survey(measure::SideRunner& side) override {
        if (survey_) return *survey_;
        constexpr double least_seconds = 300;
        Survey found{.most_seconds = std::max(least_seconds, tree_.seconds)};
        // A link that takes longer would leave too few layouts.
        timeout_ = found.most_seconds / 3;
        try {
            found.seconds = find_links(side);
        } catch (const Failure& failure) {
            found.obstacle = failure.what();
        }
        return survey_.emplace(std::move(found));
    }

    process::Substitutes draw(bool is_new) override {
        if (!is_new && !current_.empty()) return current_;
        current_.clear();
        for (layout::Relinker& relinker : relinkers_) {
            // A server is known by this name, so each layout has its own.
            fs::path file = relinker.link_with_padding(random_);
            fs::path& named = current_[relinker.original()] = file;
            fs::rename(file, named += std::to_string(++drawn_));
        }
        return current_;
    }

private:
    // Gives the seconds that linking them takes.
    double find_links(measure::SideRunner& side) {
        if (tree_.links.empty() && !program_.empty())
            throw Failure("the variants are compiled into one program; with --rev it can be linked again");
        if (tree_.links.empty()) throw Failure("only what --build links can be linked again");
        if (program_.empty() && !side.files) trace_run(*job_, side, tree_);
        const std::set<fs::path> used =
            program_.empty() ? side.files.value_or(process::FileTrace()).read : std::set{program_};
        double seconds = 0;
        for (const fs::path& file : used) {
            if (!lies_in(file, tree_.top) && !lies_in(file, tree_.prefix)) continue;
            if (auto link = layout::find_link(tree_.links, file)) {
                const double start = steady_seconds();
                relinkers_.emplace_back(std::move(*link), file, job_->builder.cache().scratch_folder(),
                                        std::bind_front(&SideLayouts::launch, this));
                seconds += steady_seconds() - start;
            }
        }
        if (relinkers_.empty()) throw Failure("the runs use nothing that the build linked with gcc or clang");
        random_ = stats::Random(job_->padding.next());
        return seconds;
    }

    void launch(const process::Command& command) const {
        const process::Outcome outcome = job_->sampler.launch_untimed(command, timeout_);
        if (outcome.timed_out()) throw TransientFailure("one link takes over " + format_duration(timeout_));
        if (!outcome.problem.empty())
            throw TransientFailure(fmt::format(
                "linking again failed: {}",
                outcome.last_lines.empty() ? outcome.problem : split(outcome.last_lines, '\n').front()));
    }

    JobContext* job_;
    build::BuildTree tree_;
    fs::path program_;
    std::optional<Survey> survey_;
    double timeout_ = 0;
    std::vector<layout::Relinker> relinkers_;
    stats::Random random_{0};
    process::Substitutes current_;
    std::size_t drawn_ = 0;
};

}  // namespace

std::shared_ptr<measure::Layouts> layouts_of(const plan::Side& side, const plan::Planned& planned,
                                             const build::BuildTree& tree, JobContext& job) {
    return std::make_shared<SideLayouts>(
        job, tree, planned.is_compiled_in() ? command_of(side, planned, tree).words.front() : "");
}

}  // namespace regress::job
