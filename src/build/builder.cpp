#include "build/builder.hpp"

#include <algorithm>

#include "process/global_lock.hpp"
#include "util/strings.hpp"

namespace regress::build {
namespace {

// Sides with one name here share a build tree.
std::string name_in_job(const Build& build) {
    const plan::Side& side = *build.side;
    const std::string folder = side.spec->folder;
    if (build.line.empty())
        return fmt::format("{} {} {} {} {} {}", side.spec->build.setup.empty() ? "" : build.text(), side.name,
                           plan::full_version_of(side), side.is_private, side.spec->uses(prefix_placeholder),
                           folder);
    return fmt::format("{}\n{}\n{}\n{}", plan::full_version_of(side), build.text(), folder,
                       join(build.spec().artifacts, "\n"));
}

}  // namespace

BuildCache& Builder::cache() {
    const auto forget = [this](const fs::path& tree) {
        std::erase_if(trees_, [&](const auto& each) { return each.second.top == tree; });
    };
    return cache_ ? *cache_ : cache_.emplace(*job_, *progress_, forget);
}

void Builder::make_all(const std::vector<Build>& builds) {
    std::map<std::string, const Build*> waiting;
    for (const Build& build : builds) {
        if (!build.line.empty() && builds_at_once(build.spec()) > 1 && !holds(build))
            waiting.emplace(name_in_job(build), &build);
    }
    if (waiting.size() < 2) return;
    process::run_concurrently(std::min(job_->executor->builds_at_once(), waiting.size()), [&](std::size_t) {
        while (!waiting.empty()) {
            const auto next = waiting.extract(waiting.begin());
            try {
                tree_for(*next.mapped());
            } catch (const Failure&) {
                continue;  // it is thrown again when the tree is asked for
            } catch (...) {
                waiting.clear();
                throw;
            }
        }
    });
}

BuildTree Builder::make_supplied(const Build& build) {
    const settings::SideSpec& side = *build.side->spec;
    const fs::path root = git::project_root(job_->folder);
    BuildTree tree{{root, side.folder}};
    if (build.side->is_private) {
        const Sources sources(*build.side, root, build.lock_files);
        if (keeps_every_tree_) cache().keep_every_tree();
        tree = cache().make(build, sources);
    } else if (side.uses(prefix_placeholder)) {
        tree.prefix = cache().scratch_folder();
    }
    if (!build.packages) return tree;
    tree.packages = build.packages;
    tree.seconds += build.packages->seconds;
    if (!tree.digest.empty() || (build.line.empty() && side.build.setup.empty()))
        tree.digest = git::Digest().add(tree.digest).add(build.packages->digest).text();
    return tree;
}

BuildTree Builder::make_tree(const Build& build) {
    // A lost build may have left its tree half-written, so it starts over from the checkout.
    for (int losses = 1;; ++losses) {
        try {
            return make_supplied(build.side->packages ? cache().supplied(build) : build);
        } catch (const StartOver&) {
            --losses;
        } catch (const BuildFailed& failure) {
            failures_.emplace(name_in_job(build), failure.error);
            throw;
        } catch (const TransientFailure& failure) {
            transient_failures_.emplace(name_in_job(build), failure.what());
            throw;
        } catch (const process::NodeLost& lost) {
            if (losses < process::most_losses) continue;
            throw std::runtime_error(fmt::format(
                "{} was ended from outside {} times ({}); if that is its job's time limit, raise it",
                build.subject(), losses, lost.what()));
        }
    }
}

BuildTree Builder::tree_for(const Build& build) {
    const std::string name = name_in_job(build);
    if (failures_.contains(name)) throw BuildFailed(build, failures_[name]);
    if (transient_failures_.contains(name)) throw TransientFailure(transient_failures_[name]);
    if (!trees_.contains(name)) {
        BuildTree tree = make_tree(build);
        tree.serial = ++serial_;
        trees_[name] = std::move(tree);
    }
    if (cache_) cache_->isolated().require_apart(trees_[name]);
    if (cache_) cache_->note_use(trees_[name]);
    return trees_[name];
}

bool Builder::holds(const Build& build) const {
    return trees_.contains(name_in_job(build));
}

std::string Builder::kept_folder(const Build& build) const {
    return holds(build) ? trees_.at(name_in_job(build)).kept.string() : "";
}

}  // namespace regress::build
