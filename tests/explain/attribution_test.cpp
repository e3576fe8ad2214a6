#include "explain/attribution.hpp"

#include <algorithm>
#include <cmath>

#include "explain/shares.hpp"
#include "explain/timing_loops.hpp"
#include "profile/stalls.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

using namespace regress;

namespace {

// The time of each stack, whose frames are parted by semicolons. Those that start with "lib" are not the
// project's.
Profile profile_with(const Values& stacks) {
    Profile profile;
    FramePlaces places(profile);
    for (const auto& [frames, time] : stacks) {
        Stack& stack = profile.stacks.emplace_back(Stack{.amount = time});
        for (const std::string& name : split(frames, ';'))
            stack.frames.push_back(places.place_of({.name = name, .is_own = !name.starts_with("lib")}));
    }
    return profile;
}

Values many_stages() {
    Values stages;
    for (int stage = 0; stage < 20; ++stage) stages["main;stage" + std::to_string(stage)] = 1 + stage % 3;
    return stages;
}

// The machine's speed differs from run to run, and the second run of a pair is slower.
Explanation attribute(const Values& a, const Values& b, std::uint64_t seed = 1, double alpha = 0.01,
                      const std::string& edited = "") {
    stats::Random random(seed);
    const auto run = [&](Values stacks, bool is_second) {
        const double speed = std::exp(0.05 * simulation::normal(random)) * (is_second ? 1.1 : 1);
        for (auto& [frames, time] : stacks) time *= speed * std::exp(0.2 * simulation::normal(random));
        return profile_with(stacks);
    };
    explain::Attribution attribution({.alpha = alpha, .ratio = 1.1}, seed);
    while (!attribution.settled()) {
        const bool b_first = random.coin();
        const Profile of_a = run(a, b_first);
        attribution.add(of_a, run(b, !b_first), b_first ? stats::Order::b_first : stats::Order::a_first);
    }
    return attribution.result([&](const Frame& frame) { return frame.name == edited; });
}

std::string names_with(FunctionVerdict verdict, const Explanation& explanation) {
    std::set<std::string> names;
    for (const FunctionChange& function : explanation.functions) {
        if (function.verdict == verdict) names.insert(function.name);
    }
    return join({names.begin(), names.end()}, " ");
}

}  // namespace

TEST_CASE("one slower function is named alone and the functions add up") {
    Values slower = many_stages();
    slower["main;stage4;libparse;libinner"] = 4;
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        const Explanation explanation = attribute(many_stages(), slower, seed);
        REQUIRE(names_with(FunctionVerdict::regressed, explanation) == "stage4");
        REQUIRE(names_with(FunctionVerdict::improved, explanation).empty());
        const FunctionChange& first = explanation.functions.front();
        CHECK(first.change() == Approx(4.2).margin(1));
        CHECK(first.via.at(0).name == "libparse");
        double shares = 0;
        double in_functions = 0;
        double in_stacks = 0;
        for (const FunctionChange& function : explanation.functions) {
            shares += function.share;
            in_functions += function.b;
        }
        for (const StackChange& stack : explanation.stacks) in_stacks += stack.b;
        CHECK(shares == Approx(1));
        CHECK(in_stacks == Approx(in_functions));
    }
}

TEST_CASE("functions that have not changed are seldom named") {
    const Values same{{"main;large", 20}, {"main;other", 10}, {"main;third", 8}, {"main;small", 1}};
    int alarms = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed)
        alarms +=
            std::ranges::any_of(attribute(same, same, seed, 0.05).functions, &FunctionChange::has_changed)
                ? 1
                : 0;
    CHECK(alarms <= 10);
}

TEST_CASE("time that only moved is not blamed") {
    Values before = many_stages();
    before["main;old_name"] = 5;
    before["main;caller"] = 6;
    Values after = many_stages();
    after["main;new_name"] = 5;
    after["main;caller"] = 2;
    after["main;caller;split_off"] = 4;
    after["main;stage1"] += 4;
    const Explanation explanation = attribute(before, after);
    CHECK(names_with(FunctionVerdict::regressed, explanation) == "stage1");
    CHECK(names_with(FunctionVerdict::improved, explanation).empty());
    CHECK(names_with(FunctionVerdict::moved, explanation) == "caller new_name old_name split_off");
}

