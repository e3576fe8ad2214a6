#include "variants/table.hpp"

#include "family_headers.hpp"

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

}  // namespace regress
