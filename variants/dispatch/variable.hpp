// A tensor as a dynamic language holds it: an object with a class, and a history for its gradient.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "variants/tensor/tensor.hpp"

namespace regress::dispatch {

struct Class;
struct Node;

struct Object {
    Object(Tensor value, const Class* its_class) : tensor(std::move(value)), type(its_class) {}

    Tensor tensor;
    const Class* type;
    std::shared_ptr<Node> history;  // null where no gradient is wanted
    std::shared_ptr<Object> base;   // what this is a view of, as a whole
};

using Variable = std::shared_ptr<Object>;
using Variables = std::vector<Variable>;

// A call in the form that a hook receives.
using Arguments = std::vector<std::variant<Variable, std::int64_t>>;
using Boxed = Variables (*)(const Arguments&);
using Hook = std::function<Variables(const Class& self, Boxed function,
                                     const std::vector<const Class*>& types, const Arguments& arguments)>;

inline constexpr const char* hook_name = "__torch_function__";

struct Class {
    using Methods = std::map<std::string, Hook>;

    Class(std::string its_name, const Class* its_base, Methods its_methods = {});
    Class(const Class&) = delete;
    Class& operator=(const Class&) = delete;

    // Its own, or a base's. Null if there is none.
    [[nodiscard]] const Hook* find(const std::string& method) const;
    [[nodiscard]] bool derives_from(const Class& other) const;

    std::string name;
    const Class* base;
    Methods methods;
    bool has_hook;      // settled when the class is made, so that no call has to look
    const Class* heir;  // the class of a bare operator's results: this one, unless a hook has the say
};

extern const Class plain_tensor;

}  // namespace regress::dispatch
