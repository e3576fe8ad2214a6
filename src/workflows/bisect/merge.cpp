#include "workflows/bisect/merge.hpp"

#include <algorithm>

#include "workflows/bisect/findings.hpp"

namespace regress {
namespace {

template <typename Item>
void append_all(std::vector<Item>& to, std::vector<Item>& from) {
    std::ranges::move(from, std::back_inserter(to));
}

}  // namespace

BisectReport merged(BisectReport first, BisectReport second) {
    Report& ends = first.ends;
    append_all(ends.rows, second.ends.rows);
    ends.device_models.merge(second.ends.device_models);
    ends.runs += second.ends.runs;
    ends.builds += second.ends.builds;
    ends.seconds += second.ends.seconds;
    ends.interrupted = ends.interrupted || second.ends.interrupted;
    for (const std::string& note : second.ends.notes) ends.add_note(note);

    first.verdict = std::min(first.verdict, second.verdict);
    first.resumed_runs += second.resumed_runs;
    append_all(first.searches, second.searches);
    for (const Skipped& skipped : second.skipped) {
        if (std::ranges::count(first.skipped, skipped.error, &Skipped::error) == 0)
            first.skipped.push_back(skipped);
    }

    std::vector<Culprit> found = std::exchange(first.culprits, {});
    append_all(found, second.culprits);
    append_all(found, first.other_changes);
    append_all(found, second.other_changes);
    first.other_changes.clear();
    file_culprits(first, found);
    return first;
}

}  // namespace regress
