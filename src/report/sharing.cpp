#include "report/sharing.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "store/cache.hpp"
#include "util/errors.hpp"
#include "util/regex.hpp"

namespace regress::report {
namespace {

void drop_address(Candidate& candidate) {
    static const Regex address(R"(\s*<[^<>]*>\z)");
    static const Regex in_text(R"(([\w.+-]+)@(?:[\w-]+\.)+[A-Za-z]{2,}\b)");
    if (!candidate.commit) return;
    address.replace_all(candidate.commit->author, "");
    for (std::string* text : {&candidate.commit->author, &candidate.commit->subject})
        in_text.replace_all(*text, R"(\1@…)");
}

void make_shareable(Culprit& culprit) {
    for (Candidate& candidate : culprit.candidates) drop_address(candidate);
    drop_address(culprit.parent);
    if (culprit.moved_by) drop_address(*culprit.moved_by);
    if (culprit.undone_by) drop_address(*culprit.undone_by);
    culprit.builds = {};
    if (culprit.revert) culprit.revert->file = "revert.patch";
}

}  // namespace

BisectReport for_sharing(BisectReport report) {
    for (std::vector<Culprit>* list : {&report.culprits, &report.other_changes, &report.unchecked}) {
        for (Culprit& culprit : *list) make_shareable(culprit);
    }
    for (Search& search : report.searches) {
        for (ChartPoint& point : search.chart) drop_address(point.candidate);
        if (auto& suspects = search.suspects) {
            drop_address(suspects->first);
            drop_address(suspects->last);
        }
    }
    for (Skipped& skipped : report.skipped) drop_address(skipped.candidate);
    return report;
}

std::string without_cache_paths(std::string text) {
    static const Regex checkout(R"(\$CACHE/[\w./-]*?/tree/)");
    try {
        boost::replace_all(text, store::cache_folder().native(), "$CACHE");
    } catch (const UsageError&) {
        return text;  // there is no cache
    }
    checkout.replace_all(text, "");
    return text;
}

}  // namespace regress::report
