#include "workflows/job/changed_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "device_code/containers.hpp"
#include "device_code/instructions.hpp"
#include "device_code/kernel_suite.hpp"
#include "isolation/file_kinds.hpp"
#include "process/launch.hpp"
#include "results/kernel_metrics.hpp"
#include "results/note_kinds.hpp"
#include "util/failure.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/temporary_folder.hpp"

namespace regress::job {
namespace {

using device_code::Kernel;

// Throws Failure or Damaged.
device_code::Opcodes opcodes_of(const Kernel& kernel) {
    constexpr double timeout = 60;
    const TemporaryFolder folder;
    const fs::path image = folder.path() / "image";
    write_file(image, device_code::image_of(kernel));
    const std::vector<std::vector<std::string>> commands = device_code::disassemblers_for(kernel, image);
    std::string problem = commands.front().front() + " is not on PATH";
    for (const std::vector<std::string>& words : commands) {
        const process::Command command{words, folder.path(), inherited_environment()};
        if (process::find_program(command).empty()) continue;
        std::string listing;
        const process::Outcome outcome = process::launch(
            command, {.timeout = timeout, .errors_apart = true, .on_output = process::collect_into(listing)});
        device_code::Opcodes opcodes = device_code::opcodes_in(listing);
        if (outcome.problem.empty() && !opcodes.empty()) return opcodes;
        problem =
            fmt::format("{} cannot read code for {}; put a newer one on PATH", words.front(), kernel.arch);
    }
    throw Failure(problem);
}

std::vector<Kernel> kernels_only_in(const std::set<fs::path>& files, const std::set<fs::path>& others,
                                    Notes& notes) {
    std::vector<Kernel> kernels;
    for (const fs::path& file : files) {
        if (others.contains(file) || !isolation::is_plain_file(file)) continue;
        try {
            append(kernels, device_code::contents_of(file).kernels);
        } catch (const device_code::Damaged& damage) {
            notes.add(note::kernels_not_read(file.filename().native(), damage.what()));
        }
    }
    return kernels;
}

struct KernelPair {
    KernelChange change;
    const Kernel* a = nullptr;
    const Kernel* b = nullptr;

    [[nodiscard]] bool is_same() const {
        return a != nullptr && b != nullptr && a->digest == b->digest && change.a == change.b;
    }

    [[nodiscard]] auto urgency() const {
        const auto growth = [&](const char* metric) {
            const auto of = [&](const Values& side) { return side.contains(metric) ? side.at(metric) : 0; };
            return of(change.b) - of(change.a);
        };
        return std::tuple(growth(kernel_metrics::scratch) > 0, a != nullptr && b != nullptr,
                          -growth(kernel_metrics::occupancy), growth(kernel_metrics::scratch),
                          std::abs(growth(kernel_metrics::code)));
    }
};

}  // namespace

std::vector<InstructionChange> changed_instructions(const Kernel& a, const Kernel& b, Notes& notes) {
    if (a.digest == b.digest) return {};
    try {
        return device_code::changes_between(opcodes_of(a), opcodes_of(b));
    } catch (const std::runtime_error& error) {
        notes.add(note::not_disassembled(error.what()));
        return {};
    }
}

std::vector<KernelChange> changed_kernels(const std::set<fs::path>& a, const std::set<fs::path>& b,
                                          Notes& notes) {
    constexpr std::size_t most_listed = 200;
    constexpr std::size_t most_disassembled = 5;
    std::vector<Kernel> before = kernels_only_in(a, b, notes);
    std::vector<Kernel> after = kernels_only_in(b, a, notes);
    const SuiteResults earlier = device_code::suite_of(before);
    SuiteResults later = device_code::suite_of(after);
    device_code::follow_renames(earlier, later);

    std::map<std::string, KernelPair> by_key;
    const auto enter = [&](const Identity& identity, const Kernel& kernel) -> KernelPair& {
        return by_key.try_emplace(identity.key(), KernelPair{{identity.name, kernel.arch}}).first->second;
    };
    for (std::size_t place = 0; place < before.size(); ++place) {
        KernelPair& pair = enter(earlier.benchmarks()[place].identity, before[place]);
        pair.change.a = device_code::figures_of(*(pair.a = &before[place]));
    }
    for (std::size_t place = 0; place < after.size(); ++place) {
        KernelPair& pair = enter(later.benchmarks()[place].identity, after[place]);
        pair.change.b = device_code::figures_of(*(pair.b = &after[place]));
    }
    std::vector<KernelPair> pairs = transformed(by_key, [](auto& each) { return std::move(each.second); });
    std::erase_if(pairs, std::mem_fn(&KernelPair::is_same));
    std::ranges::stable_sort(pairs, std::greater(), &KernelPair::urgency);
    if (!pairs.empty()) notes.add(later.notes);
    if (pairs.size() > most_listed) notes.add(note::kernels_left_out(pairs.size(), most_listed));
    pairs.resize(std::min(pairs.size(), most_listed));
    std::set<std::string> disassembled;
    for (KernelPair& pair : pairs) {
        if (disassembled.size() < most_disassembled && disassembled.insert(pair.change.name).second &&
            pair.a != nullptr && pair.b != nullptr)
            pair.change.instructions = changed_instructions(*pair.a, *pair.b, notes);
    }
    return transformed(pairs, &KernelPair::change);
}

}  // namespace regress::job
