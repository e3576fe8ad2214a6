// What a bisect found, in words. They hold users' text as it is.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "report/text_style.hpp"
#include "results/report.hpp"

namespace regress::report {

struct CulpritText {
    const Culprit* culprit;
    std::string who;                   // "The culprit is 1a2b…"
    std::vector<std::string> details;  // its subject and author, or its candidates
    std::vector<std::string> remarks;
};

// The culprits, then the changes that are not to blame.
std::vector<CulpritText> culprit_texts(const BisectReport& report);

// "3 commits", "2 releases".
std::string count_of_candidates(const Culprit& culprit);

// "That explains about 96% of the change between the ends."
std::string share_sentence(const Effect& effect);

// Each of these is empty where there is nothing to say.
std::string diffstat_sentence(const Culprit& culprit);
std::string hunks_sentence(const Culprit& culprit);
std::string revert_sentence(const Culprit& culprit);

// What is left unexplained, or why nothing is blamed.
std::vector<std::string> loose_ends(const BisectReport& report);

// The first line of each error, cut to the first and last few.
std::vector<std::string> skipped_in(const BisectReport& report);

// "Measured in NAME (wall), roughly, against the good end".
std::string chart_title(const Search& search, const BisectReport& report);

// The ids of the search's points that are culprits.
std::set<std::string> blamed_in(const Search& search, const BisectReport& report);

// What a bisect found between its ends: the charts, the culprits, and what is left.
std::string findings_text(const BisectReport& report, const TextStyle& style);

// Its diffstat, hunks, revert and builds.
std::string contents_text(const Culprit& culprit, const TextStyle& style);

}  // namespace regress::report
