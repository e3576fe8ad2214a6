#include "workflows/compare/stored_side.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "formats/read_results.hpp"
#include "formats/source_text.hpp"
#include "results/file_names.hpp"
#include "results/file_sweeps.hpp"
#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/compare/compare.hpp"

namespace regress::compare {
namespace {

// By a benchmark's name.
using KnownUnits = std::map<std::string, std::set<std::string>>;

// Beside other results, Markdown or JSON may be a second report of them, or describe them.
bool adds_to(const KnownUnits& known, const SuiteResults& document) {
    static const Regex readme(R"((?i)(?:\A|/)readme[^/]*\z)");
    const auto is_known = [&](const Reported& each) {
        const auto units = known.find(each.identity.name);
        return units != known.end() && std::ranges::any_of(each.columns, [&](const Column& column) {
                   const std::string& own = column.metric.unit;
                   const auto fits = [&](const std::string& unit) {
                       return own.empty() || conversion(own, unit);
                   };
                   return column.judged != Judged::on_request && std::ranges::any_of(units->second, fits);
               });
    };
    return known.empty() || (!readme.is_in(document.file) && document.ambiguity.empty() &&
                             std::ranges::none_of(document.benchmarks(), is_known));
}

// False if none of the files holds results.
bool add_files(const std::string& name, const std::set<fs::path>& files, const std::string& harness,
               const Params& contents, StoredSide& side) {
    const auto read = [&](const fs::path& file, formats::Documents documents) {
        SuiteResults suite = formats::read_results(
            contents.contains(name) ? contents.at(name) : read_input(file, formats::most_input_bytes),
            name_of_input(file), harness, documents);
        suite.file = file;
        return suite;
    };
    const std::size_t before = side.files.size();
    KnownUnits known;
    std::vector<fs::path> others;
    for (const fs::path& file : files) {
        SuiteResults suite = files.size() > 1 ? read(file, formats::Documents::pass_over) : SuiteResults();
        for (const Reported& each : suite.benchmarks()) {
            std::set<std::string>& units = known[each.identity.name];
            for (const Column& column : each.columns) units.insert(column.metric.unit);
        }
        if (suite.benchmarks().empty()) {
            others.push_back(file);
        } else {
            side.files.push_back(std::move(suite));
        }
    }
    for (const fs::path& file : others) {
        SuiteResults suite = read(file, formats::Documents::read);
        if (suite.benchmarks().empty() || !adds_to(known, suite)) {
            side.passed_over.push_back(file);
        } else {
            side.files.push_back(std::move(suite));
        }
    }
    return side.files.size() > before;
}

// A tool that crashes may leave its file empty, and its benchmarks would only count as removed.
void fail_emptied_files(const StoredSide& a, StoredSide& b) {
    const auto files_of = [](const StoredSide& side) {
        return FileNames{transformed(side.files, &SuiteResults::file), side.passed_over};
    };
    for (const std::string& file : emptied_files(files_of(a), files_of(b)))
        b.files.emplace_back().again({fs::path(file).filename()}).error =
            "that file holds no results, while A's does";
}

}  // namespace

std::set<fs::path> files_named_by(const std::string& name) {
    if (std::error_code unreadable; !fs::is_directory(name, unreadable)) return {name};
    std::set<fs::path> files;
    for (fs::recursive_directory_iterator entry(name), end; entry != end; ++entry) {
        if (entry->path().filename().native().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file()) {
            files.insert(*entry);
        }
    }
    return files;
}

StoredSide read_side(const std::vector<std::string>& names, const std::string& harness,
                     const Params& contents) {
    StoredSide side;
    for (const std::string& name : names) {
        const std::set<fs::path> files = files_named_by(name);
        if (SuiteResults folder = formats::read_criterion_folder(files); !folder.benchmarks().empty()) {
            side.files.push_back(std::move(folder));
            continue;
        }
        if (add_files(name, files, harness, contents, side)) continue;
        const std::vector<std::string> known = formats::harness_names();
        throw UsageError("{}: it holds no {}; give the output of one of: {}", name_of_input(name),
                         harness == "auto" ? "benchmark results" : "results of " + harness,
                         join({known.begin() + 1, known.end()}, ", "));
    }
    return side;
}

void merge_files(StoredSide& a, StoredSide& b) {
    keep_sweeps_apart(a.files, b.files);
    keep_named_files_apart(a.files, b.files);
    fail_emptied_files(a, b);
    for (StoredSide* side : {&a, &b}) {
        for (SuiteResults& file : std::exchange(side->files, {})) side->suite.merge(std::move(file));
    }
}

void note_files(const StoredSide& side, const char* name, Notes& notes) {
    // asv keeps the results of all commits in one folder.
    if (side.suite.commits.size() > 1) notes.add(note::pooled_commits(name, side.suite.commits.size()));
    if (!side.passed_over.empty()) notes.add(note::no_results_in(join(side.passed_over, ", ")));
}

}  // namespace regress::compare
