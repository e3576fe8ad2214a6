#include "variants/tile/family.hpp"

#include <fmt/core.h>

#include "variants/tile/lengths_tile.hpp"

namespace regress::tile {
namespace {

constexpr std::uint32_t longest = 8;

struct TileCase {
    std::int64_t rows;
    std::int64_t width;
    bool is_gradient;
};

std::vector<TileCase> cases() {
    std::vector<TileCase> all;
    for (const std::int64_t rows : {1000, 8000, 64000}) {
        for (const std::int64_t width : {2, 64, 1024})
            all.insert(all.end(), {{rows, width, false}, {rows, width, true}});
    }
    return all;
}

struct Problem {
    bool is_gradient;
    std::vector<std::uint32_t> lengths;
    Tensor input;
    Array expected;
};

class Tiling : public Workload {
public:
    Tiling(std::shared_ptr<const Problem> problem, Method method)
        : problem_(std::move(problem)), method_(method) {}

    void check() override { expect_equal(call(), problem_->expected, "the output"); }

    void run(std::size_t calls) override {
        for (std::size_t i = 0; i < calls; ++i) keep(call());
    }

private:
    [[nodiscard]] Tensor call() const {
        return problem_->is_gradient ? gradient(method_, problem_->input, problem_->lengths)
                                     : forward(method_, problem_->input, problem_->lengths);
    }

    std::shared_ptr<const Problem> problem_;
    Method method_;
};

Workloads prepare(std::size_t case_index, Context& context) {
    const auto [rows, width, is_gradient] = cases().at(case_index);
    stats::Random random(18680);
    std::vector<std::uint32_t> lengths(rows);
    for (std::uint32_t& length : lengths) length = static_cast<std::uint32_t>(random.below(longest + 1));
    const Array input = random_array({is_gradient ? total_of(lengths) : rows, width}, 1 << 20, random);
    const auto problem = std::make_shared<const Problem>(
        Problem{is_gradient, lengths, upload(context, input),
                is_gradient ? gradient(input, lengths) : forward(input, lengths)});
    return [problem](const measure::Choice& choice) {
        return std::make_unique<Tiling>(problem, static_cast<Method>(choice.variant));
    };
}

}  // namespace

Family family() {
    Family made{{.name = "tile",
                 .summary = "how LengthsTile repeats rows",
                 .variants = {{"row-copies", "one copy for each row of the output"},
                              {"gather", "uploads the rows' offsets, then launches one kernel"},
                              {"realloc", "gathers into freshly allocated memory"}}},
                prepare};
    for (const auto& [rows, width, is_gradient] : cases()) {
        made.cases.push_back(
            {fmt::format("rows{}-width{}-{}", rows, width, is_gradient ? "gradient" : "forward"),
             rows == 1000 && width <= 64});
    }
    return made;
}

}  // namespace regress::tile
