#include "workflows/job/kernel_runner.hpp"

#include <fmt/core.h>

#include "device_code/containers.hpp"
#include "device_code/kernel_suite.hpp"
#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "shell/paths.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/job/changed_kernels.hpp"

namespace regress::job {
namespace {

class KernelRunner : public measure::Runner {
public:
    KernelRunner(KernelFiles files, measure::SuiteIndex& index) : files_(std::move(files)), index_(&index) {}

    measure::Sample run(const measure::Placement& /*placement*/) override {
        if (!suite_) suite_ = read();
        measure::Sample sample{.notes = suite_->notes, .benchmarks = 0};
        if (!index_->is_settled()) {
            index_->introduce(*suite_);
        } else {
            if (!all_) all_ = index_->read_all(std::exchange(*suite_, {}), files_.name);
            sample = index_->wanted_of(*all_);
        }
        sample.values[metrics::wall] = 0;
        return sample;
    }

    [[nodiscard]] const device_code::Kernel* kernel_of(const std::string& key) const {
        const auto found = kernels_.find(key.substr(0, key.rfind('\t')));
        return found != kernels_.end() ? &found->second : nullptr;
    }

    std::set<std::pair<const device_code::Kernel*, const device_code::Kernel*>>
        explained;  // against another side's

private:
    // A library and the links to it count once.
    [[nodiscard]] std::set<fs::path> files() const {
        std::set<fs::path> found;
        const auto add = [&](const fs::path& file) {
            if (fs::is_regular_file(file)) found.insert(fs::canonical(file));
        };
        for (const fs::path& match :
             shell::paths_matching(files_.glob.starts_with('/') ? "/" : files_.folder, files_.glob)) {
            add(match);
            if (!fs::is_directory(match)) continue;
            for (const fs::directory_entry& entry : fs::recursive_directory_iterator(match)) add(entry);
        }
        if (found.empty())
            throw Failure(fmt::format("{} matches no file; give it from the folder where the build starts",
                                      files_.name));
        for (const fs::path& file : found) {
            const auto holds_it = [&](const fs::path& folder) {
                return !folder.empty() && lies_in(file, fs::weakly_canonical(folder));
            };
            if (!files_.own_folders.empty() && std::ranges::none_of(files_.own_folders, holds_it))
                throw Failure(
                    fmt::format("{}: {} lies outside its checkout, so all sides would read the same file; "
                                "let the build put it there, or into {{prefix}}",
                                files_.name, file.string()));
        }
        return found;
    }

    // Such code may lie beside the same code as linked.
    void drop_those_not_linked(std::vector<device_code::Kernel>& kernels) const {
        if (!contains(kernels, true, &device_code::Kernel::is_relocatable)) return;
        std::set<std::string> linked;
        for (const device_code::Kernel& kernel : kernels) {
            if (!kernel.is_relocatable) linked.insert(kernel.arch + kernel.symbol);
        }
        for (const device_code::Kernel& kernel : kernels) {
            if (!linked.contains(kernel.arch + kernel.symbol))
                throw Failure(
                    fmt::format("{}: {} has relocatable device code, whose stack and shared memory are not "
                                "settled yet; name the linked program, or what nvcc -dlink makes of it",
                                files_.name, kernel.file->filename().string()));
        }
        std::erase_if(kernels, std::mem_fn(&device_code::Kernel::is_relocatable));
    }

    SuiteResults read() {
        constexpr std::string_view compile_it =
            "compile it for a real architecture, such as -arch=sm_90 or --offload-arch=gfx90a";
        std::vector<device_code::Kernel> kernels;
        Notes notes;
        for (const fs::path& file : files()) {
            const std::string short_name = file.filename();
            device_code::Contents contents;
            try {
                contents = device_code::contents_of(file);
            } catch (const device_code::Damaged& damage) {
                throw Failure(fmt::format("{}: {} cannot be read, as {}; build it again, or leave it out",
                                          files_.name, short_name, damage.what()));
            }
            if (contents.uncompiled_units > 0 && !contents.has_machine_code)
                throw Failure(fmt::format("{}: {} has only PTX or bitcode, which the driver compiles; {}",
                                          files_.name, short_name, compile_it));
            if (contents.uncompiled_units > 0)
                notes.add(
                    note::uncompiled_kernels(short_name, count_of(contents.uncompiled_units, "source")));
            std::ranges::move(contents.kernels, std::back_inserter(kernels));
        }
        drop_those_not_linked(kernels);
        if (kernels.empty())
            throw Failure(
                fmt::format("{} holds no kernel as machine code; name a file that does, and if it is PTX, {}",
                            files_.name, compile_it));
        SuiteResults suite = device_code::suite_of(kernels);
        suite.notes = std::move(notes);
        if (const SuiteResults* earlier = index_->first_results())
            device_code::follow_renames(*earlier, suite);
        for (std::size_t place = 0; place < kernels.size(); ++place)
            kernels_.emplace(suite.benchmarks()[place].identity.key(), std::move(kernels[place]));
        return suite;
    }

    KernelFiles files_;
    measure::SuiteIndex* index_;
    std::optional<SuiteResults> suite_;
    std::optional<measure::Sample> all_;
    std::unordered_map<std::string, device_code::Kernel> kernels_;  // by the keys of their benchmarks
};

}  // namespace

std::unique_ptr<measure::Runner> kernel_runner(KernelFiles files, measure::SuiteIndex& index) {
    return std::make_unique<KernelRunner>(std::move(files), index);
}

std::optional<KernelChange> change_of_kernel(const measure::Runner& a, measure::Runner& b, const Row& row,
                                             const std::string& key, Notes& notes) {
    constexpr std::size_t most_kernels = 10;
    auto& later = dynamic_cast<KernelRunner&>(b);
    const device_code::Kernel* before = dynamic_cast<const KernelRunner&>(a).kernel_of(key);
    const device_code::Kernel* after = later.kernel_of(key);
    if (before == nullptr || after == nullptr || later.explained.size() >= most_kernels ||
        !later.explained.emplace(before, after).second)
        return std::nullopt;
    return KernelChange{name_of(row.id), after->arch, device_code::figures_of(*before),
                        device_code::figures_of(*after), changed_instructions(*before, *after, notes)};
}

}  // namespace regress::job
