#include "variants/cat/family.hpp"

#include <optional>

#include "variants/cat/background_uploads.hpp"
#include "variants/cat/cases.hpp"
#include "variants/cat/concatenate.hpp"

namespace regress::cat {
namespace {

constexpr const char* output_bytes = "output_bytes";

struct Problem {
    std::vector<Tensor> inputs;
    std::size_t axis;
    Array expected;
    std::optional<BackgroundUploads> uploads;
};

class Concatenating : public Workload {
public:
    Concatenating(std::shared_ptr<Problem> problem, Method method)
        : problem_(std::move(problem)), method_(method) {}

    void check() override { expect_equal(call(), problem_->expected, "the output"); }

    void run(std::size_t calls) override {
        for (std::size_t i = 0; i < calls; ++i) keep(call());
    }

    void set_background(bool on) override {
        if (auto& uploads = problem_->uploads) on ? uploads->start() : uploads->stop();
    }

    Values counters() override {
        return {{output_bytes, static_cast<double>(problem_->expected.values.size() * sizeof(float))}};
    }

private:
    [[nodiscard]] Tensor call() const { return concatenate(method_, problem_->inputs, problem_->axis); }

    std::shared_ptr<Problem> problem_;
    Method method_;
};

Workloads prepare(std::size_t case_index, Context& context) {
    const CatCase& chosen = cases().at(case_index);
    stats::Random random(case_index);
    std::vector<Array> arrays;
    for (const Shape& shape : chosen.shapes()) arrays.push_back(random_array(shape, 1 << 23, random));

    const auto problem = std::make_shared<Problem>();
    for (const Array& array : arrays) problem->inputs.push_back(upload(context, array));
    problem->axis = chosen.axis;
    problem->expected = concatenate(arrays, chosen.axis);
    if (chosen.beside_uploads) problem->uploads.emplace(context.device());
    return [problem](const measure::Choice& choice) {
        return std::make_unique<Concatenating>(problem, static_cast<Method>(choice.variant));
    };
}

}  // namespace

Family family() {
    Family made{{.name = "cat",
                 .summary = "how a concatenation kernel gets its inputs' metadata",
                 .variants = {{"pinned", "uploads a table of 1,024 records from pinned memory"},
                              {"by-value", "passes 128 records as the kernel's argument"},
                              {"spilled", "by value, and each thread copies the table"},
                              {"tuned", "one launch, wide loads, and a grid that follows the work"}},
                 .counters = {{output_bytes, "B"}}},
                prepare};
    for (const CatCase& each : cases())
        made.cases.push_back({each.name(), each.is_short, 0, each.beside_uploads});
    return made;
}

}  // namespace regress::cat
