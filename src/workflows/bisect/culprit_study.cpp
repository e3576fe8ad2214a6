#include "workflows/bisect/culprit_study.hpp"

#include <fmt/core.h>

#include "plan/side_changes.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/job/explain_row.hpp"

namespace regress::bisect {

void CulpritStudy::describe(Culprit& culprit) const {
    const plan::Side parent = setup.shared->space->side_of(points.a);
    const plan::Side own = setup.shared->space->side_of(points.b);
    build::Builder& builder = setup.shared->factory->job().builder;
    culprit.builds = {builder.kept_folder(build::build_for(parent, *setup.planned)),
                      builder.kept_folder(build::build_for(own, *setup.planned))};
    culprit.diffstat = plan::diffstat_between(parent, own);
}

void CulpritStudy::explain(Culprit& culprit) const {
    job::JobContext& job = setup.shared->factory->job();
    const plan::Side parent = setup.shared->space->side_of(points.a);
    const plan::Side own = setup.shared->space->side_of(points.b);
    try {
        job::explain_row(culprit.effects.front().confirmation,
                         {&setup.shared->space->spec(),
                          setup.planned,
                          {&parent, &own},
                          oracle->runners_of(points),
                          setup.benchmark,
                          setup.metric},
                         setup.alpha, job, *setup.progress);
    } catch (const Failure& failure) {
        job.sampler.note("The culprit could not be profiled: " + split(failure.what(), '\n').front());
    }
}

void CulpritStudy::search_hunks(Culprit& culprit, Report& report) const {
    const auto note_failure = [&](const std::string& error) {
        report.add_note(fmt::format("The hunks of {} could not be searched: {}.",
                                    culprit.candidates.back().label, split(error, '\n').front()));
    };
    try {
        HunkSearch(setup, points).run(culprit, report.notes);
    } catch (const Failure& failure) {
        note_failure(failure.what());
    } catch (const search::Unusable& unusable) {
        note_failure(unusable.what());
    }
}

}  // namespace regress::bisect
