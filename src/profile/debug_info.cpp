#include "profile/debug_info.hpp"

#include <dwarf.h>

#include "profile/function_names.hpp"
#include "util/fs.hpp"

namespace regress::profile {
namespace {

template <typename Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
    Dwarf_Die child{};
    for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
        visit(child);
}

std::string text_of(const char* text) {
    return text != nullptr ? text : "";
}

Dwarf_Die unit_entry(Dwarf_CU* unit) {
    Dwarf_Die entry{};
    dwarf_cu_die(unit, &entry, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    return entry;
}

std::string whole_path(const char* file, Dwarf_Die unit) {
    Dwarf_Attribute folder{};
    if (file == nullptr) return "";
    return (fs::path(text_of(dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &folder)))) / file)
        .lexically_normal();
}

// libdw's own function takes file 0 for none, but in DWARF 5 that is the unit's main file.
std::string file_in(Dwarf_Die entry, unsigned attribute_name) {
    Dwarf_Attribute attribute{};
    Dwarf_Word number = 0;
    if (dwarf_formudata(dwarf_attr_integrate(&entry, attribute_name, &attribute), &number) != 0) return "";
    Dwarf_Die unit = unit_entry(attribute.cu);
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return "";
    return whole_path(dwarf_filesrc(files, number, nullptr, nullptr), unit);
}

// The entry that stands within the function's namespace or class.
Dwarf_Die declaration_of(Dwarf_Die function) {
    constexpr int most_steps = 8;
    for (int steps = 0; steps < most_steps; ++steps) {
        Dwarf_Attribute link{};
        if (dwarf_attr(&function, DW_AT_abstract_origin, &link) == nullptr &&
            dwarf_attr(&function, DW_AT_specification, &link) == nullptr)
            break;
        dwarf_formref_die(&link, &function);
    }
    return function;
}

void add_inlined(Dwarf_Die parent, Dwarf_Addr address, std::vector<Dwarf_Die>& functions) {
    for_each_child(parent, [&](Dwarf_Die child) {
        const int tag = dwarf_tag(&child);
        if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
            dwarf_haspc(&child, address) != 1)
            return;
        if (tag == DW_TAG_inlined_subroutine) functions.push_back(child);
        add_inlined(child, address, functions);
    });
}

// Those whose target is known. DWARF 4 has call sites only as an extension, under other names.
void add_calls(Dwarf_Die parent, std::vector<DebugInfo::Call>& calls) {
    for_each_child(parent, [&](Dwarf_Die child) {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) add_calls(child, calls);
        if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site) return;
        const bool is_standard = tag == DW_TAG_call_site;
        Dwarf_Attribute attribute{};
        Dwarf_Die callee{};
        if (dwarf_formref_die(
                dwarf_attr(&child, is_standard ? +DW_AT_call_origin : +DW_AT_abstract_origin, &attribute),
                &callee) == nullptr)
            return;
        DebugInfo::Call& call = calls.emplace_back();
        dwarf_formaddr(dwarf_attr(&child, is_standard ? +DW_AT_call_return_pc : +DW_AT_low_pc, &attribute),
                       &call.return_address);
        call.is_tail = dwarf_hasattr(&child, is_standard ? +DW_AT_call_tail_call : +DW_AT_GNU_tail_call) != 0;
        const char* linked = dwarf_formstring(dwarf_attr_integrate(&callee, DW_AT_linkage_name, &attribute));
        call.target = text_of(linked != nullptr ? linked : dwarf_diename(&callee));
    });
}

}  // namespace

DebugInfo::DebugInfo(Dwarf* dwarf) {
    Dwarf_Die entry{};
    for (Dwarf_CU* unit = nullptr;
         dwarf != nullptr && dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;)
        units_.add(entry);
}

std::vector<Frame> DebugInfo::frames_at(Dwarf_Addr address) {
    const Dwarf_Die* unit = units_.find(address);
    const Dwarf_Die* outermost = unit != nullptr ? unit_of(*unit).functions.find(address) : nullptr;
    if (outermost == nullptr) return {};
    std::vector<Dwarf_Die> functions{*outermost};
    add_inlined(*outermost, address, functions);
    std::vector<Frame> frames;
    for (std::size_t place = 0; place < functions.size(); ++place) {
        std::string& file = frames.emplace_back(frame_for(functions[place])).file;
        // Go's inlined functions and gcc's lambdas name no file, but the code within them does.
        if (file.empty() && place + 1 < functions.size())
            file = file_in(functions[place + 1], DW_AT_call_file);
        if (Dwarf_Die entry = *unit; file.empty())
            file = whole_path(dwarf_linesrc(dwarf_getsrc_die(&entry, address), nullptr, nullptr), entry);
    }
    return frames;
}

const std::vector<DebugInfo::Call>& DebugInfo::calls_around(Dwarf_Addr address) {
    const Dwarf_Die* unit = units_.find(address);
    const Dwarf_Die* function = unit != nullptr ? unit_of(*unit).functions.find(address) : nullptr;
    const auto [calls, is_new] = calls_.try_emplace(function != nullptr ? function->addr : nullptr);
    if (is_new && function != nullptr) add_calls(*function, calls->second);
    return calls->second;
}

void DebugInfo::RangeIndex::add(Dwarf_Die entry) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
        // What the linker has discarded starts at zero.
        if (start > 0 && end > start) by_start_.emplace(start, std::pair(end, entry));
    }
}

const Dwarf_Die* DebugInfo::RangeIndex::find(Dwarf_Addr address) const {
    auto range = by_start_.upper_bound(address);
    if (range == by_start_.begin()) return nullptr;
    --range;
    return address < range->second.first ? &range->second.second : nullptr;
}

const DebugInfo::Unit& DebugInfo::unit_of(Dwarf_Die entry) {
    const auto [unit, is_new] = indexed_.try_emplace(entry.cu);
    if (is_new) index(unit_entry(entry.cu), "", unit->second);
    return unit->second;
}

void DebugInfo::index(Dwarf_Die parent, const std::string& scope, Unit& unit) {
    for_each_child(parent, [&](Dwarf_Die child) {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram) {
            unit.functions.add(child);
            if (!scope.empty()) unit.scopes[dwarf_dieoffset(&child)] = scope;
        }
        const bool is_scope = tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
                              tag == DW_TAG_union_type || tag == DW_TAG_structure_type ||
                              tag == DW_TAG_subprogram;
        if ((!is_scope && tag != DW_TAG_lexical_block) || dwarf_haschildren(&child) != 1) return;
        // Rust numbers its impl blocks, and an edit elsewhere changes the numbers.
        const std::string name = is_scope ? text_of(dwarf_diename(&child)) : "";
        const bool is_nameless = name.empty() || name.starts_with("{impl") || name.starts_with('<');
        index(child, is_nameless ? scope : scope + name.substr(0, name.find('<')) + "::", unit);
    });
}

Frame DebugInfo::frame_for(Dwarf_Die function) {
    Dwarf_Die declaration = declaration_of(function);
    const auto& scopes = unit_of(declaration).scopes;
    const auto scope = scopes.find(dwarf_dieoffset(&declaration));
    const std::string name = text_of(dwarf_diename(&function));
    int line = 0;
    dwarf_decl_line(&function, &line);
    return {
        (scope != scopes.end() ? scope->second : "") + (name.ends_with('>') ? without_arguments(name) : name),
        file_in(function, DW_AT_decl_file), static_cast<std::size_t>(line)};
}

}  // namespace regress::profile
