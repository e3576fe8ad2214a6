#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "search/run_log.hpp"
#include "search/search_result.hpp"
#include "search/step_posterior.hpp"

namespace regress::search {

// For each point, whether it lies after the step.
using Sides = std::map<Point, bool>;

// Finds one plain step on a path. Each new point is run once, and more runs follow only where its side is in
// doubt: of whichever point tells most, which is a known one if the machine's level may have moved.
class SingleRunBisection {
public:
    // The path's ends have been run, and their logs differ by about `step`. `known` are points off the path.
    SingleRunBisection(Path path, Sides known, double step, RunLog& log);

    // Builds and runs until a segment that cannot be split is at least this likely. Absent once the log has
    // `most_runs`, or if no such step seems to be there.
    std::optional<Segment> next_suspect(double sure, std::size_t most_runs);

    // These take the runs into account that were made meanwhile.
    double probability_of(Segment segment);
    [[nodiscard]] const StepPosterior& posterior();

    [[nodiscard]] LikeliestSegment likeliest() const;
    [[nodiscard]] Segment likeliest_segment() const;

    // Of all the points that it has used, if the step lies in this segment.
    [[nodiscard]] Sides sides_around(Segment segment) const;

private:
    [[nodiscard]] Segment segment_at(std::size_t index) const;
    [[nodiscard]] std::optional<std::size_t> border_of(Point point) const;
    [[nodiscard]] StepPosterior without_runs() const;
    void start_over();
    void weigh();
    void catch_up();
    void split(std::size_t segment, std::size_t at);
    void run(std::size_t border);
    [[nodiscard]] std::size_t most_telling(std::size_t likeliest) const;
    [[nodiscard]] double sure_enough_to_build() const;
    void show(const std::vector<double>& chances) const;

    Path path_;
    Sides known_;
    double step_;
    RunLog* log_;
    std::vector<std::size_t> borders_;  // places on the path
    StepPosterior posterior_;
    std::size_t seen_ = 0;
    bool has_paused_ = false;  // since the last run that it took in
};

}  // namespace regress::search
