#include "profile/function_names.hpp"

#include "results/row.hpp"
#include "tests/support/catch.hpp"

using namespace regress;

TEST_CASE("a symbol is named as in the source") {
    const Params names{{"parse.isra.0", "parse"},
                       {"parse.part.0.cold", "parse"},
                       {"memcpy@@GLIBC_2.14", "memcpy"},
                       {"main.(*Reader).Read", "main.(*Reader).Read"},
                       {"_ZNK3peg4Trie5matchEPKcm", "peg::Trie::match"},
                       {"_ZN3app12_GLOBAL__N_14sortIiEEvPT_.constprop.3", "app::sort"},
                       {"_ZN3app4nameB5cxx11Ev", "app::name"},
                       {"_ZNK3app3KeyltERKS0_", "app::Key::operator<"},
                       {"_ZN3applsIiEEvRNS_3KeyET_", "app::operator<<"},
                       {"_Znwm", "operator new"},
                       {"_ZZNK3app3Key3runEvENKUliE_clEi", "app::Key::run::{lambda#1}::operator()"},
                       {"_ZN5adler4algo7compute17h0123456789abcdefE", "adler::algo::compute"},
                       {"_ZN49_$LT$adler..Sum$u20$as$u20$core..hash..Hasher$GT$5write17h0123456789abcdefE",
                        "adler::Sum::write"}};
    for (const auto& [symbol, name] : names) CHECK(profile::name_in_source(symbol) == name);
}
