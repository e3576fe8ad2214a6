#include "workflows/bisect/layered_space.hpp"

namespace regress::bisect {
namespace {

constexpr search::Point points_of_a_layer = search::Point{1} << 32U;

}  // namespace

LayeredSpace::LayeredSpace(settings::BisectOptions request, const settings::BenchmarkSpec& spec)
    : SearchSpace(spec), request_(std::move(request)), upstreams_(request_, spec.sides.front().folder) {}

Layer& LayeredSpace::add(const MakeLayer& make) {
    return *layers_.emplace_back(make(layers_.size() * points_of_a_layer));
}

Layer& LayeredSpace::layer_of(search::Point point) const {
    return *layers_.at(point / points_of_a_layer);
}

std::vector<search::Path> LayeredSpace::inside(search::Segment segment, search::Oracle& oracle) {
    return layer_of(segment.front().point).inside(segment, oracle);
}

std::vector<search::PointPair> LayeredSpace::may_undo(search::PointPair cause, search::Segment later) {
    Layer& layer = layer_of(cause.a);
    return &layer == &layer_of(later.front().point) ? layer.may_undo(cause, later)
                                                    : std::vector<search::PointPair>();
}

void LayeredSpace::enter(const std::string& name, search::PointPair step, search::Oracle& oracle,
                         const std::function<std::unique_ptr<Layer>(search::Point, search::Point)>& make,
                         std::vector<search::Path>& paths) {
    const auto path_in = [&](search::Point host) {
        const Layer*& layer = entered_[{name, step, host}];
        if (layer == nullptr) layer = &add(std::bind_front(make, host));
        return layer->path();
    };
    // A newer library usually serves an older project. Failing that, it may be the other way round.
    search::Path path = path_in(step.a);
    if (path.size() < 2) return;
    if (!oracle.build(path.back().point) && oracle.build(path_in(step.b).front().point))
        path = path_in(step.b);
    paths.push_back(std::move(path));
}

}  // namespace regress::bisect
