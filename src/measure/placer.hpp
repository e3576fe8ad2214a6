#pragma once

#include <optional>
#include <set>

#include "measure/runner.hpp"
#include "stats/random.hpp"

namespace regress::measure {

// Decides which CPUs a run gets and where its stack lies, and says so for the report.
class Placer {
public:
    // Its random numbers are its own, so that a journal's pairs can be skipped coin by coin.
    explicit Placer(std::uint64_t seed) : paddings_(~seed) {}

    // For tests that compare runs across pairs: whatever is pinned stays on one core of this machine.
    void keep_to_one_core() { keeps_core_ = true; }

    // `chosen` are the CPUs that the user named, if any.
    Placement place(const SideRunner& a, const SideRunner& b, const std::optional<process::Cpus>& chosen,
                    process::Slot& slot, bool is_here);
    // The same for a single run, which is compared with others that are long past.
    Placement place_on_kept_core(const SideRunner& a, const SideRunner& b,
                                 const std::optional<process::Cpus>& chosen, process::Slot& slot,
                                 bool is_here);
    Placement padded(Placement placement);

    void note(const Placement& placement, bool is_chosen, bool uses_several_cores);
    void note_pair_at_once() { some_at_once_ = true; }
    // For the order of slices, apart from the coins that order pairs.
    bool coin() { return paddings_.coin(); }

    // On where the samples ran.
    [[nodiscard]] std::optional<Note> summary() const;

private:
    stats::Random paddings_;
    std::set<process::Cpus> chosen_cpus_;
    bool keeps_core_ = false;
    std::optional<int> kept_core_;
    bool some_at_once_ = false;
    bool some_pinned_ = false;
    bool some_on_several_cores_ = false;
};

}  // namespace regress::measure
