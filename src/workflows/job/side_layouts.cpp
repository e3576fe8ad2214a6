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
#include "workflows/job/isolated_runner.hpp"

namespace regress::job {

namespace {

class SideLayouts : public measure::Layouts {
public:
    // `program` is all that a run uses, or empty if a trace must show that.
    SideLayouts(JobContext& job, build::BuildTree tree, fs::path program)
        : job_(&job), tree_(std::move(tree)), program_(std::move(program)) {}

    const Survey& survey(measure::SideRunner& side) override {
        constexpr double least_seconds = 300;
        const double most_seconds = std::max(least_seconds, tree_.seconds);
        // A link that takes longer would leave too few layouts.
        if (!survey_) survey_ = survey_within(most_seconds / 3, side);
        if (!survey_)
            survey_ = {measure::Obstacle{"one link takes over " + format_duration(most_seconds / 3)}};
        survey_->most_seconds = timeout_ = most_seconds;
        return *survey_;
    }

    bool links_within(double seconds, measure::SideRunner& side) override {
        if (!survey_) survey_ = survey_within(seconds, side);
        return survey_ && survey_->seconds <= seconds && !survey(side).obstacle;
    }

    [[nodiscard]] bool is_apart_from(const Layouts& other) const override {
        return tree_.top != dynamic_cast<const SideLayouts&>(other).tree_.top;
    }

    process::Substitutes draw(bool is_new) override {
        if (!is_new && !current_.empty()) return current_;
        current_.clear();
        for (layout::Relinker& relinker : relinkers_) {
            // A run puts the original aside under this name, so each layout has its own.
            fs::path file = relinker.link_with_padding(random_);
            fs::path& named = current_[relinker.original()] = file;
            fs::rename(file, named += std::to_string(++drawn_));
        }
        return current_;
    }

private:
    class TooSlow : public std::exception {};

    // Each file that a run uses, with the link that made it.
    std::map<fs::path, layout::LinkRecord> find_links(measure::SideRunner& side) const {
        std::map<fs::path, layout::LinkRecord> links;
        if (layout::code_digests_in(tree_.links).empty()) return links;
        if (program_.empty() && !side.files) trace_run(*job_, side, tree_);
        for (const fs::path& file :
             program_.empty() ? side.files.value_or(trace::FileTrace()).read : std::set{program_}) {
            if (!lies_in(file, tree_.top) && !lies_in(file, tree_.prefix)) continue;
            if (auto link = layout::find_link(tree_.links, file)) links.emplace(file, std::move(*link));
        }
        return links;
    }

    // Absent if a link takes longer.
    std::optional<Survey> survey_within(double seconds, measure::SideRunner& side) {
        constexpr double bytes_a_second = 1e9;  // that no linker reaches
        if (tree_.links.empty())
            return Survey{measure::Obstacle{
                program_.empty()
                    ? "only what --build links can be linked again"
                    : "the variants are compiled into one program; with --rev it can be linked again"}};
        timeout_ = 2 * seconds;
        relinkers_.clear();
        Survey found;
        try {
            for (auto& [file, link] : find_links(side)) {
                if (static_cast<double>(bytes_in(link.inputs())) > seconds * bytes_a_second)
                    return std::nullopt;
                const double start = job_seconds();
                relinkers_.emplace_back(std::move(link), file, job_->builder.cache().scratch_folder(),
                                        std::bind_front(&SideLayouts::launch, this));
                found.seconds += job_seconds() - start;
            }
            if (relinkers_.empty())
                return Survey{
                    measure::Obstacle{"the runs use nothing that the build linked with gcc or clang"}};
            random_ = stats::Random(job_->padding.next());
            try_another_layout(side);
        } catch (const TooSlow&) {
            return std::nullopt;
        } catch (const Failure& failure) {
            found.obstacle = {split(failure.what(), '\n').front(), true};
        }
        return found;
    }

    // A program may check its own bytes. From here on, a run that fails in another layout fails its row.
    void try_another_layout(measure::SideRunner& side) {
        const auto restore = [](measure::SideRunner* it) { it->substitutes.clear(); };
        const std::unique_ptr<measure::SideRunner, decltype(restore)> at_last(&side, restore);
        const Values as_built = side.latest;
        side.substitutes = draw(true);
        job_->sampler.try_out(side);
        side.latest = as_built;
    }

    void launch(const process::Command& command) const {
        const process::Outcome outcome = job_->sampler.launch_untimed(command, timeout_);
        if (outcome.timed_out() && !survey_) throw TooSlow();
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
