#include "build/build_cache.hpp"

#include <algorithm>

#include "build/artifacts.hpp"
#include "build/build_inputs.hpp"
#include "build/manifest.hpp"
#include "git/digest.hpp"
#include "layout/link_record.hpp"
#include "util/clock.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/ranges.hpp"

namespace regress::build {
namespace {

// A build tool would not notice that only the command's text has changed.
bool varies_by_side(const Build& build) {
    return std::ranges::any_of(
        build.side->values, [&](const auto& value) { return build.side->spec->affects_build(value.first); });
}

std::string digest_of(const store::CacheRecord& record, const Sources& sources) {
    return git::Digest().add(record.inputs_digest).add(sources.content()).text();
}

}  // namespace

BuildCache::BuildCache(const settings::JobOptions& job, Progress& progress,
                       std::function<void(const fs::path&)> on_rebuild)
    : job_(&job),
      progress_(&progress),
      on_rebuild_(std::move(on_rebuild)),
      root_(git::project_root(job.folder)),
      workspace_(store::cache_folder()),
      cache_(store::cache_folder()),
      machine_lock_(store::cache_folder() / "turns", progress),
      pool_(cache_, root_) {}

process::Descriptor BuildCache::lock_to_measure() const {
    return job_->executor->is_here() ? machine_lock_.to_measure() : process::Descriptor();
}

process::Descriptor BuildCache::lock_to_build() const {
    return job_->executor->is_here() ? machine_lock_.to_build() : process::Descriptor();
}

BuildTree BuildCache::make(const Build& build, const Sources& sources) {
    if (!build.line.empty()) return built(build, sources);
    const process::Descriptor lock = lock_to_build();
    return copy_of(build, sources);
}

BuildTree BuildCache::built(const Build& build, const Sources& sources) {
    const plan::Side& side = *build.side;
    store::CacheRecord record{
        .project = root_,
        .title = build.title(),
        .commit = side.commit && side.pins.empty() && !side.edits ? side.commit->id : "",
        .inputs_digest = build.cache_key()};
    record.digest = digest_of(record, sources);
    store::CacheEntry entry = claim(build, record.digest);
    record = entry.record().value_or(record);
    if (!record.error.empty()) {
        warnings_.insert(
            "Some builds had failed before and were not tried again; regress cache clear --failures forgets "
            "them.");
        throw BuildFailed(build, record.error);
    }

    const process::Descriptor lock = lock_to_build();
    if (entry.record() && !holds(entry.folder())) remove_unlisted(entry.folder());
    BuildTree tree;
    if (build.spec().checkouts > 0 && !entry.record()) {
        tree = built_in_a_checkout(build, sources, record);
        tree.is_passing = true;
    } else if (build.spec().artifacts.empty()) {
        tree = built_whole(build, sources, entry, record);
    } else {
        tree = built_as_artifacts(build, sources, entry, record);
    }
    if (!record.error.empty()) {
        entry.empty();
        entry.keep(record);
        throw BuildFailed(build, record.error);
    }
    if (entry.record()) {
        entry.share();
        held_.push_back(std::move(entry));
    }
    cache_.trim(job_->cache_limit);
    if (!record.unfinished) tree.digest = record.digest;
    tree.kept = build.spec().artifacts.empty() ? tree.top : tree.prefix.parent_path() / "artifacts";
    tree.built = record.built;
    tree.seconds = record.seconds;
    return tree;
}

bool BuildCache::holds(const fs::path& entry) const {
    return contains(held_, entry, &store::CacheEntry::folder);
}

store::CacheEntry BuildCache::claim(const Build& build, const std::string& key) {
    // The user has had the chance to mend whatever made a side that they named fail.
    const auto will_do = [&](const store::CacheEntry& entry, const store::CacheRecord& kept) {
        if (holds(entry.folder())) return true;
        return !kept.unfinished && (kept.error.empty() || !build.side->is_named) &&
               matches_manifest(entry.folder());
    };
    return cache_.claim_build(key, will_do, process::Backoff([&] {
                                  progress_->step("Waiting for another regress to build " + build.title());
                              }));
}

BuildTree BuildCache::copy_of(const Build& build, const Sources& sources) {
    const double start = steady_seconds();
    const fs::path home = workspace_.new_folder();
    sources.copy_to(home / "tree");
    for (const std::string& gap : sources.gaps_in(home / "tree")) warnings_.insert(gap);
    BuildTree tree = build.tree_at(home / "tree", home / "prefix");
    if (build.side->commit) tree.digest = sources.content();
    tree.seconds = steady_seconds() - start;
    return tree;
}

void BuildCache::build_at(const Build& build, const BuildTree& tree, store::CacheRecord& record) {
    progress_->step("Building " + build.title());
    ++builds_;
    // The user may have gone on editing while the job waited for its turn.
    record.unfinished |=
        !build.side->commit && record.digest != digest_of(record, Sources(*build.side, root_));
    const double start = steady_seconds();
    record.built.start = touch_at_next_tick(tree.top.parent_path());
    record.error = build.run(tree, *job_->executor, scratch_folder());
    record.built.end = touch(tree.top.parent_path());
    record.seconds += steady_seconds() - start;
    record.unfinished |= record.inputs_digest != build.cache_key();
    own_builds_.push_back(record.built);
}

BuildTree BuildCache::built_whole(const Build& build, const Sources& sources, store::CacheEntry& entry,
                                  store::CacheRecord& record) {
    const fs::path top = entry.folder() / "tree";
    if (!entry.record()) {
        const double start = steady_seconds();
        sources.copy_to(top);
        record.seconds = steady_seconds() - start;
    }
    for (const std::string& gap : sources.gaps_in(top)) warnings_.insert(gap);
    BuildTree tree = build.tree_at(top, entry.folder() / "prefix");
    if (entry.record()) return tree;
    build_at(build, tree, record);
    if (!record.error.empty()) return tree;
    write_manifest(entry.folder());
    entry.keep(record);
    return tree;
}

BuildTree BuildCache::built_as_artifacts(const Build& build, const Sources& sources, store::CacheEntry& entry,
                                         store::CacheRecord& record) {
    const fs::path kept = entry.folder() / "artifacts";
    BuildTree tree = copy_of(build, sources);
    tree.prefix = entry.folder() / "prefix";
    tree.links = entry.folder() / links_folder;
    std::optional<CheckoutPool::Member> throwaway;
    if (varies_by_side(build))
        throwaway.emplace(
            CheckoutPool::Member{IncrementalCheckout(store::CacheEntry(workspace_.new_folder(), {}))});
    CheckoutPool::Member& member = throwaway ? *throwaway : pool_.idle_for(build);
    IncrementalCheckout& checkout = member.checkout;
    member.is_busy = true;
    // Also after a failure, and after a job that was killed before it could.
    const std::unique_ptr<CheckoutPool::Member, void (*)(CheckoutPool::Member*)> hide_at_last(
        &member, [](CheckoutPool::Member* it) {
            it->checkout.hide();
            it->is_busy = false;
        });
    if (!entry.record()) {
        const BuildTree place = build_incrementally(build, tree.top, checkout, tree.prefix, record);
        if (!record.error.empty()) return tree;
        if (const auto missing = keep_artifacts(build.spec().artifacts, place.top, place.folder, kept)) {
            record.error = fmt::format("made nothing in its checkout that matches --artifact '{}'", *missing);
            return tree;
        }
        layout::copy_links_of({kept, tree.prefix}, place.links, tree.links);
        record.digest = git::Digest().add_content(kept).add_content(tree.prefix).text();
        write_manifest(entry.folder());
        entry.keep(record);
    }
    if (throwaway) throwaway->checkout.empty();
    tree.libraries = place_artifacts(kept, tree.top);
    return tree;
}

BuildTree BuildCache::built_in_a_checkout(const Build& build, const Sources& sources,
                                          store::CacheRecord& record) {
    std::deque<CheckoutPool::Member>& members = pool_.all_for(build);
    for (const CheckoutPool::Member& member : members) {
        const auto& held = member.checkout.record();
        if (!held || held->digest != record.digest || !held->error.empty() || held->unfinished ||
            !matches_manifest(member.checkout.home()))
            continue;
        remove_unlisted(member.checkout.home());
        record = *held;
        return build.tree_at(member.checkout.tree(), member.checkout.home() / "prefix");
    }
    const auto worth = [](const CheckoutPool::Member& member) {
        return std::pair(member.last_use, member.checkout.is_used());
    };
    CheckoutPool::Member& member = *std::ranges::min_element(members, {}, worth);
    member.last_use = 0;
    on_rebuild_(member.checkout.tree());
    const BuildTree fresh = copy_of(build, sources);
    BuildTree tree =
        build_incrementally(build, fresh.top, member.checkout, member.checkout.home() / "prefix", record);
    write_manifest(member.checkout.home());
    remove_tree(fresh.top);
    return tree;
}

BuildTree BuildCache::build_incrementally(const Build& build, const fs::path& sources,
                                          IncrementalCheckout& checkout, const fs::path& prefix,
                                          store::CacheRecord& record) {
    const bool was_used = checkout.start(sources, words_named(build.line));
    remove_tree(prefix);
    BuildTree tree = build.tree_at(checkout.tree(), prefix);
    try {
        build_at(build, tree, record);
    } catch (const Interrupted&) {
        // Asked to stop, a build tool removes what it had half written. Through an agent it is killed
        // outright.
        if (job_->executor == &process::plain_executor())
            checkout.finish({.project = root_, .title = "interrupted"});
        throw;
    }
    // What another commit's build left behind may be to blame. Once a clean build has failed too, it is not.
    if (!record.error.empty() && was_used && clean_builds_help_) {
        checkout.empty();
        tree = build_incrementally(build, sources, checkout, prefix, record);
        clean_builds_help_ = record.error.empty();
    } else {
        checkout.finish(record);
    }
    return tree;
}

std::vector<std::string> BuildCache::cached_commits(const Build& build) {
    std::vector<std::string> commits;
    const std::string inputs_digest = build.cache_key();
    for (const store::CacheListing& entry : cache_.list()) {
        if (entry.record && entry.record->inputs_digest == inputs_digest && entry.record->error.empty() &&
            !entry.record->unfinished && !entry.record->commit.empty())
            commits.push_back(entry.record->commit);
    }
    return commits;
}

std::vector<store::TimeSpan> BuildCache::build_times() const {
    std::vector<store::TimeSpan> times = own_builds_;
    for (const store::CacheListing& entry : cache_.list()) {
        if (entry.record && entry.record->project == root_ && entry.record->built.end > 0)
            times.push_back(entry.record->built);
    }
    return times;
}

void BuildCache::tidy() {
    held_.clear();
    cache_.trim(job_->cache_limit);
}

}  // namespace regress::build
