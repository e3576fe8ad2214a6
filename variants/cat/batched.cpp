// The launches of PyTorch's kernel, for a batch of inputs each, and its fallback.
#include <algorithm>

#include "kernels/launch.hpp"
#include "variants/cat/launchers.hpp"
#include "variants/tensor/elementwise.hpp"

namespace regress::cat {
namespace {

using kernels::CatInput;
using kernels::Index;

class Batcher {
public:
    explicit Batcher(const Operands& operands)
        : rest_(operands.inputs), context_(&operands.output->context()) {
        const Tensor& output = *operands.output;
        output_ = {output.data(), static_cast<Index>(output.rank()), static_cast<Index>(operands.axis)};
        for (std::size_t axis = 0; axis < output.rank(); ++axis) {
            output_.sizes.at(axis) = static_cast<Index>(output.sizes()[axis]);
            output_.strides.at(axis) = static_cast<Index>(output.strides()[axis]);
        }
    }

    [[nodiscard]] bool done() const { return rest_.empty(); }
    [[nodiscard]] const kernels::CatOutput& output() const { return output_; }

    // Gives `store(slot, record)` up to `batch` inputs. Returns the grid that covers them.
    template <typename Store>
    kernels::Grid next(std::size_t batch, Store store) {
        const auto count = static_cast<Index>(std::min(batch, rest_.size()));
        for (Index slot = 0; slot < count; ++slot) {
            const Tensor& input = rest_[slot];
            const auto length = static_cast<Index>(input.sizes()[output_.axis]);
            store(slot, CatInput{input.data(), offset_, length, static_cast<Index>(input.count())});
            offset_ += length;
        }
        rest_ = rest_.subspan(count);
        return {2 * context_->facts().multiprocessors, kernels::lanes_for(context_->facts(), 512), count};
    }

private:
    std::span<const Tensor> rest_;
    const Context* context_;
    kernels::CatOutput output_{};
    Index offset_ = 0;
};

template <typename Kernel>
void launch_with_table(const Operands& operands) {
    for (Batcher batcher(operands); !batcher.done();) {
        Kernel kernel;
        kernel.output = batcher.output();
        const kernels::Grid grid = batcher.next(Kernel::batch, [&](Index slot, const CatInput& input) {
            kernel.data[slot] = input.data;
            kernel.offsets[slot] = input.offset;
            kernel.lengths[slot] = input.length;
            kernel.elements[slot] = input.elements;
        });
        kernels::launch(operands.output->context().stream(), kernel, grid);
    }
}

}  // namespace

void copy_one_by_one(const Operands& operands) {
    std::int64_t offset = 0;
    for (const Tensor& input : operands.inputs) {
        const std::int64_t length = input.sizes()[operands.axis];
        copy_into(operands.output->narrow(operands.axis, offset, length), input);
        offset += length;
    }
}

void launch_pinned(const Operands& operands) {
    constexpr std::size_t table_bytes = kernels::CatStaged::batch * sizeof(CatInput);
    Context& context = operands.output->context();
    const std::shared_ptr<void> table = context.allocate(table_bytes);
    for (Batcher batcher(operands); !batcher.done();) {
        kernels::Grid grid;
        context.staging().lend(table_bytes, [&](void* pinned) {
            grid = batcher.next(kernels::CatStaged::batch, [&](Index slot, const CatInput& input) {
                static_cast<CatInput*>(pinned)[slot] = input;
            });
            context.stream().copy(table.get(), pinned, table_bytes, Direction::to_device);
        });
        kernels::launch(context.stream(),
                        kernels::CatStaged{batcher.output(), static_cast<CatInput*>(table.get())}, grid);
    }
}

void launch_by_value(const Operands& operands) {
    launch_with_table<kernels::CatByValue>(operands);
}

void launch_spilled(const Operands& operands) {
    launch_with_table<kernels::CatSpilled>(operands);
}

}  // namespace regress::cat
