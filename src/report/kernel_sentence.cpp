#include "report/kernel_sentence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "results/kernel_metrics.hpp"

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

std::string in_groups(double amount) {
    std::string digits = fmt::format("{:.0f}", amount);
    for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
    return digits;
}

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

}  // namespace

std::optional<Sentence> kernel_sentence(const Row& row) {
    const auto* phrase = std::ranges::find(kernel_phrases, row.metric.name, &Phrase::metric);
    const auto arch = row.id.params.find(kernel_metrics::arch);
    const std::optional<Series>& now = row.b ? row.b : row.a;
    if (phrase == kernel_phrases.end() || arch == row.id.params.end() || !now || now->size() == 0 ||
        (row.a && row.a->size() == 0) ||
        !(arch->second.starts_with("sm_") || arch->second.starts_with("gfx")))
        return std::nullopt;
    const auto amount = [&](const Series& series) {
        return phrase->metric == kernel_metrics::occupancy ? fmt::format("{:.3g}%", 100 * typical(series))
                                                           : in_groups(typical(series));
    };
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
