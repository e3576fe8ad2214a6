#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <string>
#include <vector>

#include "results/profile.hpp"

namespace regress::profile {

// Finds functions in DWARF. It makes its own index, since clang leaves out the one that libdw's lookups need.
class DebugInfo {
public:
    // Null for a file without debug information. The handle outlives this object.
    explicit DebugInfo(Dwarf* dwarf);

    // The function at that address, then those that are inlined into it there.
    std::vector<Frame> frames_at(Dwarf_Addr address);

    struct Call {
        Dwarf_Addr return_address = 0;
        bool is_tail = false;
        std::string target;  // as the linker knows it
    };

    // The calls that the function at that address makes, but for those through a pointer.
    const std::vector<Call>& calls_around(Dwarf_Addr address);

private:
    class RangeIndex {
    public:
        void add(Dwarf_Die entry);
        [[nodiscard]] const Dwarf_Die* find(Dwarf_Addr address) const;

    private:
        std::multimap<Dwarf_Addr, std::pair<Dwarf_Addr, Dwarf_Die>> by_start_;
    };

    struct Unit {
        RangeIndex functions;
        std::map<Dwarf_Off, std::string> scopes;  // of the functions that have one, such as "std::set::"
    };

    const Unit& unit_of(Dwarf_Die entry);
    static void index(Dwarf_Die parent, const std::string& scope, Unit& unit);
    Frame frame_for(Dwarf_Die function);

    RangeIndex units_;
    std::map<Dwarf_CU*, Unit> indexed_;
    std::map<const void*, std::vector<Call>> calls_;  // by the function's entry
};

}  // namespace regress::profile
