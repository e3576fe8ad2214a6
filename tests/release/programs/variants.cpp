// Uses all that the manual of 30ecefa offers a family on the CPU. It must go on working as it is.
#include <numeric>
#include <regress/variants.hpp>

int main(int argc, char** argv) {
    using Numbers = std::vector<double>;
    const auto numbers = [](regress::Case& which) {
        which.count("made", 1);
        return Numbers(which.number("n"), which.text("sign") == "plus" ? 0.0 : -0.0);
    };
    const auto sum = [](const Numbers& all) { return std::accumulate(all.begin(), all.end(), 0.0); };

    regress::Suite suite;
    suite.family("sum", "adds up")
        .cases({"short"})
        .long_cases({"long"})
        .axis("n", {10})
        .switch_between("sign", {"plus", "minus"})
        .tolerance(1e-3, 1e-9)
        .counter("made", "times")
        .throughput("items", [](const regress::Case& which) { return which.number("n"); })
        .inputs(numbers)
        .variant("plain", sum)
        .variant("near", [&](const Numbers& all, regress::Case&) { return sum(all) + 1e-12; });
    suite.family("fill")
        .fresh_inputs([] { return Numbers(10); })
        .result([](const Numbers& all) { return all.back(); })
        .check([](double expected, double got) { return expected == got; })
        .variant("iota", [](Numbers& all) { std::iota(all.begin(), all.end(), 0); })
        .variant("wrong", [](Numbers& all) { all.back() = -1; });
    suite.family("idle").unchecked().variant("keep", [] { regress::keep(1); });
    return suite.main(argc, argv);
}
