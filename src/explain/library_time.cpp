#include "explain/library_time.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace regress::explain {
namespace {

constexpr double a_good_part = 0.1;
constexpr std::size_t most_named = 3;

void add_sums(LibraryTime::Sums& sums, const LibraryTime::Sums& more) {
    sums = {sums[0] + more[0], sums[1] + more[1]};
}

}  // namespace

std::string package_of(const Frame& frame) {
    const std::string& file = frame.object.empty() ? frame.file : frame.object;
    for (const std::string_view folder : {"site-packages/", "dist-packages/", "node_modules/"}) {
        const std::size_t at = file.rfind(folder);
        if (at == std::string::npos) continue;
        const std::string rest = file.substr(at + folder.size());
        const std::string top =
            rest.substr(0, rest.find('/', rest.starts_with('@') ? rest.find('/') + 1 : 0));
        return folder == "node_modules/" ? top : top.substr(0, top.find('.'));
    }
    return "";
}

void LibraryTime::add(std::span<const std::size_t> frames, const Profile& profile, double amount,
                      std::size_t side) {
    if (frames.empty()) return;
    const Frame& called = profile.frames[frames.front()];
    called_[called.name].at(side) += amount;
    packages_of_called_.try_emplace(called.name, package_of(called));
    if (called.kind == FrameKind::kernel) kernels_[called.name].at(side) += amount;
    std::set<const Inner*> counted;
    for (std::size_t depth = frames.size(); depth-- > 0;) {
        const Frame& frame = profile.frames[frames[depth]];
        std::string package = package_of(frame);
        if (package.empty() || !frame.object.empty()) continue;
        Inner& inner = in_packages_[{std::move(package), frame.name}];
        if (!counted.insert(&inner).second) continue;
        inner.sums.at(side) += amount;
        inner.depths += amount * static_cast<double>(depth);
    }
}

void LibraryTime::add(const LibraryTime& other) {
    for (const auto& [name, sums] : other.called_) add_sums(called_[name], sums);
    packages_of_called_.insert(other.packages_of_called_.begin(), other.packages_of_called_.end());
    for (const auto& [name, sums] : other.kernels_) add_sums(kernels_[name], sums);
    for (const auto& [name, inner] : other.in_packages_) {
        add_sums(in_packages_[name].sums, inner.sums);
        in_packages_[name].depths += inner.depths;
    }
}

std::vector<Callee> LibraryTime::callees(double change, Sums profiles) const {
    const auto change_of = [&](const Sums& sums) { return sums[1] / profiles[1] - sums[0] / profiles[0]; };
    std::vector<Callee> found;
    double deepest = -1;
    for (const auto& [name, inner] : in_packages_) {
        // Far more than the change is time that has only moved beneath it.
        const double share = change_of(inner.sums) / change;
        const double depth = inner.depths / (inner.sums[0] + inner.sums[1]);
        if (share <= 0.5 || share > 1.5 || depth <= deepest) continue;
        deepest = depth;
        found = {{name.second, change_of(inner.sums), name.first}};
    }
    if (!found.empty()) return found;
    for (const auto& [name, sums] : called_) {
        if (change_of(sums) / change > a_good_part)
            found.push_back({name, change_of(sums), packages_of_called_.at(name)});
    }
    std::ranges::sort(found, std::greater(), [](const Callee& callee) { return std::abs(callee.change); });
    found.resize(std::min(found.size(), most_named));
    return found;
}

std::vector<std::string> LibraryTime::kernels_only_of(std::size_t side, double time, Sums profiles) const {
    std::vector<std::string> names;
    for (const auto& [name, sums] : kernels_) {
        if (sums.at(1 - side) == 0 && sums.at(side) / profiles.at(side) > a_good_part * time)
            names.push_back(name);
    }
    std::ranges::sort(names, std::greater(),
                      [&](const std::string& name) { return kernels_.at(name).at(side); });
    names.resize(std::min(names.size(), most_named));
    return names;
}

}  // namespace regress::explain