TEST_CASE("a function that was renamed and got slower is blamed for the difference") {
    Values before = many_stages();
    before["main;old_name"] = 5;
    Values after = many_stages();
    after["main;new_name"] = 10;
    const FunctionChange first = attribute(before, after).functions.front();
    CHECK(first.name == "new_name");
    CHECK(first.verdict == FunctionVerdict::regressed);
    CHECK(first.includes == std::vector<std::string>{"old_name"});
    CHECK(first.change() == Approx(5.2).margin(1.5));
}

TEST_CASE("a harness's profile is cut down to its timing loop and scaled to one operation") {
    Profile profile = profile_with(
        {{"main;set_up", 50}, {"main;testing.(*B).runN;parse", 30}, {"main;testing.(*B).runN;print", 10}});
    REQUIRE(explain::scale_to_one_operation(profile, 8));
    CHECK(transformed(profile.stacks, &Stack::amount) == std::vector<double>{6, 2});

    Profile plain = profile_with({{"main;set_up", 50}, {"main;repeat;parse", 30}});
    CHECK_FALSE(explain::scale_to_one_operation(plain, 8));
    CHECK(plain.total() == 80);
    CHECK(explain::scale_to_one_operation(plain, 8, Regex("repeat")));
    CHECK(plain.stacks.size() == 1);
}

TEST_CASE("work that is spread over many callees goes to their caller, beside a function that has changed") {
    Values before = many_stages();
    Values after = before;
    for (int step = 0; step < 300; ++step) {
        before["main;configure;step" + std::to_string(step)] = 0.05;
        after["main;configure;step" + std::to_string(step)] = 0.1;
    }
    after["main;stage4"] += 10;
    for (std::uint64_t seed = 0; seed < 3; ++seed)
        CHECK(names_with(FunctionVerdict::regressed, attribute(before, after, seed)) == "configure stage4");
}

TEST_CASE("a helper that is called more is given the caller that was edited, or whose share of it grew") {
    const auto caller_of = [](double others, const std::string& edited) {
        const Values before{{"main;insert;inner;hash", 2}, {"main;lookup;hash", others}, {"main", 10}};
        Values after = before;
        after["main;insert;inner;hash"] = 20;
        return attribute(before, after, 1, 0.01, edited).functions.front().caller.value_or(Caller()).name;
    };
    CHECK(caller_of(0, "insert") == "insert");
    CHECK(caller_of(0, "hash").empty());
    CHECK(caller_of(0, "lookup").empty());
    CHECK(caller_of(8, "") == "inner");
}

TEST_CASE("a new function is not called improved for what another has saved") {
    const Explanation explanation =
        attribute({{"main;old", 30}, {"main", 10}}, {{"main;fresh", 10}, {"main;old", 1}, {"main", 10}});
    CHECK(names_with(FunctionVerdict::improved, explanation) == "old");
}

TEST_CASE("an explanation adds up to the plain runs") {
    for (const auto& [plain, share] : {std::pair(96.0, 0.5), {12.0, 1.0}}) {
        Explanation explanation{
            .functions = {{.name = "f", .a = 2, .b = 50, .verdict = FunctionVerdict::regressed}}};
        explain::fit_to_plain_runs(explanation, 10, 10 + plain);
        CHECK(explanation.explained == Approx(share));
        CHECK(explanation.functions.at(0).change() + explanation.functions.at(1).change() == Approx(plain));
    }
}

TEST_CASE("a stall goes to the thread that ends the first one's wait") {
    using enum profile::Wait::Cause;
    const auto charged = [](profile::Wait::Cause of_first) {
        profile::Stalls stalls;
        stalls.add({{1, {of_first, 0, 10}, 1}, {2, {clock, 0, 20}, 1}, {3, {clock, 0, 30}, 1}});
        stalls.note_activity(2, 5);
        stalls.note_activity(3, 9);
        stalls.note_activity(1, 9);
        return stalls.charges(1, false).begin()->first;
    };
    CHECK(charged(another_thread) == 30);
    CHECK(charged(clock) == 10);
    CHECK(charged(anything) == 10);
}
