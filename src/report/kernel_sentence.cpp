#include "report/kernel_sentence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "results/kernel_metrics.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

struct Phrase {
    std::string_view metric;
    std::string_view verb;
    std::string_view what;
};

constexpr std::array<Phrase, 5> kernel_phrases{
    {{kernel_metrics::scratch, "keeps", " bytes a thread in private memory"},
     {kernel_metrics::occupancy, "fills", " of a multiprocessor"},
     {kernel_metrics::registers, "takes", " registers a thread"},
     {kernel_metrics::shared, "takes", " bytes of shared memory"},
     {kernel_metrics::code, "has", " bytes of machine code"}}};

std::string limit_of_occupancy(const Series& series) {
    const auto fact = [&](const char* name) {
        return series.counters.contains(name) ? series.counters.at(name) : -1;
    };
    const double share = typical(series);
    if (share == 1 || fact(kernel_metrics::threads) < 0) return "";
    if (fact(kernel_metrics::by_registers) == share)
        return fmt::format("; its {} registers a thread are the limit",
                           in_groups(fact(kernel_metrics::registers)));
    if (fact(kernel_metrics::by_shared) == share)
        return fmt::format("; its {} bytes of shared memory are the limit",
                           in_groups(fact(kernel_metrics::shared)));
    return fmt::format("; its blocks of {} threads are the limit", in_groups(fact(kernel_metrics::threads)));
}

std::string amount_of(const Phrase& phrase, double amount) {
    return phrase.metric == kernel_metrics::occupancy ? fmt::format("{:.3g}%", 100 * amount)
                                                      : in_groups(amount);
}

std::string instructions_sentence(const std::vector<InstructionChange>& changes) {
    constexpr std::size_t most_kinds = 4;
    std::array<std::vector<std::string>, 2> came_and_went;
    for (const InstructionChange& each : changes) {
        std::vector<std::string>& list = came_and_went.at(each.change() > 0 ? 0 : 1);
        if (list.size() < most_kinds)
            list.push_back(fmt::format("{} {} → {} ({})", each.kind, in_groups(static_cast<double>(each.a)),
                                       in_groups(static_cast<double>(each.b)), each.opcode));
    }
    std::vector<std::string> parts;
    if (!came_and_went[0].empty()) parts.push_back("More " + join(came_and_went[0], ", ") + ".");
    if (!came_and_went[1].empty()) parts.push_back("Fewer " + join(came_and_went[1], ", ") + ".");
    return join(parts, " ");
}

std::string changed_code_sentence(const KernelChange& kernel) {
    const std::string name = fmt::format("The kernel {} ({})", kernel.name, kernel.arch);
    if (kernel.a.empty() || kernel.b.empty()) return name + (kernel.a.empty() ? " is new." : " is gone.");
    std::vector<std::string> facts;
    for (const Phrase& phrase : kernel_phrases) {
        const std::string metric(phrase.metric);
        if (kernel.a.contains(metric) && kernel.b.contains(metric) &&
            kernel.a.at(metric) != kernel.b.at(metric))
            facts.push_back(fmt::format("{} {} → {}{}", phrase.verb, amount_of(phrase, kernel.a.at(metric)),
                                        amount_of(phrase, kernel.b.at(metric)), phrase.what));
    }
    const std::string instructions = instructions_sentence(kernel.instructions);
    return fmt::format("{} has other code{}.{}", name,
                       facts.empty() ? " of the same size" : ": it " + join(facts, ", "),
                       instructions.empty() ? "" : " " + instructions);
}

}  // namespace

std::string in_groups(double amount) {
    std::string digits = fmt::format("{:.0f}", amount);
    for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
    return digits;
}

std::vector<std::string> kernel_change_sentences(const Row& row) {
    constexpr std::size_t most_kernels = 5;
    if (!row.explanation || row.explanation->kernels.empty()) return {};
    const std::vector<KernelChange>& kernels = row.explanation->kernels;
    if (kernel_sentence(row)) {
        const std::string instructions = instructions_sentence(kernels.front().instructions);
        return instructions.empty() ? std::vector<std::string>() : std::vector{instructions};
    }
    std::vector<std::string> sentences;
    std::set<std::string> names;
    for (const KernelChange& kernel : kernels) {
        if (names.insert(kernel.name).second && names.size() <= most_kernels)
            sentences.push_back(changed_code_sentence(kernel));
    }
    if (names.size() > most_kernels)
        sentences.push_back(fmt::format("The JSON report lists {} that changed.",
                                        count_of(names.size() - most_kernels, "more kernel")));
    return sentences;
}

std::optional<Sentence> kernel_sentence(const Row& row) {
    const auto* phrase = std::ranges::find(kernel_phrases, row.metric.name, &Phrase::metric);
    const auto arch = row.id.params.find(kernel_metrics::arch);
    const std::optional<Series>& now = row.b ? row.b : row.a;
    if (phrase == kernel_phrases.end() || arch == row.id.params.end() || !now || now->size() == 0 ||
        (row.a && row.a->size() == 0) ||
        !(arch->second.starts_with("sm_") || arch->second.starts_with("gfx")))
        return std::nullopt;
    const auto amount = [&](const Series& series) { return amount_of(*phrase, typical(series)); };
    BenchmarkId id = row.id;
    id.params.erase(kernel_metrics::arch);
    const bool differs = row.a && row.b && typical(*row.a) != typical(*row.b);
    Sentence sentence{
        fmt::format("{} ({})", title_of(id), arch->second),
        row.verdict ? std::string(name_of(*row.verdict)) : "",
        fmt::format(": it {}{} {}{}", differs ? "now " : "", phrase->verb, amount(*now), phrase->what)};
    if (differs)
        sentence.rest += typical(*row.a) == 0 ? ", and did not before"
                                              : fmt::format(", against {} before", amount(*row.a));
    if (phrase->metric == kernel_metrics::occupancy) sentence.rest += limit_of_occupancy(*now);
    return sentence;
}

}  // namespace regress::report
