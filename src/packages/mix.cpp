#include "packages/mix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "git/digest.hpp"
#include "packages/versions.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::packages {
namespace {

// How far packages that were not asked to move may do so.
enum class Latitude : std::uint8_t { none, to_the_other_end, any };

bool is_from_an_index(const Package& package) {
    return package.build.find_first_of(":/") == std::string::npos &&
           package.name.find("/node_modules/") == std::string::npos;
}

std::vector<std::string> versions_if_listed(const PackageSet& set, const Package& from, const Package& to) {
    try {
        return set.manager->versions(set, from, to);
    } catch (const Refusal&) {
        return {};
    }
}

// An index that is out of order can look like one that lacks a release, but it lacks all the others too.
void require_index(const PackageSet& set) {
    constexpr std::size_t most_tries = 3;
    std::vector<std::string> missed;
    for (const auto& [name, package] : set.packages) {
        if (!is_from_an_index(package) || missed.size() == most_tries) continue;
        if (!versions_if_listed(set, package, package).empty()) return;
        missed.push_back(name);
    }
    if (!missed.empty())
        throw IndexDown(
            fmt::format("the index of {} lists no release of {}, so nothing is blamed; check that it is up "
                        "and is the right one, then run the same command again",
                        set.manager->name(), join(missed, " or ")));
}

// As in "pandas-2.1.4", "pandas==2.1.4" and "@scope/name@1".
std::set<std::string> names_in(const std::string& words) {
    static const Regex word(R"(@?\w[\w.-]*(?:/@?[\w.-]+)*)");
    static const Regex version(R"(-\d.*|\.\z)");
    std::set<std::string> names;
    for (const Regex::Groups& found : word.find_all(words)) {
        std::string bare(found[0]);
        version.replace_all(bare, "");
        names.insert({std::string(found[0]), bare, normal_name(bare)});
    }
    return names;
}

// Solves a request. Packages that the solver's errors name give way, and then go back if they can.
class Repair {
public:
    Repair(const PackageSet& base, const PackageSet& toward, Latitude latitude)
        : request(base), base_(&base), toward_(&toward), preferred_(toward), latitude_(latitude) {
        preferred_.packages.insert(base.packages.begin(), base.packages.end());
        for (const std::string& source : toward.sources) {
            if (!contains(request.sources, source)) request.sources.push_back(source);
        }
    }

    PackageSet solve() {
        constexpr int most_rounds = 30;
        for (int round = 0;; ++round) {
            try {
                return with_fewest_moves(request.manager->solve(request, preferred_));
            } catch (const Refusal& refusal) {
                if (round == 0) require_index(*base_);
                // Packages that already object to each other get no say.
                if (round == 0 && !solution_of(*base_)) return request;
                if (round == most_rounds || !give_way(names_in(refusal.words))) throw;
            }
        }
    }

    PackageSet request;
    std::set<std::string> fixed;

private:
    [[nodiscard]] std::optional<PackageSet> solution_of(const PackageSet& set) const {
        try {
            return set.manager->solve(set, preferred_);
        } catch (const Refusal&) {
            return std::nullopt;
        }
    }

    bool give_way(std::set<std::string> named) {
        std::erase_if(named,
                      [&](const std::string& name) { return fixed.contains(name) || freed_.contains(name); });
        const auto move = [&](const std::string& name) {
            if (are_same(request.find(name), toward_->find(name))) return false;
            request.take(name, *toward_);
            return moved_.insert(name).second;
        };
        const auto free = [&](const std::string& name) {
            if (request.find(name) == nullptr || name == interpreter_name) return false;
            Package& package = request.packages.at(name);
            package.version.clear();
            package.build.clear();
            moved_.insert(name);
            return freed_.insert(name).second;
        };
        const auto free_if_moved = [&](const std::string& name) {
            return moved_.contains(name) && free(name);
        };
        // Nearly every error names the interpreter, and with it all else would change.
        const bool names_interpreter = named.erase(interpreter_name) > 0;
        if (latitude_ == Latitude::none) return false;
        if (std::ranges::count_if(named, move) > 0 || (names_interpreter && move(interpreter_name)))
            return true;
        return latitude_ == Latitude::any &&
               (std::ranges::count_if(named, free_if_moved) > 0 || std::ranges::count_if(named, free) > 0);
    }

