#include "variants/table.hpp"

#include "family_headers.hpp"
#include "kernels/back_ends.hpp"

namespace regress {

const std::vector<Family>& families() {
    static const std::vector<Family> table{
        capture::family(),   //
        cat::family(),       //
        dispatch::family(),  //
        tile::family(),      //
        step::family(),      //
    };
    return table;
}

const measure::Catalog& catalog() {
    static const measure::Catalog listed = [] {
        measure::Catalog made{{families().begin(), families().end()}, back_end_names()};
        for (const std::string& name : made.back_ends) {
            if (const auto module = find_module(name)) made.modules[name] = *module;
        }
        return made;
    }();
    return listed;
}

const Family& family_of(const measure::Selection& selection) {
    return families().at(selection.family - catalog().families.data());
}

}  // namespace regress
