#include "measure/placer.hpp"

#include <fmt/format.h>

#include <utility>
#include "results/note_kinds.hpp"

namespace regress::measure {

// Cores differ in speed, so a pair shares one. A first run goes free, to show whether one core is enough.
Placement Placer::place(const SideRunner& a, const SideRunner& b, const std::optional<process::Cpus>& chosen,
                        process::Slot& slot, bool is_here) {
    if (chosen) return {.cpus = *chosen, .slot = &slot};
    if (a.runs == 0 || b.runs == 0) return {.watch_cores = true, .slot = &slot};
    if (a.several_cores || b.several_cores) return {.slot = &slot};
    if (keeps_core_ && !kept_core_ && is_here) kept_core_ = slot.cpu();
    return {.cpus = {keeps_core_ && kept_core_ ? *kept_core_ : slot.cpu()}, .slot = &slot};
}

Placement Placer::place_on_kept_core(const SideRunner& a, const SideRunner& b,
                                     const std::optional<process::Cpus>& chosen, process::Slot& slot,
                                     bool is_here) {
    const bool kept_before = std::exchange(keeps_core_, true);
    Placement placement = place(a, b, chosen, slot, is_here);
    keeps_core_ = kept_before;
    return placement;
}

// Without address randomisation, the length of a side's name alone would decide how its stack is aligned.
Placement Placer::padded(Placement placement) {
    constexpr std::size_t page = 4096;
    placement.padding = paddings_.below(page);
    return placement;
}

void Placer::note(const Placement& placement, bool is_chosen, bool uses_several_cores) {
    if (is_chosen && !placement.cpus.empty()) chosen_cpus_.insert(placement.cpus);
    if (is_chosen) return;
    some_pinned_ = some_pinned_ || !placement.cpus.empty();
    some_on_several_cores_ = some_on_several_cores_ || uses_several_cores;
}

std::optional<Note> Placer::summary() const {
    if (some_at_once_) return some_on_several_cores_ ? note::some_at_once() : note::at_once();
    if (chosen_cpus_.size() == 1 && !some_pinned_ && !some_on_several_cores_)
        return note::kept_to_cpus(fmt::format("{}", fmt::join(*chosen_cpus_.begin(), ",")));
    if (!chosen_cpus_.empty()) return note::some_kept_to_cpus();
    if (some_pinned_) return some_on_several_cores_ ? note::some_pinned() : note::pinned();
    return some_on_several_cores_ ? std::optional(note::not_pinned()) : std::nullopt;
}

}  // namespace regress::measure
