// A set of packages that is described at once, and solved only when it is needed.
#pragma once

#include <exception>
#include <memory>

#include "packages/manager.hpp"

namespace regress::packages {

class Mix {
public:
    Mix(const Manager& its_manager, std::string its_id, std::function<PackageSet()> solve)
        : manager(&its_manager), id(std::move(its_id)), solve_(std::move(solve)) {}

    // Asks the manager only once. Throws Failure and IndexDown.
    [[nodiscard]] const PackageSet& solved() const;

    const Manager* manager;
    std::string id;                     // equal for equal descriptions
    fs::path folder;                    // of an environment of the user's, which is used as it is
    std::vector<std::string> left_out;  // the local projects that its list names

private:
    std::function<PackageSet()> solve_;
    mutable std::optional<PackageSet> solved_;
    mutable std::exception_ptr failure_;
};

using SharedMix = std::shared_ptr<const Mix>;

// The same packages, from their index.
SharedMix reinstalled(const SharedMix& mix);

// The first `count` of these packages as `toward` has them, and as few others as that takes. The id of
// `order` stands for all its names.
struct MovingOrder {
    explicit MovingOrder(std::vector<std::string> its_names);

    std::vector<std::string> names;
    std::string id;
};
SharedMix moved(const SharedMix& base, const SharedMix& toward,
                const std::shared_ptr<const MovingOrder>& order, std::size_t count);

// One package as `toward` has it, and no other.
SharedMix moved_alone(const SharedMix& base, const SharedMix& toward, const std::string& name);

// Packages at these versions. Others that must move go as `toward` has them, or else as the solver likes.
SharedMix with_releases(const SharedMix& base, const SharedMix& toward, const Params& versions);

// The releases of a package between those that the two have, as `versions_between` chooses them.
std::vector<std::string> releases_between(const PackageSet& a, const PackageSet& b, const std::string& name);

// The name under which the set holds a package that the user has named. Empty if it has none.
std::string name_in(const PackageSet& set, const std::string& typed);

}  // namespace regress::packages