    PackageSet with_fewest_moves(PackageSet solved) {
        constexpr std::size_t most_tries = 16;
        for (std::size_t tries = 0; const std::string& name : moved_) {
            if (moved_.size() == 1 || are_same(solved.find(name), base_->find(name)) || ++tries > most_tries)
                continue;
            PackageSet fewer = request;
            fewer.take(name, *base_);
            if (std::optional<PackageSet> solution = solution_of(fewer)) {
                solved = std::move(*solution);
                request = std::move(fewer);
            }
        }
        return solved;
    }

    const PackageSet* base_;
    const PackageSet* toward_;
    PackageSet preferred_;
    Latitude latitude_;
    std::set<std::string> moved_;
    std::set<std::string> freed_;
};

SharedMix derived(const SharedMix& base, const SharedMix& toward, Latitude latitude, const std::string& what,
                  const std::function<void(Repair&)>& change) {
    return std::make_shared<Mix>(*base->manager, git::Digest().add(base->id).add(toward->id).add(what).text(),
                                 [=] {
                                     Repair repair(base->solved(), toward->solved(), latitude);
                                     change(repair);
                                     return repair.solve();
                                 });
}

}  // namespace

const PackageSet& Mix::solved() const {
    if (failure_) std::rethrow_exception(failure_);
    if (solved_) return *solved_;
    try {
        return solved_.emplace(solve_());
    } catch (const Failure&) {
        failure_ = std::current_exception();
        throw;
    }
}

MovingOrder::MovingOrder(std::vector<std::string> its_names)
    : names(std::move(its_names)), id(git::Digest().add(names).text()) {}

SharedMix reinstalled(const SharedMix& mix) {
    return std::make_shared<Mix>(*mix->manager, mix->id + " anew", [mix] { return mix->solved(); });
}

SharedMix moved(const SharedMix& base, const SharedMix& toward,
                const std::shared_ptr<const MovingOrder>& order, std::size_t count) {
    return derived(base, toward, Latitude::to_the_other_end, fmt::format("{} {}", order->id, count),
                   [=](Repair& repair) {
                       for (const std::string& name : std::span(order->names).first(count)) {
                           repair.request.take(name, toward->solved());
                           repair.fixed.insert(name);
                       }
                   });
}

SharedMix moved_alone(const SharedMix& base, const SharedMix& toward, const std::string& name) {
    return derived(base, toward, Latitude::none, name,
                   [=](Repair& repair) { repair.request.take(name, toward->solved()); });
}

SharedMix with_releases(const SharedMix& base, const SharedMix& toward, const Params& versions) {
    std::string what;
    for (const auto& [name, version] : versions) what += fmt::format("{}={}\n", name, version);
    return derived(base, toward, Latitude::any, what, [=](Repair& repair) {
        for (const auto& [typed, version] : versions) {
            const std::string name = name_in(repair.request, typed);
            if (name.empty())
                throw Failure(fmt::format("it has no package '{}'; give --release one that it has", typed));
            repair.fixed.insert(name);
            Package release = repair.request.packages.at(name);
            if (release.version == version) continue;
            if (!is_from_an_index(release)) release.record.clear();
            release.version = version;
            release.hashes.clear();
            release.build = python_of(release).empty() ? "" : flavour_of(release) + "*";
            repair.request.take(name, {});
            repair.request.add(release);
        }
    });
}

std::vector<std::string> releases_between(const PackageSet& a, const PackageSet& b, const std::string& name) {
    const Package* from = a.find(name);
    const Package* to = b.find(name);
    if (from == nullptr || to == nullptr || from->version == to->version || !is_from_an_index(*from) ||
        !is_from_an_index(*to))
        return {};
    PackageSet context = a;
    append(context.sources, b.sources);
    const std::vector<std::string> all = versions_if_listed(context, *from, *to);
    if (all.empty()) require_index(a);
    return versions_between(all, from->version, to->version);
}

std::string name_in(const PackageSet& set, const std::string& typed) {
    if (set.find(typed) != nullptr) return typed;
    const auto found = std::ranges::find(set.packages, normal_name(typed),
                                         [](const auto& each) { return normal_name(each.first); });
    return found != set.packages.end() ? found->first : "";
}

}  // namespace regress::packages
