#include "results/file_sweeps.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "results/units.hpp"

namespace regress::inline results {
namespace {

using TraitValues = std::set<std::string>;

// By a benchmark's key and a trait's title.
using TraitsOfSide = std::map<std::pair<std::string, std::string>, TraitValues>;

TraitsOfSide traits_in(const std::vector<SuiteResults>& files) {
    TraitsOfSide traits;
    for (const SuiteResults& file : files) {
        for (const Reported& benchmark : file.benchmarks()) {
            for (const auto& [title, cell] : benchmark.traits)
                traits[{benchmark.identity.key(), title}].insert(cell);
        }
    }
    return traits;
}

// One value in common may be chance, unless it is all that a side has.
bool are_shared(const TraitValues& own, const TraitValues& other) {
    const auto shared =
        std::ranges::count_if(own, [&](const std::string& value) { return other.contains(value); });
    return shared >= std::min<std::ptrdiff_t>(2, std::ssize(other));
}

bool has_parameter(const std::vector<SuiteResults>& files, const std::string& title) {
    return std::ranges::any_of(files, [&](const SuiteResults& file) {
        return std::ranges::any_of(
            file.benchmarks(), [&](const Reported& each) { return each.identity.params.contains(title); });
    });
}

void add_swept_titles(const TraitsOfSide& own, const TraitsOfSide& other,
                      const std::vector<SuiteResults>& other_files, std::set<std::string>& titles) {
    std::set<std::string> varying;
    for (const auto& [key, values] : own) {
        if (values.size() < 2) continue;
        varying.insert(key.second);
        const auto across = other.find(key);
        if (lie_far_apart(values) || (across != other.end() && are_shared(values, across->second)))
            titles.insert(key.second);
    }
    // The other side may have the whole sweep in one file.
    for (const std::string& title : varying) {
        if (has_parameter(other_files, title)) titles.insert(title);
    }
}

}  // namespace

bool lie_far_apart(const std::set<std::string>& values) {
    std::set<double> numbers;
    for (const std::string& value : values) numbers.insert(parse_number(value).value_or(0));
    // 1, 2 and 3 may number the files.
    return *numbers.begin() > 0 && *numbers.rbegin() >= 2 * *numbers.begin() &&
           *numbers.rbegin() - *numbers.begin() >= static_cast<double>(numbers.size());
}

void keep_sweeps_apart(std::vector<SuiteResults>& files_of_a, std::vector<SuiteResults>& files_of_b) {
    if (files_of_a.size() < 2 && files_of_b.size() < 2) return;
    const TraitsOfSide a = traits_in(files_of_a);
    const TraitsOfSide b = traits_in(files_of_b);
    std::set<std::string> titles;
    add_swept_titles(a, b, files_of_b, titles);
    add_swept_titles(b, a, files_of_a, titles);
    for (std::vector<SuiteResults>* files : {&files_of_a, &files_of_b}) {
        for (SuiteResults& file : *files) file.identify_by(titles);
    }
}

}  // namespace regress::inline results
