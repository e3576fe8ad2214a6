#include "measure/placer.hpp"

#include <fmt/format.h>

namespace regress::measure {

// Cores differ in speed, so a pair shares one. A first run goes free, to show whether one core is enough.
Placement Placer::place(const SideRunner& a, const SideRunner& b, const std::optional<process::Cpus>& chosen,
                        process::Slot& slot, bool is_here) {
    if (chosen) return {.cpus = *chosen, .slot = &slot};
    if (a.runs == 0 || b.runs == 0) return {.watch_cores = true, .slot = &slot};
    if (a.several_cores || b.several_cores) return {.slot = &slot};
    if (keeps_core_ && !kept_core_ && is_here) kept_core_ = slot.cpu();
    return {.cpus = {kept_core_.value_or(slot.cpu())}, .slot = &slot};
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

std::string Placer::summary() const {
    if (some_at_once_)
        return fmt::format("A and B ran at once{}, which assumes that neither slows the other.",
                           some_on_several_cores_ ? " unless they use several cores" : " on two cores");
    if (!chosen_cpus_.empty()) {
        return chosen_cpus_.size() > 1 || some_pinned_ || some_on_several_cores_
                   ? "Some benchmarks were kept to the CPUs that the config names."
                   : fmt::format("Runs were kept to CPU {}.", fmt::join(*chosen_cpus_.begin(), ","));
    }
    if (some_pinned_ && some_on_several_cores_)
        return "Benchmarks that use one core were pinned to one; the others were not.";
    if (some_pinned_)
        return "Runs were pinned to one core, as they used no more (--cpus all turns this off).";
    return some_on_several_cores_ ? "Runs were not pinned, as they use several cores." : "";
}

}  // namespace regress::measure
