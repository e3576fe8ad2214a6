// What this folder's users of elfutils share. No other folder includes it.
#pragma once

#include <elfutils/libdwfl.h>

#include <memory>
#include <string_view>

namespace regress::profile {

using Session = std::unique_ptr<Dwfl, void (*)(Dwfl*)>;

inline Session begin_session(const Dwfl_Callbacks& callbacks) {
    return {dwfl_begin(&callbacks), dwfl_end};
}

struct Symbol {
    std::string_view name;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    int type = STT_NOTYPE;
};

// Calls `visit` with each symbol that the module defines.
template <typename Visit>
void for_each_symbol(Dwfl_Module* module, Visit visit) {
    const int count = dwfl_module_getsymtab(module);
    for (int index = 1; index < count; ++index) {
        GElf_Sym symbol{};
        GElf_Addr address = 0;
        const char* name =
            dwfl_module_getsym_info(module, index, &symbol, &address, nullptr, nullptr, nullptr);
        if (name != nullptr && symbol.st_shndx != SHN_UNDEF)
            visit(Symbol{name, address, address + symbol.st_size, GELF_ST_TYPE(symbol.st_info)});
    }
}

}  // namespace regress::profile
