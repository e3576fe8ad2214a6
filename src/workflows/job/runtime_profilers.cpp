#include "workflows/job/runtime_profilers.hpp"

#include <fmt/core.h>

#include <iomanip>
#include <sstream>

#include "explain/operator_stacks.hpp"
#include "explain/runtime_stacks.hpp"
#include "formats/read_operators.hpp"
#include "formats/runtime_profiles.hpp"
#include "formats/source_text.hpp"
#include "process/command.hpp"
#include "results/explanation.hpp"
#include "util/failure.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "workflows/job/java_sources.hpp"

namespace regress::job {
namespace {

void put_first(std::string& list, const std::string& item, const char* separator) {
    list = item + (list.empty() ? "" : separator + list);
}

std::vector<fs::path> files_ending_in(const char* ending, const fs::path& folder) {
    std::vector<fs::path> files(fs::directory_iterator(folder), {});
    std::erase_if(files, [&](const fs::path& file) { return file.extension() != ending; });
    return files;
}

// Its hook says what the variables mean.
class TorchProfiler : public RuntimeProfiler {
public:
    explicit TorchProfiler(std::uint64_t peak_memory)
        : most_memory_(peak_memory + peak_memory / 10 + room_for_events) {}

    [[nodiscard]] std::string what_it_shows() const override { return "PyTorch's operators"; }

    void start_with(Environment& environment, const fs::path& folder) const override {
        put_first(environment["PYTHONPATH"], hook_.parent_path(), ":");
        environment["REGRESS_OPERATORS"] = folder;
        environment["REGRESS_OPERATORS_START"] = waits_for_a_gpu_ ? "gpu" : "import";
        environment["REGRESS_OPERATORS_MEMORY"] = std::to_string(most_memory_);
    }

    Profile join(TimedProfile samples, const fs::path& folder) override {
        const std::vector<fs::path> reasons = files_ending_in(".txt", folder);
        has_said_why_ = !reasons.empty();
        if (has_said_why_) throw Failure(read_file(reasons.front()));
        std::map<int, OperatorTrace> traces;
        for (const fs::path& file : files_ending_in(".json", folder)) {
            OperatorTrace trace =
                formats::read_operators(read_file(file, formats::most_input_bytes), "its trace");
            if (!trace.spans.empty()) traces[std::stoi(file.stem())] = std::move(trace);
        }
        if (traces.empty())
            throw Failure("no Python process that heeds PYTHONPATH ran one and then exited normally");

        // The hook is in the stack while PyTorch is imported too, but only its start and its end cost
        // anything.
        std::vector<Frame>& frames = samples.profile.frames;
        const auto is_in_hook = [](const Frame& frame) {
            return frame.file.ends_with("python/operators/sitecustomize.py");
        };
        const auto is_overhead = [&](std::size_t frame) {
            return is_in_hook(frames[frame]) && !frames[frame].name.ends_with("exec_module");
        };
        for (Stack& stack : samples.profile.stacks)
            stack.amount *= std::ranges::any_of(stack.frames, is_overhead) ? 0 : 1;
        for (Frame& frame : frames) frame.is_own = frame.is_own && !is_in_hook(frame);
        return explain::with_operators(samples, traces);
    }

    // Starting for a GPU before the script has opened one would fix the choice of devices too early, and
    // break forks. So it takes a run to learn that the script opens none.
    bool try_another_way() override { return std::exchange(waits_for_a_gpu_, false) && !has_said_why_; }

private:
    static constexpr std::uint64_t room_for_events = 400'000'000;

    fs::path hook_ = process::shared_file("python/operators/sitecustomize.py");
    std::uint64_t most_memory_;
    bool waits_for_a_gpu_ = true;
    bool has_said_why_ = false;
};

bool is_of_node(const Frame& frame) {
    static const Regex file(R"(/(?:node(?:js)?|libnode\.so[.\d]*)\z)");
    return file.is_in(frame.object);
}

bool is_of_a_jvm(const Frame& frame) {
    return frame.object.ends_with("/libjvm.so");
}

// For a runtime whose compiled code has no unwind tables.
class JitProfiler : public RuntimeProfiler {
public:
    JitProfiler(std::string name, bool (*is_its)(const Frame&)) : name_(std::move(name)), is_its_(is_its) {}

    [[nodiscard]] std::string what_it_shows() const override { return "The functions that run in " + name_; }

    Profile join(TimedProfile samples, const fs::path& folder) override {
        const std::vector<TimedProfile> own = read(folder);
        if (own.empty())
            throw Failure(
                "its profiler left nothing, as when the program is killed or its environment is cleared");
        return explain::with_runtime_stacks(samples, processes_in(samples), own,
                                            fmt::format("[{} itself]", name_));
    }

