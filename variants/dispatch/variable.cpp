#include "variants/dispatch/variable.hpp"

namespace regress::dispatch {

const Class plain_tensor("Tensor", nullptr);

Class::Class(std::string its_name, const Class* its_base, Methods its_methods)
    : name(std::move(its_name)),
      base(its_base),
      methods(std::move(its_methods)),
      has_hook(find(hook_name) != nullptr),
      heir(has_hook ? &plain_tensor : this) {}

const Hook* Class::find(const std::string& method) const {
    if (const auto found = methods.find(method); found != methods.end()) return &found->second;
    return base != nullptr ? base->find(method) : nullptr;
}

bool Class::derives_from(const Class& other) const {
    return this == &other || (base != nullptr && base->derives_from(other));
}

}  // namespace regress::dispatch
