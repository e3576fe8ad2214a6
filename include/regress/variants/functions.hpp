#pragma once

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <tuple>

#include "case.hpp"
#include "host_queue.hpp"
#include "input_state.hpp"
#include "result.hpp"

// How a family of plain functions becomes the workloads that a worker times. Its inputs have no type here.
namespace regress::variants {

using Inputs = std::shared_ptr<void>;

struct Function {
    std::function<Result(void* inputs, Case&)> call_once;
    std::function<void(void* inputs, Case&, std::size_t calls)> call_often;
    std::function<void(const std::vector<Inputs>&, Case&)> call_on_each;
};

// What a regress::FamilyBuilder was told.
struct Functions {
    struct NamedCase {
        std::string name;
        bool is_short = true;
        std::map<std::string, std::string> settings = {};
    };

    FamilyInfo info;
    std::vector<NamedCase> cases;
    std::vector<SwitchInfo> axes;
    std::vector<Function> variants;
    std::function<Inputs(Case&)> make_inputs = [](Case& /*unused*/) {
        return std::make_shared<std::tuple<>>();
    };
    bool are_inputs_fresh = false;
    std::function<InputState(const void* inputs)> state_of = [](const void* /*inputs*/) {
        return InputState();
    };
    std::function<Result(void* inputs, Case&)>
        read_result;  // from the inputs, for variants that return nothing
    std::function<double(Case&)> items;
    std::string item_unit;
    Tolerance tolerance;
    std::function<bool(const Result& expected, const Result& got)> test;
    bool is_checked = true;
};

namespace detail {

// Ends the worker if the variants take far longer than the reference's first call suggests.
inline void set_alarm_against_a_hang(double seconds_of_reference) {
    constexpr double least_seconds = 20;
    constexpr double times_the_reference = 1000;
    if (std::getenv(timeout_variable) != nullptr) return;
    std::ignore = std::signal(SIGALRM, [](int /*number*/) {
        constexpr std::string_view message =
            "\nthe variant seems to hang; if it needs longer, set --timeout\n";
        std::ignore = write(STDERR_FILENO, message.data(), message.size());
        _exit(EXIT_FAILURE);
    });
    alarm(static_cast<unsigned>(std::max(least_seconds, times_the_reference * seconds_of_reference)));
}

// What the variants of one case share.
class SharedCase {
public:
    SharedCase(const Functions& functions, Functions::NamedCase chosen, Queue& queue)
        : functions_(&functions),
          chosen_(std::move(chosen)),
          queue_(&queue),
          are_inputs_fresh_(functions.are_inputs_fresh) {}

    [[nodiscard]] const Functions& functions() const { return *functions_; }
    [[nodiscard]] bool are_inputs_fresh() const { return are_inputs_fresh_; }

    void add_remarks(Reading& reading) const {
        const FamilyInfo& info = functions_->info;
        if (expected_ && expected_->is_empty() && info.variants.size() > 1)
            reading.notes.push_back("The variants of " + info.name +
                                    " give no result, so nothing shows that they do the same work.");
        if (has_changed_inputs_)
            reading.notes.push_back(
                "A variant of " + info.name + " changes its inputs, so " +
                (are_inputs_fresh_
                     ? "each call got new ones."
                     : "later calls got what it left. If that matters, give the family fresh_inputs."));
        queue_->add_remarks(reading);
    }

    [[nodiscard]] Case case_for(const Choice& choice) const {
        std::map<std::string, std::string> settings = choice.switches;
        for (const SwitchInfo& each : functions_->info.switches)
            settings.emplace(each.name, each.values.front());
        settings.insert(chosen_.settings.begin(), chosen_.settings.end());
        return {chosen_.name, std::move(settings), *queue_};
    }

    // The set-up may depend on the switches, so only variants with the same ones share its inputs.
    const std::pair<Inputs, Case>& shared_inputs(const Choice& choice) {
        if (const auto known = inputs_.find(choice.switches); known != inputs_.end()) return known->second;
        Case made_in = case_for(choice);
        const double start = wall_clock();
        Inputs inputs = functions_->make_inputs(made_in);
        made_in.finish();
        seconds_of_set_up_ = wall_clock() - start;
        return inputs_.emplace(choice.switches, std::pair(std::move(inputs), std::move(made_in)))
            .first->second;
    }

    // Calls the reference, unless that was done already.
    void find_expected() {
        if (!functions_->is_checked) return;
        if (!expected_) {
            const double start = wall_clock();
            try {
                expected_ = result_of({});
            } catch (const std::exception& error) {
                throw std::runtime_error("the reference, " + functions_->info.full_name({}) +
                                         ", threw: " + error.what());
            }
            seconds_of_reference_ = wall_clock() - start;
            note_answer({}, *expected_);
        }
        set_alarm_against_a_hang(seconds_of_reference_);
    }

    void check(const Choice& choice) {
        if (!expected_ && !are_inputs_fresh_ && !state_of(shared_inputs(choice).first).empty())
            result_of(choice);
        if (!expected_ || choice == Choice()) return;
        const Result& expected = *expected_;
        const Result got = result_of(choice);
        note_answer(choice, got);
        if (got.is_empty() && expected.is_empty()) return;
        if (!functions_->test) {
            expected.expect_the_same(got, functions_->tolerance);
        } else if (!functions_->test(expected, got)) {
            throw std::runtime_error("the family's check() rejects its result");
        }
    }

    [[nodiscard]] std::string answer(const Choice& choice) const {
        const auto found = answers_.find(functions_->info.full_name(choice));
        return found != answers_.end() ? found->second : "";
    }

private:
    // Only the family's own test knows which results are as good as each other.
    void note_answer(const Choice& choice, const Result& result) {
        if (!functions_->test)
            answers_[functions_->info.full_name(choice)] = result.fingerprint().text(functions_->tolerance);
    }

