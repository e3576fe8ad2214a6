#include "device_code/kernel_suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>
#include <map>
#include <set>
#include <tuple>

#include "device_code/occupancy.hpp"
#include "results/kernel_metrics.hpp"
#include "results/note_kinds.hpp"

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

SuiteResults suite_of(std::vector<Kernel> kernels) {
    std::map<std::string, Signature> signatures;
    for (const Kernel& kernel : kernels) {
        if (!signatures.contains(kernel.symbol)) signatures[kernel.symbol] = signature_of(kernel.symbol);
    }
    std::ranges::sort(kernels, std::greater(), [](const Kernel& kernel) {
        return std::tuple(kernel.scratch, kernel.registers, kernel.shared, kernel.threads, kernel.code);
    });
    std::map<std::pair<Signature, std::string>, std::vector<const Kernel*>> copies;
    for (const Kernel& kernel : kernels)
        copies[{signatures.at(kernel.symbol), kernel.arch}].push_back(&kernel);

    SuiteResults suite;
    suite.harness = "kernels";
    suite.is_exact = true;
    for (const auto& [key, own] : copies) {
        const auto& [name, parameters] = key.first;
        for (std::size_t copy = 0; copy < own.size(); ++copy) {
            Identity identity{name, parameters, {{kernel_metrics::arch, key.second}}};
            if (copy > 0) identity.params[kernel_metrics::copy] = std::to_string(copy + 1);
            suite.benchmarks().push_back(benchmark_for(*own[copy], std::move(identity)));
        }
    }
    return suite;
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
