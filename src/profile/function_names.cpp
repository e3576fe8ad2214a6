#include "profile/function_names.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>

#include "util/regex.hpp"

namespace regress::profile {
namespace {

// Rust writes <Type as Trait>::method with escapes.
std::string rust_name(std::string name) {
    static const Regex implementation(R"(_?\$LT\$(?:\$RF\$)?([\w.]+?)(?:\$LT\$.*?)?\$u20\$as\$u20\$[^:]*)");
    static const Regex generics(R"(\$LT\$[^:]*\$GT\$)");
    implementation.replace_all(name, R"(\1)");
    generics.replace_all(name, "");
    boost::replace_all(name, "..", "::");
    boost::replace_all(name, "_$u7b$$u7b$closure$u7d$$u7d$", "{closure}");
    return name;
}

}  // namespace

std::string without_arguments(std::string_view name) {
    static const Regex operator_name(R"(operator(?:\(\)|<=>|->\*?|<<?=?|>>?=?| [\w:\[\]]+))");
    static const Regex qualifier(R"((?: const| volatile| &&?)+)");
    std::string plain;
    std::size_t depth = 0;
    while (!name.empty()) {
        if (const Regex::Groups found = operator_name.match_start(name); !found.empty()) {
            if (depth == 0) plain += found[0];
            name.remove_prefix(found[0].size());
            continue;
        }
        const char letter = name.front();
        name.remove_prefix(1);
        if (letter == '<' || letter == '(') ++depth;
        if (depth == 0 && letter != ' ') plain += letter;
        if (depth == 0 && letter == ' ' && !name.starts_with('<')) plain.clear();
        if ((letter != '>' && letter != ')') || depth == 0) continue;
        if (const Regex::Groups found = qualifier.match_start(name); --depth == 0 && !found.empty())
            name.remove_prefix(found[0].size());
    }
    return plain;
}

std::string name_in_source(std::string_view symbol) {
    static const Regex copy_or_version(
        R"((?:\.(?:isra|constprop|part|cold|lto_priv|llvm|localalias|__uniq|abi0)(?:\.\d+)*)+\z|@.*)");
    static const Regex rust_hash(R"(::h[0-9a-f]{16}\z)");
    static const Regex not_in_source(R"(\(anonymous namespace\)::|\[abi:\w+\])");
    std::string name(symbol);
    copy_or_version.replace_all(name, "");
    if (!name.starts_with("_Z")) return name;
    name = boost::core::demangle(name.c_str());
    if (rust_hash.is_in(name)) {
        rust_hash.replace_all(name, "");
        return rust_name(name);
    }
    not_in_source.replace_all(name, "");
    return without_arguments(name);
}

}  // namespace regress::profile
