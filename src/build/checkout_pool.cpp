#include "build/checkout_pool.hpp"

#include <algorithm>

#include "git/digest.hpp"

namespace regress::build {

void CheckoutPool::add(const Build& build, std::deque<Member>& members) {
    const std::string key = git::Digest().add(root_.native()).add(build.cache_key()).text();
    members.push_back(
        {IncrementalCheckout(cache_->claim_free(store::CacheKind::checkouts, key, members.size()))});
}

std::deque<CheckoutPool::Member>& CheckoutPool::all_for(const Build& build) {
    std::deque<Member>& members = members_[build.text()];
    while (members.size() < build.spec().checkouts) add(build, members);
    return members;
}

CheckoutPool::Member& CheckoutPool::idle_for(const Build& build) {
    std::deque<Member>& members = members_[build.text()];
    while (std::ranges::all_of(members, &Member::is_busy)) add(build, members);
    return *std::ranges::find(members, false, &Member::is_busy);
}

void CheckoutPool::note_use(const fs::path& tree) {
    for (auto& [text, members] : members_) {
        for (Member& member : members) {
            if (member.checkout.tree() == tree) member.last_use = ++uses_;
        }
    }
}

}  // namespace regress::build
