#include "device_code/kernel_suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "device_code/occupancy.hpp"
#include "results/kernel_metrics.hpp"
#include "results/note_kinds.hpp"
#include "util/ranges.hpp"

namespace regress::device_code {
namespace {

// A kernel's name, and its parameters without their parentheses.
using Signature = std::pair<std::string, std::string>;

Signature signature_of(const std::string& symbol) {
    std::string name = symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
    boost::replace_all(name, "(anonymous namespace)::", "");
    if (name.starts_with("void ")) name.erase(0, 5);
    if (!name.ends_with(')')) return {name, ""};
    std::size_t open = name.size() - 1;
    for (int depth = 1; depth > 0 && open > 0;) {
        const char letter = name[--open];
        depth += static_cast<int>(letter == ')') - static_cast<int>(letter == '(');
    }
    return {name.substr(0, open), name.substr(open + 1, name.size() - open - 2)};
}

Reported benchmark_for(const Kernel& kernel, Identity identity) {
    namespace names = kernel_metrics;
    const auto number = [](std::size_t amount) { return static_cast<double>(amount); };
    Reported benchmark{std::move(identity)};
    benchmark.columns = {{{names::scratch, "B"}, {number(kernel.scratch)}},
                         {{names::registers}, {number(kernel.registers)}},
                         {{names::shared, "B"}, {number(kernel.shared)}},
                         {{names::code, "B"}, {number(kernel.code)}}};
    if (kernel.has_dynamic_stack)
        benchmark.withheld[names::scratch] =
            "its stack has no known size, as with recursion or alloca; leave it out with --filter, or in a "
            "gate "
            "add a [[waive]] with verdict = \"failed\"";
    if (const std::optional<Occupancy> occupancy = occupancy_of(kernel)) {
        benchmark.columns.push_back({.metric = {names::occupancy, "", Better::higher},
                                     .samples = {occupancy->share()},
                                     .counters = {{names::registers, number(kernel.registers)},
                                                  {names::shared, number(kernel.shared)},
                                                  {names::threads, number(occupancy->threads)},
                                                  {names::by_registers, occupancy->by_registers},
                                                  {names::by_shared, occupancy->by_shared}}});
    } else {
        benchmark.withheld[names::occupancy] =
            fmt::format("the limits of {} are not known; choose other metrics with --metric", kernel.arch);
    }
    return benchmark;
}

std::set<Signature> signatures_in(const SuiteResults& suite) {
    std::set<Signature> signatures;
    for (const Reported& each : suite.benchmarks())
        signatures.emplace(each.identity.name, each.identity.scope);
    return signatures;
}

}  // namespace

SuiteResults suite_of(std::vector<Kernel>& kernels) {
    std::unordered_map<std::string_view, Signature> signatures;
    std::vector<std::pair<const Signature*, Kernel*>> order;
    for (Kernel& kernel : kernels) {
        const auto [entry, is_new] = signatures.try_emplace(kernel.symbol);
        if (is_new) entry->second = signature_of(kernel.symbol);
        order.emplace_back(&entry->second, &kernel);
    }
    const auto name = [](const auto& each) { return std::tie(*each.first, each.second->arch); };
    const auto source = [](const Kernel* of) {
        return std::pair(of->file ? of->file->filename() : fs::path(), of->image);
    };
    const auto cost = [](const Kernel* of) {
        return std::tie(of->scratch, of->registers, of->shared, of->threads, of->code, of->digest);
    };
    std::ranges::sort(order, [&](const auto& one, const auto& other) {
        const auto by_name = name(one) <=> name(other);
        if (by_name != 0) return by_name < 0;
        const auto by_source = source(one.second) <=> source(other.second);
        return by_source != 0 ? by_source < 0 : cost(one.second) > cost(other.second);
    });

    SuiteResults suite;
    suite.harness = "kernels";
    suite.is_exact = true;
    suite.benchmarks().reserve(order.size());
    for (std::size_t place = 0, copy = 0; place < order.size(); ++place) {
        const auto& [signature, kernel] = order[place];
        copy = place > 0 && name(order[place - 1]) == name(order[place]) ? copy + 1 : 1;
        Identity identity{signature->first, signature->second, {{kernel_metrics::arch, kernel->arch}}};
        if (copy > 1) identity.params[kernel_metrics::copy] = std::to_string(copy);
        suite.benchmarks().push_back(benchmark_for(*kernel, std::move(identity)));
    }
    kernels = transformed(order, [](const auto& each) { return std::move(*each.second); });
    return suite;
}

Values figures_of(const Kernel& kernel) {
    Values figures;
    for (const Column& column : benchmark_for(kernel, {}).columns)
        figures[column.metric.name] = column.samples.front();
    return figures;
}

void follow_renames(const SuiteResults& earlier, SuiteResults& suite) {
    std::set<Signature> gone = signatures_in(earlier);
    std::set<Signature> come = signatures_in(suite);
    std::erase_if(come, [&](const Signature& signature) { return gone.erase(signature) > 0; });
    std::map<Signature, Signature> renames;
    for (const auto kept : {&Signature::first, &Signature::second}) {
        std::map<std::string, std::array<std::vector<Signature>, 2>> alike;
        for (const Signature& signature : gone) alike[signature.*kept][0].push_back(signature);
        for (const Signature& signature : come) alike[signature.*kept][1].push_back(signature);
        for (const auto& [part, sides] : alike) {
            if (sides[0].size() != 1 || sides[1].size() != 1) continue;
            const Signature& old = renames[sides[1].front()] = sides[0].front();
            gone.erase(old);
            come.erase(sides[1].front());
            if (old.first != sides[1].front().first)
                suite.notes.add(note::kernel_renamed(old.first, sides[1].front().first));
        }
    }
    for (Reported& each : suite.benchmarks()) {
        if (const auto rename = renames.find({each.identity.name, each.identity.scope});
            rename != renames.end())
            std::tie(each.identity.name, each.identity.scope) = rename->second;
    }
}

}  // namespace regress::device_code
