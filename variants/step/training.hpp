// The step: join the samples into a batch (cat), add each one's group's row of an embedding (tile), go
// through residual blocks (dispatch) under a profiler (capture), then back again, and update the parameters.
#pragma once

#include <cstdint>
#include <memory>

#include "variants/capture/recorder.hpp"
#include "variants/cat/concatenate.hpp"
#include "variants/dispatch/dispatcher.hpp"
#include "variants/dispatch/workloads.hpp"
#include "variants/family.hpp"
#include "variants/tile/lengths_tile.hpp"

namespace regress::step {

struct Methods {
    cat::Method cat;
    dispatch::Method dispatch;
    capture::Method capture;
    tile::Method tile;
};

struct Size {
    std::int64_t batch;
    std::int64_t side;
    dispatch::Layout layout;
};

// The data, the parameters, and what the step must make of them.
struct Model;

std::shared_ptr<const Model> make_model(Context& context, Size size);

std::unique_ptr<Workload> training(std::shared_ptr<const Model> model, Methods methods);

}  // namespace regress::step
