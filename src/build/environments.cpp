#include "build/environments.hpp"

#include <fmt/core.h>

#include "build/manifest.hpp"
#include "build/shared_files.hpp"
#include "git/digest.hpp"
#include "results/note_kinds.hpp"
#include "shell/secrets.hpp"
#include "util/clock.hpp"
#include "util/folders.hpp"
#include "util/regex.hpp"

namespace regress::build {
namespace {

using packages::PackageSet;

// An archive on this machine may have been built again under its old name.
git::Digest digest_of(const PackageSet& set) {
    static const Regex local(R"(\Afile:(?://)?(/[^#]*))");
    git::Digest digest;
    digest.add(set.manager->name()).add(set.digest()).add(set.sources);
    for (const auto& [name, package] : set.packages) {
        for (const std::string* place : {&package.build, &package.record}) {
            const Regex::Groups found = local.find(*place);
            if (!found.empty() && fs::is_regular_file(found[1])) digest.add_content(fs::canonical(found[1]));
        }
    }
    return digest;
}

// The first one that was asked for and is not there at its version. A setting of the user's may have sent it
// elsewhere.
std::string first_lacking(const PackageSet& wanted, const PackageSet& found) {
    for (const auto& [name, package] : wanted.packages) {
        const packages::Package* there = found.find(name);
        const bool is_optional =
            package.follows || package.record.find(R"("optional":true)") != std::string::npos;
        const bool has_own_version = package.build.find(':') != std::string::npos;
        if (there == nullptr ? !is_optional : there->version != package.version && !has_own_version)
            return name;
    }
    return "";
}

}  // namespace

fs::path PackageEnvironment::seen_from(const fs::path& start) const {
    const fs::path part = installed.manager->part_of_checkout();
    return part.empty() ? folder : start / part;
}

void PackageEnvironment::activate(const fs::path& start, Environment& environment) const {
    for (const auto& [name, value] : variables) {
        environment[name] = value;
        if (value.empty()) environment.erase(name);
    }
    const fs::path top = installed.manager->part_of_checkout().empty() ? folder : start;
    environment["PATH"].insert(0, (top / installed.manager->programs()).string() + ":");
}

void PackageEnvironment::furnish(const fs::path& start) const {
    const fs::path part = installed.manager->part_of_checkout();
    if (part.empty()) return;
    remove_tree(start / part);
    lay_files_over(folder / part, start / part, !is_the_users);
}

void PackageEnvironment::require_kept(const fs::path& start, const std::string& subject) const {
    const bool lies_there = !installed.manager->part_of_checkout().empty();
    std::string what = lies_there ? first_lacking(installed, installed.manager->installed_in(start)) : "";
    if (what.empty() && !is_the_users) what = first_altered(folder.parent_path());
    if (!what.empty())
        throw TransientFailure(fmt::format(
            "{} changed {}, which --packages had given it; let it install nothing", subject, what));
}

const store::CacheEntry& Environments::entry_for(const std::string& key, const std::string& title,
                                                 const std::function<void(const fs::path&)>& fill) {
    if (held_.contains(key)) return held_.at(key);
    const auto will_do = [](const store::CacheEntry& entry) {
        return entry.record() && matches_manifest(entry.folder());
    };
    const auto explain = [&] { progress_->step("Waiting for another regress to install " + title); };
    store::CacheEntry entry =
        cache_->claim_build(key, process::Hold::shared, will_do, process::Backoff(explain));
    if (!entry.record()) {
        const double start = job_seconds();
        fill(entry.folder());
        write_manifest(entry.folder());
        entry.keep({.project = project_,
                    .title = shell::with_secrets_masked(title),
                    .digest = key,
                    .seconds = job_seconds() - start});
    }
    entry.share();
    return held_.emplace(key, std::move(entry)).first->second;
}

packages::Package Environments::packed(const plan::Upstream& upstream, const PackageSet& context,
                                       const std::string& title) {
    const std::vector<git::Part> parts = git::parts_of(upstream.repository, upstream.commit.id);
    const git::Edits edits = upstream.edits ? *upstream.edits : git::Edits();
    const std::string key = git::Digest()
                                .add(git::content_of(parts))
                                .add(git::digest_of(edits))
                                .add(upstream.package)
                                .add(context.digest())
                                .text();
    const store::CacheEntry& entry = entry_for(key, title, [&](const fs::path& home) {
        progress_->step("Building " + title);
        const fs::path checkout = workspace_->new_folder();
        git::check_out(parts, checkout, edits);
        fs::create_directory(home / "packed");
        context.manager->pack(context, upstream.package, checkout, home / "packed");
        remove_tree(checkout);
    });
    return context.manager->packed_in(entry.folder() / "packed", context.packages.at(upstream.package));
}

PackageSet Environments::packages_of(const plan::Side& side) {
    PackageSet set = side.packages->solved();
    if (const auto& upstream = side.upstream; upstream && !upstream->package.empty()) {
        const packages::Package package = packed(*upstream, set, side.name);
        set.packages.erase(upstream->package);
        set.add(package);
    }
    return set;
}

std::shared_ptr<const PackageEnvironment> Environments::of(const plan::Side& side, Notes& notes) {
    const packages::Mix& mix = *side.packages;
    for (const std::string& project :
         side.spec->build.command.empty() ? mix.left_out : std::vector<std::string>())
        notes.add(note::project_left_out(project));
    PackageSet set = packages_of(side);
    const packages::Manager& manager = *set.manager;
    PackageEnvironment made{.folder = side.upstream ? fs::path() : mix.folder};
    made.is_the_users = !made.folder.empty();
    made.digest = digest_of(set).add(made.folder.native()).text();
    if (ready_.contains(made.digest)) return ready_.at(made.digest);
    if (!made.is_the_users) {
        const std::string title =
            "the packages of " + (side.name.empty() ? side.spec->packages.string() : side.name);
        const store::CacheEntry& entry = entry_for(made.digest, title, [&](const fs::path& home) {
            progress_->step("Installing " + title);
            ++made_;
            manager.install(set, home / "packages");
            if (const std::string name = first_lacking(set, manager.installed_in(home / "packages"));
                !name.empty())
                throw TransientFailure(fmt::format("{} did not install {} {}; check its settings",
                                                   manager.name(), name, set.packages.at(name).version));
            share_files(home / "packages", *cache_);
        });
        made.folder = entry.folder() / "packages";
        made.seconds = entry.record().value_or(store::CacheRecord()).seconds;
    }
    made.installed = made.is_the_users ? std::move(set) : manager.installed_in(made.folder);
    made.variables = manager.variables(made.folder);
    // Python would leave compiled modules there.
    if (made.is_the_users) made.variables["PYTHONPYCACHEPREFIX"] = workspace_->new_folder();
    return ready_[made.digest] = std::make_shared<PackageEnvironment>(made);
}

git::Edits Environments::lock_files_of(const plan::Side& side) {
    const git::Repository repository(project_);
    const auto read = [&](const fs::path& file) {
        return repository.file_at(side.commit.value_or(Commit()).id, file.lexically_normal());
    };
    const PackageSet set = packages_of(side);
    git::Edits edits;
    for (auto& [file, text] : set.manager->lock_files(set, side.lock_file, read))
        edits[file] = git::FileVersion::of_text(git::FileMode::plain, std::move(text));
    return edits;
}

}  // namespace regress::build
