#pragma once

#include <deque>
#include <map>
#include <string>

#include "build/build.hpp"
#include "build/incremental_checkout.hpp"

namespace regress::build {

// The incremental checkouts that one job holds, for each build command.
class CheckoutPool {
public:
    struct Member {
        IncrementalCheckout checkout;
        std::size_t last_use = 0;
        bool is_busy = false;
    };

    CheckoutPool(store::Cache& cache, fs::path root) : cache_(&cache), root_(std::move(root)) {}

    // As many as --checkouts asks for.
    std::deque<Member>& all_for(const Build& build);

    // One in which no other build of this job is going on.
    Member& idle_for(const Build& build);

    void note_use(const fs::path& tree);

private:
    void add(const Build& build, std::deque<Member>& members);

    store::Cache* cache_;
    fs::path root_;
    std::map<std::string, std::deque<Member>> members_;  // by the build's text
    std::size_t uses_ = 0;
};

}  // namespace regress::build
