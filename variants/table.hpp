#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "variants/family.hpp"

namespace regress {

// Every compiled-in family.
const std::vector<Family>& families();

struct Selection {
    const Family* family;
    std::vector<const Variant*> variants;
    bool whole_family;
};

// "family" or "family/variant". An unknown name is a UsageError that names `place` and the nearest ones.
Selection select_variants(const std::string& name, std::string_view place);

// "family/variant".
std::string full_name(const Family& family, const Variant& variant);

struct Device {
    std::string name;
    bool available = false;
    std::string reason;  // why it is not
};

std::vector<Device> devices();

}  // namespace regress
