// The ways from a call to its operator (PyTorch issues 30831 and 79321).
#pragma once

#include <cstdint>

#include "variants/dispatch/variable.hpp"

namespace regress::dispatch {

// In the order of the family's variants.
enum class Method : std::uint8_t { direct, wrapper, inline_check, subclass, subclass_fast };

// What a user calls, and the class of the tensors that they bring.
struct Dispatcher {
    const Class* type;
    Variables (*split)(const Variable& input, std::int64_t parts);
    Variable (*multiply)(const Variable& a, const Variable& b);
    Variable (*add)(const Variable& a, const Variable& b);
    Variable (*convolve)(const Variable& images, const Variable& weights);
    Variable (*add_in_place)(const Variable& a, const Variable& b);
    Variable (*relu_in_place)(const Variable& input);

    [[nodiscard]] Variable wrap(const Tensor& tensor) const { return std::make_shared<Object>(tensor, type); }

    // Throws Failure unless the class has spread to this result.
    void expect_class_of(const Variable& result) const;
};

Dispatcher dispatcher_for(Method method);

// The hook of a subclass that changes nothing.
Variables pass_through(const Class& self, Boxed function, const std::vector<const Class*>& types,
                       const Arguments& arguments);

}  // namespace regress::dispatch
