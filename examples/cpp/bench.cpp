#include <algorithm>
#include <numeric>
#include <random>
#include <regress/variants.hpp>
#include <vector>

namespace {

using Numbers = std::vector<double>;

Numbers random_numbers(const regress::Case& chosen) {
    std::mt19937 random(1);
    Numbers numbers(chosen.number("n"));
    for (double& number : numbers) number = std::uniform_real_distribution<>()(random);
    if (chosen.text("order") == "sorted") std::sort(numbers.begin(), numbers.end());
    return numbers;
}

}  // namespace

int main(int argc, char** argv) {
    regress::Suite suite;

    // The variants share one input. They add in different orders, so their sums differ by rounding.
    suite.family("sum", "how to add up numbers")
        .axis("n", {100, 10000})
        .switch_between("order", {"random", "sorted"})
        .inputs(random_numbers)
        .tolerance(1e-12)
        .throughput("B", [](const regress::Case& chosen) { return chosen.number("n") * sizeof(double); })
        .variant("accumulate",
                 [](const Numbers& numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0.0); })
        .variant("reduce",
                 [](const Numbers& numbers) { return std::reduce(numbers.begin(), numbers.end()); });

    // Sorting uses its input up. What it leaves there is checked against what the first variant leaves.
    suite.family("sort")
        .axis("n", {1000})
        .switch_between("order", {"random", "sorted"})
        .fresh_inputs(random_numbers)
        .variant("quick", [](Numbers& numbers) { std::sort(numbers.begin(), numbers.end()); })
        .variant("heap", [](Numbers& numbers) {
            std::make_heap(numbers.begin(), numbers.end());
            std::sort_heap(numbers.begin(), numbers.end());
        });

    return suite.main(argc, argv);
}
