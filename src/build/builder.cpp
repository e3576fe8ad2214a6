#include "build/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "build/artifacts.hpp"
#include "git/digest.hpp"
#include "measure/sampler.hpp"
#include "plan/plan.hpp"
#include "process/global_lock.hpp"
#include "util/errors.hpp"
#include "util/folders.hpp"
#include "util/strings.hpp"

namespace regress {
namespace fs = std::filesystem;
namespace {

// Sides with one name here share a site.
std::string name_in_job(const Build& build) {
    const Side& side = *build.side;
    const std::string folder = build.settings->folder;
    if (build.line.empty()) {
        return fmt::format("{} {} {} {} {}", side.name, version_of(side), side.is_private,
                           is_mentioned(prefix_placeholder, *build.settings), folder);
    }
    return fmt::format("{}\n{}\n{}\n{}", full_version_of(side), build.text(), folder,
                       join(build.settings->artifacts, "\n"));
}

// A build tool would not notice that only the command's text has changed.
bool varies_by_side(const Build& build) {
    return std::ranges::any_of(
        build.side->values, [&](const auto& value) { return affects_build(value.first, *build.settings); });
}

}  // namespace

Builder::Builder(const Settings& settings, Progress& progress)
    : settings_(&settings), progress_(&progress), root_(project_root(settings.folder)) {}

Builder::Storage& Builder::storage() {
    return storage_ ? *storage_ : storage_.emplace(cache_folder(), *progress_);
}

Cache& Builder::cache() {
    return storage().cache;
}

Descriptor Builder::lock_to_measure() const {
    return storage_ && executor().is_here() ? storage_->machine_lock.to_measure() : Descriptor();
}

Descriptor Builder::lock_to_build() {
    return executor().is_here() ? storage().machine_lock.to_build() : Descriptor();
}

void Builder::make_all(const std::vector<Build>& builds) {
    if (builds_at_once() < 2) return;
    std::map<std::string, const Build*> waiting;
    for (const Build& build : builds) {
        if (!build.line.empty() && build.settings->checkouts == 0 && !holds(build))
            waiting.emplace(name_in_job(build), &build);
    }
    if (waiting.size() < 2) return;
    run_concurrently(std::min(builds_at_once(), waiting.size()), [&](std::size_t) {
        while (!waiting.empty()) {
            const auto next = waiting.extract(waiting.begin());
            try {
                site_for(*next.mapped());
            } catch (const Failure& failure) {
                if (!failures_.contains(next.key())) transient_failures_[next.key()] = failure.what();
            } catch (...) {
                waiting.clear();
                throw;
            }
        }
    });
}

// A lost build may have left its tree half-written, so it starts over from the checkout.
BuildTree Builder::make_site_despite_losses(const Build& build) {
    for (int losses = 1;; ++losses) {
        try {
            return make_site(build);
        } catch (const NodeLost& lost) {
            if (losses < most_losses) continue;
            throw std::runtime_error(fmt::format(
                "{} was ended from outside {} times ({}); if that is its job's time limit, raise it",
                build.subject(), losses, lost.what()));
        }
    }
}

BuildTree Builder::site_for(const Build& build) {
    const std::string name = name_in_job(build);
    if (failures_.contains(name)) fail_with(build, failures_[name]);
    if (const auto transient = transient_failures_.extract(name)) throw TransientFailure(transient.mapped());
    if (!sites_.contains(name)) {
        BuildTree site = make_site_despite_losses(build);
        site.serial = ++clock_;
        sites_[name] = std::move(site);
    }
    note_use(sites_[name]);
    return sites_[name];
}

bool Builder::holds(const Build& build) const {
    return sites_.contains(name_in_job(build));
}

BuildTree Builder::make_site(const Build& build) {
    if (!build.side->is_private) {
        if (!is_mentioned(prefix_placeholder, *build.settings)) return {root_, build.settings->folder};
        return {root_, build.settings->folder, storage().workspace.new_folder()};
    }
    const Sources sources(*build.side, root_);
    if (!build.line.empty()) return built_site(build, sources);
    const Descriptor lock = lock_to_build();
    return fresh_site(build, sources);
}

BuildTree Builder::built_site(const Build& build, const Sources& sources) {
    const Side& side = *build.side;
    CacheRecord record{.project = root_,
                       .title = build.title(),
                       .commit = side.commit && side.pins.empty() ? side.commit->id : "",
                       .recipe = build.recipe()};
    record.digest = Digest().add(record.recipe).add(sources.content()).text();
    CacheEntry entry = claim(build, record.digest);
    record = entry.record().value_or(record);
    if (!record.error.empty()) {
        warnings_.insert(
            "Some builds had failed before and were not tried again; regress cache clear --failures forgets "
            "them.");
        fail_with(build, record.error);
    }

    const Descriptor lock = lock_to_build();
    BuildTree site;
    if (build.settings->checkouts > 0 && !entry.record()) {
        site = built_in_a_slot(build, sources, record);
        site.is_passing = true;
    } else if (build.settings->artifacts.empty()) {
        site = built_whole(build, sources, entry, record);
    } else {
        site = built_as_artifacts(build, sources, entry, record);
    }
    if (!record.error.empty()) {
        entry.empty();
        entry.keep(record);
        fail_with(build, record.error);
    }
    if (entry.record()) {
        entry.share();
        held_.push_back(std::move(entry));
    }
    cache().trim(settings_->cache_limit);
    site.digest = record.digest;
    site.seconds = record.seconds;
    return site;
}

void Builder::fail_with(const Build& build, const std::string& error) {
    failures_.emplace(name_in_job(build), error);
    throw Failure(fmt::format("{} {}", build.subject(), error));
}

CacheEntry Builder::claim(const Build& build, const std::string& key) {
    // The user has had the chance to mend whatever made a side that they named fail.
    const auto will_do = [&](const CacheRecord& kept) { return kept.error.empty() || !build.side->is_named; };
    return cache().claim_build(key, will_do, Backoff([&] {
                                   progress_->step("Waiting for another regress to build " + build.title());
                               }));
}

BuildTree Builder::fresh_site(const Build& build, const Sources& sources) {
    const double start = steady_seconds();
    const fs::path home = storage().workspace.new_folder();
    sources.copy_to(home / "tree");
    for (const std::string& gap : sources.gaps_in(home / "tree")) warnings_.insert(gap);
    BuildTree site = build.site_in(home / "tree", home / "prefix");
    if (build.side->commit) site.digest = sources.content();
    site.seconds = steady_seconds() - start;
    return site;
}

void Builder::build_at(const Build& build, const BuildTree& site, CacheRecord& record) {
    progress_->step("Building " + build.title());
    ++builds_;
    const double start = steady_seconds();
    record.error = build.run(site);
    record.seconds += steady_seconds() - start;
}

BuildTree Builder::built_whole(const Build& build, const Sources& sources, CacheEntry& entry,
                               CacheRecord& record) {
    const fs::path tree = entry.folder() / "tree";
    if (!entry.record()) {
        const double start = steady_seconds();
        sources.copy_to(tree);
        record.seconds = steady_seconds() - start;
    }
    for (const std::string& gap : sources.gaps_in(tree)) warnings_.insert(gap);
    BuildTree site = build.site_in(tree, entry.folder() / "prefix");
    if (entry.record()) return site;
    build_at(build, site, record);
    if (record.error.empty()) entry.keep(record);
    return site;
}

BuildTree Builder::built_as_artifacts(const Build& build, const Sources& sources, CacheEntry& entry,
                                      CacheRecord& record) {
    const fs::path kept = entry.folder() / "artifacts";
    BuildTree site = fresh_site(build, sources);
    site.prefix = entry.folder() / "prefix";
    std::optional<CheckoutSlot> throwaway;
    if (varies_by_side(build))
        throwaway.emplace(
            CheckoutSlot{IncrementalCheckout(CacheEntry(storage().workspace.new_folder(), {}))});
    CheckoutSlot& slot = throwaway ? *throwaway : idle_slot_for(build);
    IncrementalCheckout& checkout = slot.checkout;
    slot.is_busy = true;
    // Also after a failure, and after a job that was killed before it could.
    const std::unique_ptr<CheckoutSlot, void (*)(CheckoutSlot*)> hide_at_last(&slot, [](CheckoutSlot* it) {
        it->checkout.hide();
        it->is_busy = false;
    });
    if (!entry.record()) {
        const BuildTree place = build_incrementally(build, site.tree, checkout, site.prefix, record);
        if (!record.error.empty()) return site;
        if (const auto missing = keep_artifacts(build.settings->artifacts, place.tree, place.folder, kept)) {
            record.error = fmt::format("made nothing in its checkout that matches --artifact '{}'", *missing);
            return site;
        }
        record.digest = Digest().add_content(kept).add_content(site.prefix).text();
        entry.keep(record);
    }
    if (throwaway) throwaway->checkout.empty();
    site.libraries = place_artifacts(kept, site.tree);
    return site;
}

BuildTree Builder::built_in_a_slot(const Build& build, const Sources& sources, CacheRecord& record) {
    std::deque<CheckoutSlot>& slots = slots_for(build);
    for (const CheckoutSlot& slot : slots) {
        const auto& held = slot.checkout.record();
        if (!held || held->digest != record.digest || !held->error.empty()) continue;
        record.seconds = held->seconds;
        return build.site_in(slot.checkout.tree(), slot.checkout.home() / "prefix");
    }
    const auto worth = [](const CheckoutSlot& slot) {
        return std::pair(slot.last_use, slot.checkout.is_used());
    };
    CheckoutSlot& slot = *std::ranges::min_element(slots, {}, worth);
    slot.last_use = 0;
    std::erase_if(sites_, [&](const auto& site) { return site.second.tree == slot.checkout.tree(); });
    const BuildTree fresh = fresh_site(build, sources);
    BuildTree site =
        build_incrementally(build, fresh.tree, slot.checkout, slot.checkout.home() / "prefix", record);
    remove_tree(fresh.tree);
    return site;
}

void Builder::add_slot(const Build& build) {
    std::deque<CheckoutSlot>& slots = slots_[build.text()];
    const std::string key = Digest().add(root_.native()).add(build.recipe()).text();
    CacheEntry entry = cache().claim_free(CacheKind::checkouts, key, slots.size());
    slots.push_back({IncrementalCheckout(std::move(entry))});
}

std::deque<Builder::CheckoutSlot>& Builder::slots_for(const Build& build) {
    std::deque<CheckoutSlot>& slots = slots_[build.text()];
    while (slots.size() < build.settings->checkouts) add_slot(build);
    return slots;
}

Builder::CheckoutSlot& Builder::idle_slot_for(const Build& build) {
    std::deque<CheckoutSlot>& slots = slots_[build.text()];
    while (std::ranges::all_of(slots, &CheckoutSlot::is_busy)) add_slot(build);
    return *std::ranges::find(slots, false, &CheckoutSlot::is_busy);
}

BuildTree Builder::build_incrementally(const Build& build, const fs::path& sources,
                                       IncrementalCheckout& checkout, const fs::path& prefix,
                                       CacheRecord& record) {
    const bool was_used = checkout.start(sources);
    remove_tree(prefix);
    BuildTree site = build.site_in(checkout.tree(), prefix);
    try {
        build_at(build, site, record);
    } catch (const Interrupted&) {
        // Asked to stop, a build tool removes what it had half written. Through an agent it is killed
        // outright.
        if (&executor() == &plain_executor()) checkout.finish({.project = root_, .title = "interrupted"});
        throw;
    }
    // What another commit's build left behind may be to blame. Once a clean build has failed too, it is not.
    if (!record.error.empty() && was_used && clean_builds_help_) {
        checkout.empty();
        site = build_incrementally(build, sources, checkout, prefix, record);
        clean_builds_help_ = record.error.empty();
    } else {
        checkout.finish(record);
    }
    return site;
}

void Builder::note_use(const BuildTree& site) {
    for (auto& [text, slots] : slots_) {
        for (CheckoutSlot& slot : slots) {
            if (slot.checkout.tree() == site.tree) slot.last_use = ++clock_;
        }
    }
}

std::vector<std::string> Builder::cached_commits(const Build& build) {
    std::vector<std::string> commits;
    if (build.line.empty()) return commits;
    const std::string recipe = build.recipe();
    for (const CacheListing& entry : cache().list()) {
        if (entry.record && entry.record->recipe == recipe && entry.record->error.empty() &&
            !entry.record->commit.empty())
            commits.push_back(entry.record->commit);
    }
    return commits;
}

void Builder::tidy() {
    held_.clear();
    if (storage_) storage_->cache.trim(settings_->cache_limit);
}

}  // namespace regress
