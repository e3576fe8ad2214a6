// A step among commits may stand for steps among other things: a submodule's commits, or a lock file's
// packages, whose releases in turn stand for commits. Each such set of points is a layer.
#pragma once

#include <functional>

#include "workflows/bisect/search_space.hpp"
#include "workflows/bisect/upstreams.hpp"

namespace regress::bisect {

// Its members are those of SearchSpace, for its own points.
class Layer : public search::SubPaths {
public:
    // Empty if there is nothing to search.
    [[nodiscard]] virtual search::Path path() const = 0;

    [[nodiscard]] virtual plan::Side side_of(search::Point point) const = 0;
    [[nodiscard]] virtual Candidate candidate(search::Point point) const = 0;
    [[nodiscard]] virtual bool goes_back(search::PointPair /*points*/) const { return false; }
    [[nodiscard]] virtual Culprit culprit(const search::Confirmation& cause) const = 0;
};

class LayeredSpace : public SearchSpace {
public:
    // Is given the layer's first point.
    using MakeLayer = std::function<std::unique_ptr<Layer>(search::Point)>;

    LayeredSpace(settings::BisectOptions request, const settings::BenchmarkSpec& spec);

    [[nodiscard]] search::Path path() const override { return layers_.front()->path(); }
    [[nodiscard]] plan::Side side_of(search::Point point) const override {
        return layer_of(point).side_of(point);
    }
    [[nodiscard]] Candidate candidate(search::Point point) const override {
        return layer_of(point).candidate(point);
    }
    [[nodiscard]] bool goes_back(search::PointPair points) const override {
        return layer_of(points.a).goes_back(points);
    }
    [[nodiscard]] Culprit culprit(const search::Confirmation& cause) const override {
        return layer_of(cause.points.a).culprit(cause);
    }
    std::vector<search::Path> inside(search::Segment segment, search::Oracle& oracle) override;
    std::vector<search::PointPair> may_undo(search::PointPair cause, search::Segment later) override;

    // The path of what `name` does during a step, if it has one. Its points are tried within a host: the
    // step's first point, or its last if only that will do.
    void enter(const std::string& name, search::PointPair step, search::Oracle& oracle,
               const std::function<std::unique_ptr<Layer>(search::Point host, search::Point first)>& make,
               std::vector<search::Path>& paths);

    [[nodiscard]] Layer& layer_of(search::Point point) const;
    [[nodiscard]] const settings::BisectOptions& request() const { return request_; }
    [[nodiscard]] const Upstreams& upstreams() const { return upstreams_; }

protected:
    // The first is the outermost.
    Layer& add(const MakeLayer& make);

private:
    settings::BisectOptions request_;
    Upstreams upstreams_;
    std::vector<std::unique_ptr<Layer>> layers_;
    std::map<std::tuple<std::string, search::PointPair, search::Point>, const Layer*> entered_;
};

}  // namespace regress::bisect
