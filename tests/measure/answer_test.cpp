// Fingerprints from the header and from the module, as regress reads and compares them.
#include "measure/answer.hpp"

#include <list>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "measure/worker_protocol.hpp"
#include "regress/variants/fingerprint.hpp"
#include "stats/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace regress::measure {
namespace {

std::vector<std::optional<Answer>> answers_in(const std::string& output) {
    std::vector<std::optional<Answer>> answers;
    for (const auto& reply : read_replies(output + "\n", 1).value_or(std::vector<std::vector<Sample>>()))
        answers.push_back(reply.at(0).answer);
    return answers;
}

std::string relation_of(const std::optional<Answer>& a, const std::optional<Answer>& b) {
    if (!a || !b) return a || b ? "one" : "none";
    return agree(*a, *b) ? "same" : "other";
}

std::optional<Answer> answer_from(const std::string& words) {
    return answers_in("reading\nanswer " + words).at(0);
}

template <typename A, typename B>
std::string relation(const A& a, const B& b, variants::Tolerance tolerance = {}) {
    variants::Fingerprint of_a;
    variants::Fingerprint of_b;
    of_a.add(a);
    of_b.add(b);
    return relation_of(answer_from(of_a.text(tolerance)), answer_from(of_b.text(tolerance)));
}

}  // namespace

TEST_CASE("answers of another method show nothing, and a malformed one is none") {
    CHECK(relation_of(answer_from("a 1 - - 1 0"), answer_from("b 2 - - 5 0")) == "same");
    CHECK(relation_of(answer_from("a 1 - - nan 0 inf 0"), answer_from("a 1 - - nan 0 inf 0")) == "same");
    CHECK(relation_of(answer_from("a 1 - - nan 0"), answer_from("a 1 - - 1 9")) == "other");
    CHECK(relation_of(answer_from("is 42"), answer_from("a 1 - - 1 x")) == "none");
}

TEST_CASE("answers from C++ agree if they are equal, rounded or within the tolerance") {
    using Words = std::map<std::string, double>;
    CHECK(relation(1, 1.0) == "same");
    CHECK(relation(0.1 + 0.2, 0.3) == "same");
    CHECK(relation(0.1F, 0.1) == "same");
    CHECK(relation(std::vector{0.0, 1.0}, std::list{std::cos(M_PI / 2), 1.0}) == "same");
    CHECK(relation(std::vector{double{NAN}, -0.0}, std::vector{double{NAN}, 0.0}) == "same");
    CHECK(relation(100, 101, {0.01}) == "same");
    CHECK(relation(0.0, 0.5, {0, 0.5}) == "same");
    CHECK(relation(std::unordered_set{3, 1, 2}, std::set{1, 2, 3}) == "same");
    CHECK(relation(Words{{"a", 1}, {"b", 0.3}},
                   std::unordered_map<std::string, double>{{"b", 0.1 + 0.2}, {"a", 1}}) == "same");
}

TEST_CASE("answers from C++ differ in a number, a length, an order, a string or a key") {
    using Rows = std::vector<std::vector<int>>;
    CHECK(relation(1ULL << 63U, (1ULL << 63U) + 1) == "other");
    CHECK(relation(1.0, 1.0001) == "other");
    CHECK(relation(100, 103, {0.01}) == "other");
    CHECK(relation(0.0, double{NAN}) == "other");
    CHECK(relation(std::vector{0}, std::vector{0, 0}) == "other");
    CHECK(relation(Rows{{1, 2}, {3}}, Rows{{1}, {2, 3}}) == "other");
    CHECK(relation(std::pair(1.0, 2.0), std::pair(2.0, 1.0)) == "other");
    CHECK(relation(std::string("ab"), std::string("ba"), {0.5}) == "other");
    CHECK(relation(std::map<int, int>{{100, 1}}, std::map<int, int>{{101, 1}}, {0.5}) == "other");
    CHECK(relation(std::optional<int>(), std::optional(0)) == "other");
    CHECK(relation(std::complex(1.0, 2.0), std::complex(1.0, -2.0)) == "other");
    CHECK(relation(fs::path("a"), fs::path("a")) == "none");  // a range of itself
    const int number = 1;
    CHECK(relation(&number, std::tuple(1, std::vector{Placement()})) == "none");
}

TEST_CASE("answers from C++ with many numbers allow for errors that add up, and still differ") {
    stats::Random random(1);
    for (const std::size_t count : {2, 24, 25, 1000, 100'000}) {
        CAPTURE(count);
        std::vector<double> numbers(count);
        for (double& number : numbers) number = random.uniform() - 0.5;
        std::vector<double> other = numbers;
        for (double& number : other) number += 0.01 * std::abs(number) + 1e-3;
        CHECK(relation(numbers, other, {0.01, 1e-3}) == "same");
        CHECK(relation(numbers, std::vector(numbers.rbegin(), numbers.rend()), {0.01, 1e-3}) == "other");
        CHECK(relation(numbers, std::vector<float>(numbers.begin(), numbers.end())) == "same");
        other = numbers;
        other[random.below(count)] += 0.01;
        CHECK(relation(numbers, other) == "other");
    }
}

TEST_CASE("answers from Python agree or differ as their results do, whatever the hash seed") {
    const Sandbox box;
    const auto output_of = [&](const std::string& side) {
        return box.shell("PYTHONHASHSEED=1" + side +
                         " PYTHONPATH=$SOURCE/python /usr/bin/python3 -B $SOURCE/tests/variants/answers.py " +
                         side);
    };
    const auto of_a = answers_in(output_of("0"));
    const auto of_b = answers_in(output_of("1"));
    REQUIRE(of_a.size() > 30);
    std::istringstream expected(output_of("2"));
    for (std::size_t place = 0; place < of_a.size(); ++place) {
        std::string line;
        std::getline(expected, line);
        CAPTURE(line);
        CHECK(relation_of(of_a[place], of_b.at(place)) == line.substr(0, line.find(' ')));
    }
}

}  // namespace regress::measure