    // Its time may be that of any function, so it is no finding.
    [[nodiscard]] Profile without_it(TimedProfile samples) const override {
        return explain::with_runtime_stacks(samples, processes_in(samples), {}, unattributed);
    }

private:
    virtual std::vector<TimedProfile> read(const fs::path& folder) = 0;

    [[nodiscard]] std::set<int> processes_in(const TimedProfile& samples) const {
        const std::vector<bool> is_its = transformed(samples.profile.frames, is_its_);
        std::set<int> processes;
        for (std::size_t place = 0; place < samples.moments.size(); ++place) {
            if (std::ranges::any_of(samples.profile.stacks[place].frames,
                                    [&](std::size_t frame) { return is_its[frame]; }))
                processes.insert(samples.moments[place].process);
        }
        return processes;
    }

    std::string name_;
    bool (*is_its_)(const Frame&);
};

class NodeProfiler : public JitProfiler {
public:
    explicit NodeProfiler(const isolation::OwnCode& own_code)
        : JitProfiler("Node.js", is_of_node), own_code_(&own_code) {}

    void start_with(Environment& environment, const fs::path& folder) const override {
        std::ostringstream option;
        option << "--require " << std::quoted(hook_.string());
        put_first(environment["NODE_OPTIONS"], option.str(), " ");
        environment["REGRESS_CPU_PROFILES"] = folder;
    }

private:
    std::vector<TimedProfile> read(const fs::path& folder) override {
        return transformed(files_ending_in(".cpuprofile", folder), [&](const fs::path& file) {
            TimedProfile timed = formats::read_cpu_profile(formats::JsonValue::parse(
                read_file(file, formats::most_input_bytes), "its profile", "Node.js wrote it"));
            for (Moment& moment : timed.moments) moment.thread = std::stoi(file.stem());
            for (Frame& frame : timed.profile.frames) frame.is_own = frame.is_own && frame.file != hook_;
            own_code_->mark(timed.profile);
            return timed;
        });
    }

    fs::path hook_ = process::shared_file("profilers/node.cjs");
    const isolation::OwnCode* own_code_;
};

class JvmProfiler : public JitProfiler {
public:
    explicit JvmProfiler(const fs::path& top) : JitProfiler("the JVM", is_of_a_jvm), sources_(top) {}

    // Without the first two options, a sample in a loop would be charged to the code after it.
    void start_with(Environment& environment, const fs::path& folder) const override {
        put_first(environment["JAVA_TOOL_OPTIONS"],
                  fmt::format("-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints -Xlog:jfr*=off "
                              R"("-XX:FlightRecorderOptions=stackdepth=512,repository={0}" )"
                              R"("-XX:StartFlightRecording=filename={0},settings={1}")",
                              folder.string(), process::shared_file("profilers/jvm.jfc").string()),
                  " ");
    }

private:
    // The recorder starts and ends on threads that it samples.
    std::vector<TimedProfile> read(const fs::path& folder) override {
        return transformed(files_ending_in(".jfr", folder), [&](const fs::path& file) {
            TimedProfile all =
                formats::read_flight_recording(read_file(file, formats::most_input_bytes), "its recording");
            TimedProfile kept{{.frames = all.profile.frames}};
            const auto is_the_recorder = [&](std::size_t frame) {
                return all.profile.frames[frame].file.starts_with("jdk/jfr/");
            };
            for (std::size_t place = 0; place < all.moments.size(); ++place) {
                if (std::ranges::any_of(all.profile.stacks[place].frames, is_the_recorder)) continue;
                kept.profile.stacks.push_back(std::move(all.profile.stacks[place]));
                kept.moments.push_back(all.moments[place]);
            }
            for (Frame& frame : kept.profile.frames) sources_.place(frame);
            return kept;
        });
    }

    JavaSources sources_;
};

}  // namespace

std::unique_ptr<RuntimeProfiler> runtime_profiler_for(const Profile& samples, std::uint64_t peak_memory,
                                                      const isolation::OwnCode& own_code,
                                                      const fs::path& top) {
    const auto is_of_torch = [](const Frame& frame) {
        return ("/" + frame.file).ends_with("/torch/__init__.py") ||
               frame.object.ends_with("/libtorch_python.so");
    };
    if (std::ranges::any_of(samples.frames, is_of_torch)) return std::make_unique<TorchProfiler>(peak_memory);
    if (std::ranges::any_of(samples.frames, is_of_a_jvm)) return std::make_unique<JvmProfiler>(top);
    if (std::ranges::any_of(samples.frames, is_of_node)) return std::make_unique<NodeProfiler>(own_code);
    return nullptr;
}

}  // namespace regress::job
