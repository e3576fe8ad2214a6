#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "measure/runner.hpp"
#include "results/matching.hpp"
#include "results/name_pairing.hpp"

namespace regress::measure {

// The benchmarks inside one command's suite, as its first runs showed them, and which are still wanted.
// All sides of that command share it.
class SuiteIndex {
public:
    // With patterns, the sides are benchmarks of different names.
    explicit SuiteIndex(ColumnChoice choice, std::optional<std::array<Regex, 2>> patterns = {})
        : choice_(std::move(choice)), patterns_(std::move(patterns)) {
        choice_.is_live = true;
    }

    [[nodiscard]] bool is_settled() const { return is_settled_; }

    // A side's first results: A's, then B's if there is one.
    void introduce(SuiteResults suite);

    [[nodiscard]] const SuiteResults* first_results() const {
        return first_.empty() ? nullptr : first_.data();
    }

    // For a first run that turned out to be of the wrong code.
    void forget_last_results() {
        if (is_settled()) return;
        first_.pop_back();
        listed_.pop_back();
    }

    // Gives a metric spec for each row that every side has, and the other rows as they stand.
    std::pair<std::vector<MetricSpec>, std::vector<Row>> settle();

    // Throws UsageError if what that gave shows that the sides have nothing in common.
    static void require_any(const std::vector<MetricSpec>& specs, const std::vector<Row>& others);

    // Later runs need only give these, by their metric specs' keys. The others in `welcome` are kept if they
    // come.
    void want(std::vector<std::string> keys) { wanted_ = std::move(keys); }
    std::set<std::string> welcome;

    // What the harness calls the wanted benchmarks. Empty if it has to run them all.
    [[nodiscard]] std::set<std::string> selection(std::size_t side = 0) const;
    [[nodiscard]] const std::string& harness() const { return first_.front().harness; }
    // All that the side's first run gave, each with its selector as its name.
    [[nodiscard]] const std::vector<Identity>& listed(std::size_t side) const {
        return listed_.at(std::min(side, listed_.size() - 1));
    }
    void stop_selecting() { may_select_ = false; }
    // Whether asking for a few benchmarks saves time, as far as the runs have shown by how many they gave.
    [[nodiscard]] bool can_narrow() const { return may_select_ && !gives_more_than_asked_; }
    void note_benchmarks_given(std::size_t count);

    // A process is one sample, so its repetitions give one value. `runner` starts each gap's sentence.
    [[nodiscard]] Sample read(SuiteResults suite, const std::string& runner, std::size_t side = 0) const;

    // For results that never vary: they are read once, and each run takes what is then wanted.
    [[nodiscard]] Sample read_all(SuiteResults suite, const std::string& runner) const;
    [[nodiscard]] Sample wanted_of(const Sample& all) const;

private:
    [[nodiscard]] Sample read_keys(SuiteResults suite, const std::string& runner, std::size_t side,
                                   const std::vector<std::string>& keys) const;

    ColumnChoice choice_;
    std::optional<std::array<Regex, 2>> patterns_;
    std::optional<NamePairing> name_pairing_;
    std::vector<SuiteResults> first_;
    std::vector<std::vector<Identity>> listed_;
    bool is_settled_ = false;
    bool may_select_ = true;
    bool gives_more_than_asked_ = false;
    std::map<std::string, const Reported*> members_;
    std::vector<std::string> wanted_;
};

}  // namespace regress::measure