    // A range on a GPU cannot be read from here.
    [[nodiscard]] InputState state_of(const Inputs& inputs) const {
        return are_inputs_fresh_ || !queue_->is_host() ? InputState() : functions_->state_of(inputs.get());
    }

    // Later calls would be timed on what the first one left, so each gets new inputs, unless those dwarf the
    // call.
    void note_changed_inputs(double seconds_of_call) {
        constexpr double brief = 0.02;
        constexpr double calls_to_a_set_up = 100;
        has_changed_inputs_ = true;
        are_inputs_fresh_ = seconds_of_set_up_ < std::max(brief, calls_to_a_set_up * seconds_of_call);
    }

    // A result that is left in the inputs needs new ones, or another variant's would pass for it.
    Result result_of(const Choice& choice) {
        Case own = case_for(choice);
        const Inputs inputs = functions_->read_result || are_inputs_fresh_ ? functions_->make_inputs(own)
                                                                           : shared_inputs(choice).first;
        own.finish();
        const InputState before = state_of(inputs);
        const double start = wall_clock();
        Result result = functions_->variants[choice.variant].call_once(inputs.get(), own);
        own.finish();
        if (const double seconds = wall_clock() - start; was_used_up(before, state_of(inputs)))
            note_changed_inputs(seconds);
        return result.is_empty() && functions_->read_result ? functions_->read_result(inputs.get(), own)
                                                            : result;
    }

    const Functions* functions_;
    Functions::NamedCase chosen_;
    Queue* queue_;
    std::map<std::map<std::string, std::string>, std::pair<Inputs, Case>> inputs_;
    std::optional<Result> expected_;
    std::map<std::string, std::string> answers_;  // by full name
    double seconds_of_reference_ = 0;
    double seconds_of_set_up_ = 0;
    bool are_inputs_fresh_;
    bool has_changed_inputs_ = false;
};

class FunctionWorkload : public Workload {
public:
    FunctionWorkload(SharedCase& shared, const Choice& choice)
        : shared_(&shared),
          choice_(choice),
          function_(&shared.functions().variants[choice.variant]),
          case_(shared.case_for(choice)) {
        if (!shared.functions().are_inputs_fresh) std::tie(inputs_, case_) = shared.shared_inputs(choice);
        shared.find_expected();
    }

    void check() override { shared_->check(choice_); }

    void run(std::size_t calls) override {
        if (!needs_fresh_inputs()) {
            function_->call_often(inputs_.get(), case_, calls);
        } else {
            function_->call_on_each(fresh_inputs_, case_);
        }
    }

    [[nodiscard]] bool needs_fresh_inputs() const override { return shared_->are_inputs_fresh(); }

    void make_inputs(std::size_t calls) override {
        fresh_inputs_.clear();
        while (fresh_inputs_.size() < calls) fresh_inputs_.push_back(shared_->functions().make_inputs(case_));
    }

    std::map<std::string, double> counters() override { return case_.counters(); }
    std::string answer() override { return shared_->answer(choice_); }

private:
    SharedCase* shared_;
    Choice choice_;
    const Function* function_;
    Case case_;
    Inputs inputs_;
    std::vector<Inputs> fresh_inputs_;
};

inline std::unique_ptr<Queue> queue_on(const std::string& device) {
    if (device == "cpu") return std::make_unique<HostQueue>();
    if (const std::optional<GpuRuntime>& gpu = gpu_runtime()) {
        const std::string kind = gpu->back_end + ":";
        // NOLINTNEXTLINE(modernize-use-starts-ends-with): this is C++17
        if (device.substr(0, kind.size()) == kind)
            return gpu->queue_on(static_cast<int>(count_in(device.substr(kind.size()))));
    }
    throw BadRequest("worker: this program was not built for " + device);
}

inline OpenCase open_case(const Functions& functions, const Functions::NamedCase& chosen,
                          const Request& request) {
    OpenCase open;
    open.queues.push_back(queue_on(request.device));
    const auto shared = std::make_shared<SharedCase>(functions, chosen, *open.queues.front());
    open.workload_for = [shared](std::size_t /*queue*/, const Choice& choice) {
        return std::make_unique<FunctionWorkload>(*shared, choice);
    };
    open.add_remarks = [shared](Reading& reading) { shared->add_remarks(reading); };
    Case plain = shared->case_for({});
    if (functions.items) open.items = functions.items(plain);
    return open;
}

}  // namespace detail

// With a case for each named one and each combination of the axes' values. `functions` outlives it.
inline Definition definition_of(const Functions& functions) {
    std::vector<Functions::NamedCase> cases = functions.cases;
    if (cases.empty()) cases.emplace_back();
    for (const SwitchInfo& axis : functions.axes) {
        std::vector<Functions::NamedCase> more;
        for (const Functions::NamedCase& each : cases) {
            for (const std::string& value : axis.values) more.emplace_back(each).settings[axis.name] = value;
        }
        cases = std::move(more);
    }

    Definition definition{functions.info};
    for (const Functions::NamedCase& each : cases) {
        std::string name = each.name;
        for (const SwitchInfo& axis : functions.axes)
            name += (name.empty() ? "" : ",") + axis.name + "=" + each.settings.at(axis.name);
        definition.info.cases.push_back(
            {name.empty() ? "default" : name, each.is_short, 0, false, true, functions.item_unit});
    }
    definition.open = [&functions, cases](std::size_t index, const Request& request) {
        return detail::open_case(functions, cases.at(index), request);
    };
    return definition;
}

}  // namespace regress::variants
