#include "workflows/history/range.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <map>
#include <numeric>
#include <set>

#include "git/repository.hpp"
#include "results/note_kinds.hpp"
#include "stats/random.hpp"
#include "store/history.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/history/history.hpp"

namespace regress::history {
namespace {

// The newest first, since it has all of today's benchmarks. The rest in random order, so that a machine which
// changes meanwhile adds noise, and does not make a step.
std::vector<std::size_t> order_of_measuring(std::size_t count, std::uint64_t seed) {
    std::vector<std::size_t> order(count);
    std::iota(order.rbegin(), order.rend(), 0);
    stats::Random random(seed);
    for (std::size_t at = 1; at < count; ++at) std::swap(order[at], order[at + random.below(count - at)]);
    return order;
}

// The commits that have each of these series already, measured in the same way.
std::set<std::string> commits_with(const std::vector<HistorySeries>& wanted, const fs::path& file) {
    const auto key_of = [](const HistorySeries& series, const HistoryPoint& point) {
        return std::vector{title_of(series.id), series.metric.name, series.platform, point.definition,
                           point.options};
    };
    std::map<std::vector<std::string>, std::set<std::string>> commits;
    for (const HistorySeries& series : wanted) commits[key_of(series, series.points.front())];
    for (const HistorySeries& series : store::HistoryFile(file, store::Database::Access::existing).read()) {
        for (const HistoryPoint& point : series.points) {
            if (point.has_failed()) continue;
            if (const auto found = commits.find(key_of(series, point)); found != commits.end())
                found->second.insert(point.commit);
        }
    }
    std::set<std::string> with_all = commits.begin()->second;
    for (const auto& each : commits)
        std::erase_if(with_all, [&](const std::string& commit) { return !each.second.contains(commit); });
    return with_all;
}

class RangeJob {
public:
    RangeJob(settings::OptionResolver& resolver,
             const std::function<Report(const settings::JobSpec&)>& measure)
        : resolver_(&resolver), measure_(&measure) {}

    [[nodiscard]] bool is_interrupted() const { return whole_.interrupted; }
    [[nodiscard]] bool is_known(const std::string& commit) const {
        return known_ && known_->contains(commit);
    }

    void measure(const std::string& commit, std::size_t place) try {
        resolver_->assume(option::rev, commit);
        const settings::JobSpec job = resolver_->job();
        Report report = (*measure_)(job);
        const std::vector<HistorySeries> kept = keep_in_history(report, job, resolver_->options());
        kept_ += kept.empty() ? 0 : 1;
        // Only a whole job's results tell which series there are.
        if (!known_ && !kept.empty() && !contains(report.rows, Verdict::failed, &Row::verdict) &&
            !resolver_->options().has(option::fresh))
            known_ = commits_with(kept, history_file(resolver_->options()));
        for (Row& row : report.rows) row.id.params["commit"] = short_id(commit);
        rows_[place] = std::move(report.rows);
        add_costs(report);
    } catch (const NothingToMeasure& error) {
        // An old commit may lack the benchmark.
        whole_.notes.add(note::not_measured(short_id(commit), error.what()));
        nothing_ = std::current_exception();
    } catch (const Interrupted&) {
        whole_.interrupted = true;
    }

    Report report(const std::string& range, std::size_t passed_over) && {
        if (rows_.empty() && nothing_) std::rethrow_exception(nothing_);
        whole_.sides = {{"the commits of " + range}};
        for (auto& [place, rows] : rows_) std::ranges::move(rows, std::back_inserter(whole_.rows));
        if (kept_ > 0) whole_.notes.add(note::range_kept(count_of(kept_, "commit")));
        if (passed_over > 0) whole_.notes.add(note::range_known(count_of(passed_over, "commit")));
        return std::move(whole_);
    }

private:
    void add_costs(const Report& report) {
        whole_.provenance = report.provenance;
        whole_.device_models.insert(report.device_models.begin(), report.device_models.end());
        whole_.runs += report.runs;
        whole_.builds += report.builds;
        whole_.seconds += report.seconds;
        whole_.interrupted = report.interrupted;
        whole_.notes.add(report.notes);
        for (const std::string& caution : report.cautions) {
            if (!contains(whole_.cautions, caution)) whole_.cautions.push_back(caution);
        }
    }

    settings::OptionResolver* resolver_;
    const std::function<Report(const settings::JobSpec&)>* measure_;
    Report whole_;
    std::map<std::size_t, std::vector<Row>> rows_;  // by the commit's place in the range
    std::optional<std::set<std::string>> known_;
    std::size_t kept_ = 0;
    std::exception_ptr nothing_;
};

}  // namespace

bool is_range(const std::string& revision) {
    return revision.find("..") != std::string::npos && revision.find(":/") == std::string::npos &&
           revision.find("^{/") == std::string::npos;
}

std::vector<std::string> commits_in_range(const fs::path& folder, const std::string& range,
                                          const Place& place, Parents parents) {
    const std::size_t dots = range.find("..");
    const std::string from = range.substr(0, dots);
    const std::string to = range.substr(dots + 2);
    if (from.empty() || to.starts_with('.'))
        throw OptionError(place, "'{}' is no range of commits; write it like v1.0..main", range);
    const git::Repository repository = git::Repository::holding(folder, place);
    std::vector<std::string> words{"rev-list", "--topo-order", "--reverse",
                                   repository.resolve(to.empty() ? "HEAD" : to, place).id,
                                   "^" + repository.resolve(from, place).id};
    if (parents == Parents::first) words.emplace_back("--first-parent");
    std::vector<std::string> commits = git::git_list(repository.place(), words, '\n', "list the commits");
    if (commits.empty()) throw OptionError(place, "'{}' holds no commit; put the older end first", range);
    return commits;
}

Report measure_range(settings::OptionResolver& resolver, Progress& progress,
                     const std::function<Report(const settings::JobSpec&)>& measure) {
    const std::string range = resolver.options().text(option::rev);
    const std::vector<std::string> commits =
        commits_in_range(resolver.folder(), range, option::rev, Parents::first);
    RangeJob job(resolver, measure);
    std::size_t done = 0;
    std::size_t passed_over = 0;
    for (const std::size_t place : order_of_measuring(commits.size(), resolver.job_options().seed)) {
        ++done;
        if (job.is_known(commits[place])) {
            ++passed_over;
            continue;
        }
        progress.step(fmt::format("Commit {} of {}: {}", done, commits.size(), short_id(commits[place])));
        job.measure(commits[place], place);
        if (job.is_interrupted()) break;
    }
    return std::move(job).report(range, passed_over);
}

}  // namespace regress::history
