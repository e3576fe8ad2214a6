#include "build/build_cache.hpp"

#include <algorithm>

#include "build/manifest.hpp"
#include "build/python_layer.hpp"
#include "git/digest.hpp"
#include "layout/link_record.hpp"
#include "results/note_kinds.hpp"
#include "shell/paths.hpp"
#include "util/clock.hpp"
#include "util/files.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::build {
namespace {

// A build tool would not notice that only the command's text has changed.
bool varies_by_side(const Build& build) {
    return build.packages || std::ranges::any_of(build.side->values, [&](const auto& value) {
               return build.side->spec->affects_build(value.first);
           });
}

std::string digest_of(const store::CacheRecord& record, const Sources& sources) {
    return git::Digest().add(record.inputs_digest).add(sources.content()).text();
}

// Runs write into their tree and their {prefix}, and other layouts are put there. Artifacts are only copied.
bool is_shared_by_jobs(const Build& build) {
    return !build.spec().artifacts.empty() && !shell::mentions(build.text(), prefix_placeholder);
}

bool was_checked(const Build& build, const fs::path& home) {
    return !build.spec().checks_isolation || isolation::Footprint::read(home);
}

// Why the build that is kept there is no longer as it was made. Empty if it is.
std::string flaw_of(const fs::path& home) {
    if (const std::string file = first_altered(home); !file.empty())
        return "a run altered " + file.substr(file.find('/') + 1);
    const std::string package = lost_from_below(home / "prefix");
    return package.empty() ? "" : fmt::format("your Python no longer has {}", package);
}

// So that no link leads back into the build.
void copy_following_links(const fs::path& from, const fs::path& to) {
    std::error_code dangling;
    if (fs::is_regular_file(from, dangling)) {
        fs::create_directories(to.parent_path());
        fs::copy_file(from, to, fs::copy_options::skip_existing);
        return;
    }
    if (!fs::is_directory(from, dangling) || from.filename() == ".git") return;
    // A link to a folder above itself would never end.
    if (fs::is_symlink(from) && lies_in(fs::canonical(from.parent_path()), fs::canonical(from))) return;
    fs::create_directories(to);
    for (const fs::path& inside : fs::directory_iterator(from))
        copy_following_links(inside, to / inside.filename());
}

// Copies the build's artifacts to the same places under `to`. Gives how that failed, if it did.
std::string keep_artifacts(const Build& build, const BuildTree& tree, const fs::path& to) {
    for (const std::string& pattern : build.spec().artifacts) {
        std::set<fs::path> matches = shell::paths_matching(tree.folder, pattern);
        std::erase_if(matches, [&](const fs::path& match) { return !lies_in(match, tree.top); });
        if (matches.empty())
            return fmt::format("made nothing in its checkout that matches --artifact '{}'", pattern);
        for (const fs::path& match : matches)
            copy_following_links(match, to / match.lexically_relative(tree.top));
    }
    return "";
}

// Lays kept files over a checkout. Gives the folders there that hold shared libraries.
std::vector<fs::path> place_artifacts(const fs::path& kept, const fs::path& tree) {
    static const Regex library(R"(\Alib.*\.so(?:\.|\z))");
    std::set<fs::path> libraries;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(kept)) {
        const fs::path place = tree / entry.path().lexically_relative(kept);
        // What the commit has there may be a link, which must not be written through.
        if (!entry.is_directory() || !fs::is_directory(fs::symlink_status(place))) remove_tree(place);
        if (entry.is_directory()) {
            fs::create_directories(place);
            continue;
        }
        fs::copy_file(entry, place);
        if (library.is_in(place.filename().native())) libraries.insert(place.parent_path());
    }
    return {libraries.begin(), libraries.end()};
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
      machine_lock_(store::cache_folder() / "turns", progress) {
    for (const store::CacheListing& entry : cache_.list()) {
        if (entry.record && entry.record->project == root_) earlier_.push_back(entry.folder);
    }
}

Descriptor BuildCache::lock_to_measure() const {
    return job_->executor->is_here() ? machine_lock_.to_measure() : Descriptor();
}

Descriptor BuildCache::lock_to_build() const {
    return job_->executor->is_here() ? machine_lock_.to_build() : Descriptor();
}

Build BuildCache::supplied(Build build) {
    const plan::Side& side = *build.side;
    if (!side.packages) return build;
    const Descriptor lock = lock_to_build();
    try {
        if (side.lock_file.empty()) {
            build.packages = environments_.of(side, notes_);
        } else {
            build.lock_files = environments_.lock_files_of(side);
        }
    } catch (const Failure& failure) {
        throw TransientFailure(fmt::format(
            "for {}, {}", side.name.empty() ? side.spec->packages.string() : side.name, failure.what()));
    }
    return build;
}

void BuildCache::furnish(const Build& build, const BuildTree& tree, const fs::path& sources) {
    setups_.furnish(build, tree, sources, notes_);
    if (build.packages) build.packages->furnish(tree.folder);
}

BuildTree BuildCache::make(const Build& build, const Sources& sources) {
    if (!build.line.empty()) return built(build, sources);
    const Descriptor lock = lock_to_build();
    BuildTree tree = copy_of(build, sources);
    const double start = job_seconds();
    furnish(build, tree, tree.top);
    tree.seconds += job_seconds() - start;
    if (!tree.digest.empty()) tree.digest = git::Digest().add(tree.digest).add(build.text()).text();
    return tree;
}

Recipe BuildCache::explain_miss(const Build& build, const Sources& sources, const std::string& flaw) {
    const plan::Side& side = *build.side;
    Recipe recipe = build.recipe();
    sources.describe(recipe);
    if (!side.is_named || side.edits || side.packages) return recipe;
    const std::string reason = flaw.empty() ? recipe.against_cached(earlier_, sources.base()) : flaw;
    if (reason.empty()) return recipe;
    const Note note = note::not_reused(build.title(), reason);
    progress_->step(note.text());
    notes_.add(note);
    return recipe;
}

void BuildCache::enter_kept_builds(const std::string& recipe) {
    if (!recipes_.insert(recipe).second) return;
    for (const store::CacheListing& kept : cache_.list()) {
        if (kept.record && kept.record->inputs_digest == recipe)
            isolated_.inspector().ledger().add_kept(kept.record->built, kept.folder);
    }
}

BuildTree BuildCache::built(const Build& build, const Sources& sources) {
    const plan::Side& side = *build.side;
    store::CacheRecord record{
        .project = root_,
        .title = build.title(),
        .commit = side.commit && side.pins.empty() && !side.edits ? side.commit->id : "",
        .inputs_digest = build.cache_key()};
    const std::string key = record.digest = digest_of(record, sources);
    enter_kept_builds(record.inputs_digest);
    // Two sides with the same files share a build, even if they are made at once.
    process::Backoff backoff;
    const Descriptor turn = process::wait_for_lock(keys_ / key, process::Hold::alone, backoff);
    std::optional<store::CacheEntry> claimed;
    std::string flaw;
    store::CacheEntry& entry = held_.contains(key) ? held_.at(key) : claimed.emplace(claim(build, key, flaw));
    record = entry.record().value_or(record);
    if (!record.error.empty()) {
        notes_.add(note::failed_before());
        throw BuildFailed(build, record.error);
    }

    const Descriptor lock = lock_to_build();
    if (claimed && entry.record() && !is_shared_by_jobs(build)) remove_unlisted(entry.folder());
    std::optional<Recipe> recipe;
    if (!entry.record() && build.spec().checkouts == 0) recipe = explain_miss(build, sources, flaw);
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
    if (auto footprint =
            isolation::Footprint::read(tree.is_passing ? tree.top.parent_path() : entry.folder()))
        tree.build = std::make_shared<isolation::Footprint>(std::move(*footprint));
    if (recipe) recipe->write(entry.folder(), sources.base());
    if (is_shared_by_jobs(build)) entry.share();
    if (claimed && entry.record()) held_.emplace(key, std::move(*claimed));
    cache_.trim(job_->cache_limit);
    if (!record.unfinished) tree.digest = record.digest;
    if (build.spec().artifacts.empty()) tree.kept = tree.top;
    tree.seconds = record.seconds;
    return tree;
}

store::CacheEntry BuildCache::claim(const Build& build, const std::string& key, std::string& flaw) {
    // The user has had the chance to mend whatever made a side that they named fail.
    const auto will_do = [&](const store::CacheEntry& entry) {
        const std::optional<store::CacheRecord>& kept = entry.record();
        return kept && !kept->unfinished && (kept->error.empty() || !build.side->is_named) &&
               (flaw = flaw_of(entry.folder())).empty() &&
               (!kept->error.empty() || was_checked(build, entry.folder()));
    };
    const auto explain = [&] { progress_->step("Waiting for another regress to build " + build.title()); };
    return cache_.claim_build(key, is_shared_by_jobs(build) ? process::Hold::shared : process::Hold::alone,
                              will_do, process::Backoff(explain));
}

std::pair<std::deque<BuildCache::Member>&, BuildCache::Member&> BuildCache::pool_for(const Build& build) {
    const bool may_take_over = build.spec().checkouts > 0 && !keeps_every_tree_;
    const auto is_taken = [&](const Member& member) {
        return member.is_busy || (member.last_use > 0 && !may_take_over);
    };
    std::deque<Member>& pool = pools_[build.text()];
    while (pool.size() < build.spec().checkouts || std::ranges::all_of(pool, is_taken)) {
        const std::string key = git::Digest().add(root_.native()).add(build.cache_key()).text();
        pool.push_back(
            {IncrementalCheckout(cache_.claim_free(store::CacheKind::checkouts, key, pool.size()))});
    }
    const auto worth = [&](const Member& member) {
        return std::tuple(is_taken(member), member.last_use, member.checkout.is_used());
    };
    return {pool, *std::ranges::min_element(pool, {}, worth)};
}

void BuildCache::note_use(const BuildTree& tree) {
    for (auto& [text, pool] : pools_) {
        for (Member& member : pool) {
            if (member.checkout.tree() == tree.top) member.last_use = ++uses_;
        }
    }
}

BuildTree BuildCache::copy_of(const Build& build, const Sources& sources) {
    const double start = job_seconds();
    const fs::path home = workspace_.new_folder();
    sources.copy_to(home / "tree");
    notes_.add(sources.gaps_in(home / "tree"));
    BuildTree tree = build.tree_at(home / "tree", home / "prefix");
    if (build.side->commit) tree.digest = sources.content();
    tree.seconds = job_seconds() - start;
    return tree;
}

void BuildCache::build_at(const Build& build, const BuildTree& tree, const fs::path& sources,
                          store::CacheRecord& record) {
    furnish(build, tree, sources);
    progress_->step("Building " + build.title());
    ++builds_;
    // The user may have gone on editing while the job waited for its turn.
    record.unfinished |= !build.side->commit &&
                         record.digest != digest_of(record, Sources(*build.side, root_, build.lock_files));
    const double start = job_seconds();
    record.built.start = touch_at_next_tick(tree.top.parent_path());
    record.error = isolated_.run(build, tree, record, *job_->executor, scratch_folder(), notes_);
    record.built.end = touch(tree.top.parent_path());
    setups_.require_kept(build, tree);
    if (build.packages) build.packages->require_kept(tree.folder, build.subject());
    record.seconds += job_seconds() - start;
    record.unfinished |= record.inputs_digest != build.cache_key();
}

BuildTree BuildCache::built_whole(const Build& build, const Sources& sources, store::CacheEntry& entry,
                                  store::CacheRecord& record) {
    const fs::path top = entry.folder() / "tree";
    if (!entry.record()) {
        const double start = job_seconds();
        sources.copy_to(top);
        record.seconds = job_seconds() - start;
    }
    notes_.add(sources.gaps_in(top));
    BuildTree tree = build.tree_at(top, entry.folder() / "prefix");
    if (entry.record()) return tree;
    build_at(build, tree, tree.top, record);
    if (!record.error.empty()) return tree;
    write_manifest(entry.folder());
    entry.keep(record);
    return tree;
}

BuildTree BuildCache::built_as_artifacts(const Build& build, const Sources& sources, store::CacheEntry& entry,
                                         store::CacheRecord& record) {
    BuildTree tree = copy_of(build, sources);
    const fs::path own_prefix = std::exchange(tree.prefix, entry.folder() / "prefix");
    tree.links = entry.folder() / links_folder;
    tree.kept = entry.folder() / "artifacts";
    std::optional<Member> throwaway;
    if (varies_by_side(build))
        throwaway = {IncrementalCheckout(store::CacheEntry(workspace_.new_folder(), {}))};
    Member& member = throwaway ? *throwaway : pool_for(build).second;
    member.is_busy = true;
    // Also after a failure, and after a job that was killed before it could.
    const std::unique_ptr<Member, void (*)(Member*)> hide_at_last(&member, [](Member* it) {
        it->checkout.hide();
        it->is_busy = false;
    });
    if (!entry.record()) {
        const BuildTree place = build_incrementally(build, tree.top, member.checkout, tree.prefix, record);
        if (record.error.empty()) record.error = keep_artifacts(build, place, tree.kept);
        if (!record.error.empty()) return tree;
        if (const auto footprint = isolation::Footprint::read(member.checkout.home()))
            footprint->write(entry.folder());
        layout::copy_links_of({tree.kept, tree.prefix}, place.links, tree.links);
        record.digest = git::Digest().add_content(tree.kept).add_content(tree.prefix).text();
        write_manifest(entry.folder());
        entry.keep(record);
    }
    if (throwaway) throwaway->checkout.empty();
    furnish(build, build.tree_at(tree.top, own_prefix), tree.top);
    if (is_shared_by_jobs(build) && !has_python_layer(tree.prefix)) tree.prefix = own_prefix;
    tree.libraries = place_artifacts(tree.kept, tree.top);
    return tree;
}

BuildTree BuildCache::built_in_a_checkout(const Build& build, const Sources& sources,
                                          store::CacheRecord& record) {
    const auto [pool, member] = pool_for(build);
    for (const Member& each : pool) {
        const auto& held = each.checkout.record();
        if (!held || held->digest != record.digest || !held->error.empty() || held->unfinished) continue;
        // What this job's runs have written there, they may still need.
        if (each.last_use == 0) {
            if (!flaw_of(each.checkout.home()).empty() || !was_checked(build, each.checkout.home())) continue;
            remove_unlisted(each.checkout.home());
        }
        record = *held;
        return build.tree_at(each.checkout.tree(), each.checkout.home() / "prefix");
    }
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
    const bool was_used =
        checkout.start(sources, shell::words_named(build.line), Setups::key_for(build, sources));
    remove_tree(prefix);
    BuildTree tree = build.tree_at(checkout.tree(), prefix);
    try {
        build_at(build, tree, sources, record);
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

void BuildCache::tidy() {
    held_.clear();
    environments_.release();
    setups_.release();
    cache_.trim(job_->cache_limit);
}

}  // namespace regress::build
