#include "packages/lists.hpp"
#include "util/spelling.hpp"
#include "workflows/bisect/package_layer.hpp"

namespace regress::bisect {
namespace {

packages::SharedMix solved_end(const std::string& path) {
    packages::SharedMix mix = packages::read_packages(path);
    try {
        static_cast<void>(mix->solved());
    } catch (const Failure& failure) {
        throw OptionError(
            option::packages,
            "{} names packages that do not exist or do not go together, so nothing is blamed; {}", path,
            failure.what());
    }
    return mix;
}

class PackageSpace : public LayeredSpace {
public:
    PackageSpace(const settings::BisectOptions& request, const settings::BenchmarkSpec& spec)
        : LayeredSpace(request, spec) {
        const packages::SharedMix from = solved_end(request.packages[0]);
        const packages::SharedMix to = solved_end(request.packages[1]);
        add([&](search::Point first) {
            auto layer = std::make_unique<PackageLayer>(
                *this, first, from, to,
                PackageLayer::Role{side_named(""), {request.packages[0], request.packages[1]}});
            top_ = layer.get();
            return layer;
        });
        if (top_->path().empty() || from->id == to->id)
            throw OptionError(option::packages,
                              "{} and {} come to the same packages; give lists with exact versions, as pip "
                              "freeze prints them",
                              request.packages[0], request.packages[1]);
        for (const auto& [name, repository] : request.sources) {
            if (packages::name_in(to->solved(), name).empty())
                throw OptionError(option::source, "{} has no package '{}'; {}", request.packages[1], name,
                                  suggest(name, packages::differing(from->solved(), to->solved())));
        }
        if (!request.skips.empty())
            throw OptionError(
                option::skip,
                " is for commits and values; a release that does not work is skipped by itself");
    }

    [[nodiscard]] CauseKind kind() const override { return CauseKind::package; }
    void favour(const Values& chances) override { top_->favour(chances); }

private:
    PackageLayer* top_ = nullptr;
};

}  // namespace

std::unique_ptr<SearchSpace> package_space(const settings::BisectOptions& request,
                                           const settings::BenchmarkSpec& spec) {
    return std::make_unique<PackageSpace>(request, spec);
}

}  // namespace regress::bisect
