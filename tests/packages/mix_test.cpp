#include "packages/mix.hpp"

#include <fmt/core.h>

#include <random>

#include "tests/support/catch.hpp"

using namespace regress;
using namespace regress::packages;

namespace {

// Each pair of its rules must have one version. Its errors also name a package that is not at fault.
struct PairingManager : Manager {
    [[nodiscard]] std::string name() const override { return "pairing"; }
    [[nodiscard]] PackageSet solve(const PackageSet& pinned, const PackageSet& /*preferred*/) const override {
        for (const auto& [one, other] : rules) {
            if (pinned.packages.at(one).version != pinned.packages.at(other).version)
                throw Refusal("no", fmt::format("{}-1.0 needs {}==2, and p0 was there too", one, other));
        }
        return pinned;
    }
    [[nodiscard]] std::vector<std::string> versions(const PackageSet& /*context*/, const Package& /*from*/,
                                                    const Package& /*to*/) const override {
        return listed;
    }
    void install(const PackageSet& /*set*/, const fs::path& /*folder*/) const override {}
    [[nodiscard]] PackageSet installed_in(const fs::path& /*folder*/) const override { return {}; }
    void pack(const PackageSet& /*context*/, const std::string& /*name*/, const fs::path& /*checkout*/,
              const fs::path& /*folder*/) const override {}
    [[nodiscard]] Package packed_in(const fs::path& /*folder*/, const Package& like) const override {
        return like;
    }
    [[nodiscard]] Params lock_files(const PackageSet& /*set*/, const fs::path& /*lock*/,
                                    const FileReader& /*read*/) const override {
        return {};
    }
    [[nodiscard]] Environment variables(const fs::path& /*folder*/) const override { return {}; }

    [[nodiscard]] SharedMix all_at(const std::string& version) const {
        PackageSet set{this};
        for (int each = 0; each < 10; ++each) set.add({fmt::format("p{}", each), version});
        return std::make_shared<Mix>(*this, version, [set] { return set; });
    }

    [[nodiscard]] std::vector<std::string> moved_with_p1() const {
        const SharedMix mix =
            moved(all_at("1"), all_at("2"), std::make_shared<MovingOrder>(std::vector<std::string>{"p1"}), 1);
        return differing(all_at("1")->solved(), mix->solved());
    }

    std::vector<std::pair<std::string, std::string>> rules;
    std::vector<std::string> listed{"1", "2"};
};

}  // namespace

TEST_CASE("a package takes along those that it must, and no other") {
    std::mt19937 random(GENERATE(range(0U, 40U)));
    PairingManager manager;
    const auto any = [&] { return fmt::format("p{}", 1 + random() % 9); };
    for (int rule = 0; rule < 6; ++rule) manager.rules.emplace_back(any(), any());
    std::set<std::string> tied{"p1"};
    for (std::size_t round = 0; round < manager.rules.size(); ++round) {
        for (const auto& [one, other] : manager.rules) {
            if (tied.contains(one) || tied.contains(other)) tied.insert({one, other});
        }
    }
    CHECK(manager.moved_with_p1() == std::vector(tied.begin(), tied.end()));
}

TEST_CASE("an index that lists nothing is down, and no mix is to blame") {
    PairingManager manager;
    manager.rules = {{"p1", "p2"}};
    manager.listed.clear();
    CHECK_THROWS_AS(manager.moved_with_p1(), IndexDown);
}

TEST_CASE("a package that was only built for another Python is the same") {
    const auto same = [](const std::string& one, const std::string& other) {
        const Package a{"x", "1", one};
        const Package b{"x", "1", other};
        return are_same(&a, &b);
    };
    CHECK(same("py311h320fe9a_1", "py312hfb8ada1_0"));
    CHECK(same("cpu_mkl_py311_h1_100", "cpu_mkl_py312_h2_101"));
    CHECK_FALSE(same("cpu_mkl_py311_h1_100", "cpu_generic_py312_h2_1"));
    CHECK_FALSE(same("py311h320fe9a_1", "py311h320fe9a_2"));
    CHECK_FALSE(same("20_linux64_mkl", "20_linux64_openblas"));
}
