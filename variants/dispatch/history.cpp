#include "variants/dispatch/history.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "util/errors.hpp"
#include "variants/tensor/elementwise.hpp"

namespace regress::dispatch {
namespace {

// An operator that writes to a view changes part of the view's base. So the base's gradient is copied, that
// part is taken out in contiguous layout, and what the operator makes of it is put back. PyTorch's CopySlices
// does so even where the view covers everything.
Backward through_base(Backward backward) {
    return [backward = std::move(backward)](const Tensor& gradient) {
        const Tensor of_base = map({Formula::Kind::copy}, gradient, gradient);
        const std::array<Tensor, 2> of_inputs = backward(contiguous_copy(of_base));
        copy_into(of_base, of_inputs[0]);
        return std::array{of_base, of_inputs[1]};
    };
}

}  // namespace

Variable leaf(const Tensor& tensor, const Class& type) {
    Variable variable = std::make_shared<Object>(tensor, &type);
    variable->history = std::make_shared<Node>();
    return variable;
}

const Tensor& gradient_of(const Variable& leaf) {
    const std::optional<Tensor>& gradient = leaf->history->gradient;
    if (!gradient) throw Failure("no gradient reached a leaf");
    return *gradient;
}

void record(Object& result, const Object& first, const Object* second, Backward backward) {
    const auto node = std::make_shared<Node>(
        Node{{first.history, second != nullptr ? second->history : nullptr}, std::move(backward)});
    for (const std::shared_ptr<Node>& input : node->inputs) {
        if (input) node->depth = std::max(node->depth, input->depth + 1);
    }
    result.history = node;
}

void record_in_place(Object& changed, const Object* second, Backward backward) {
    if (!changed.base) {
        record(changed, changed, second, std::move(backward));
        return;
    }
    record(*changed.base, *changed.base, second, through_base(std::move(backward)));
    changed.history = changed.base->history;
}

Variable view_as(const Variable& variable, const Class& type) {
    Variable view = std::make_shared<Object>(variable->tensor, &type);
    view->base = variable->base ? variable->base : variable;
    if (variable->history)
        record(*view, *variable, nullptr,
               [](const Tensor& gradient) { return std::array<Tensor, 2>{gradient}; });
    return view;
}

// The deepest node first: by then, all that use it have added their share of its gradient.
void propagate(const Variable& result, const Tensor& gradient) {
    std::vector<Node*> waiting;
    const auto send = [&](Node* node, const Tensor& share) {
        if (node == nullptr) return;
        if (!node->gradient && node->backward) waiting.push_back(node);
        node->gradient = node->gradient ? add(*node->gradient, share) : share;
    };
    send(result->history.get(), gradient);
    while (!waiting.empty()) {
        const auto deepest = std::ranges::max_element(waiting, {}, &Node::depth);
        Node& node = **deepest;
        waiting.erase(deepest);
        const std::array<Tensor, 2> shares =
            node.backward(std::exchange(node.gradient, std::nullopt).value_or(Tensor()));
        send(node.inputs[0].get(), shares[0]);
        send(node.inputs[1].get(), shares[1]);
    }
}

}  // namespace regress::dispatch
