#include "shell/secrets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "util/environment.hpp"
#include "util/fs.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::shell {
namespace {

constexpr std::string_view hidden_prefix = "REGRESS_HIDDEN_";

// How much a name says: "password" leaves no doubt, and "key" or "token" has harmless meanings too.
enum class Credential : std::uint8_t { no, perhaps, surely };

Credential credential_named(std::string name) {
    static const Regex word_start("([a-z])([A-Z])");
    static const Regex harmless(
        R"((?i)[_.-](?:file|path|dir|stdin|env|name|size|length|rounds|type)\z|(?:\A|[_.-])(?:)"
        R"((?:sort|cache|primary|foreign|partition|hash|public|lookup|index|shard)[_.-]key|)"
        R"((?:first|second|single|multi|one|two|opt|llvm|render|forward|backward)[_.-]pass)\z)");
    static const Regex sure(
        R"((?i:secret|passw(?:or)?d|pass_?phrase|authorization|credential|(?:api|access|private|auth)[_.-]?key))"
        R"(|\A(?:[A-Z\d_]*(?:TOKEN|_(?:PAT|PASS|AUTH|KEY|PW))|PAT|(?:SSH)?PASS)(?:_?\d+)?\z|(?i:(?:\A|[_.-])pwd\z))");
    static const Regex possible(
        R"((?i)(?:token|(?:\A|[_.-])(?:pat|pass|pw|auth|key|creds?|cookie|session|sessionid|sig|signature|jwt)))"
        R"((?:_?\d+)?\z)");
    word_start.replace_all(name, R"(\1_\2)");
    if (harmless.is_in(name)) return Credential::no;
    if (sure.is_in(name) || name.starts_with(hidden_prefix)) return Credential::surely;
    return possible.is_in(name) ? Credential::perhaps : Credential::no;
}

// Unlike a word or a number, it is unlikely to mean anything else.
bool is_distinctive(std::string_view value) {
    static const Regex ordinary(R"(\A(?:.{0,4}|[A-Za-z]{0,15}|[a-z_-]{0,23}|[\d.]{0,9})\z)");
    return !ordinary.is_in(value);
}

bool may_be_secret(std::string_view value, Credential credential) {
    // A setting, a reference to something else, or a part of a regular expression.
    static const Regex harmless(
        R"((?is)\A(?:\d{0,5}|true|false|yes|no|on|off|none|null|\{\w+\}|(?:\$[A-Z_{(]|[`(]|--).*)\z)");
    std::error_code none;
    return credential != Credential::no && !harmless.is_in(value) &&
           (credential == Credential::surely || is_distinctive(value)) &&
           (value.find('/') == std::string_view::npos || !fs::exists(value, none));
}

class Secrets {
public:
    static Secrets& known() {
        static Secrets all = [] {
            Secrets inherited;
            for (const auto& [name, value] : inherited_environment()) inherited.add_variable(name, value);
            return inherited;
        }();
        return all;
    }

    void add_variable(const std::string& name, const std::string& value) {
        if (is_secret(name, value)) add(name, name + "=", value);
        add_from(value);
    }

    void add_from(std::string_view text) {
        add_named(text);
        add_unnamed(text);
    }

    void add_from_source(std::string_view text) {
        static const Regex literal(
            R"re((?m)[\w.-]+["']?\]? *[:=] *(?:"[^"\n]+"|'[^'\n]+'|[^\s"'()\[\];,]*\d[^\s"'()\[\];,]*\r?$)|\b[A-Z_]+=[^\s"'()$]+)re");
        for (const Regex::Groups& found : literal.find_all(text)) add_named(found[0]);
        add_unnamed(text);
    }

    // Where the syntax or the shape alone gives a secret away.
    void add_unnamed(std::string_view text) {
        static const std::vector<std::pair<std::string, Regex>> unnamed{
            {"URL_PASSWORD", Regex(R"(\w://[^\s/:@'"]*:([^\s/'"]+)@|\w:([^\s/:@'"]+)@(?:tcp|unix)\()")},
            {"URL_PASSWORD", Regex(R"(\w://[^\s/:@'"]*:(\d*[^\d\s/@'"{$][^\s@'"]*/[^\s@'"]*)@\w)")},
            {"URL_USER", Regex(R"(\w://([\w.~%-]*\d[\w.~%-]{7,}|[\w.~%-]{16,})(?::[^\s/@'"]*)?@)")},
            {"PASSWORD",
             Regex(R"(\s(?:-[uUA]|--(?:[\w-]+-)?(?:user|auth))[ =]?['"]?[A-Za-z][\w.@-]*:([^\s'"]+))")},
            {"PASSWORD",
             Regex(
                 R"(\b(?:(?:mysql|mariadb)\w*(?: [^;&|]*)? -p|(?:sshpass|mongo\w*|login)(?: [^;&|]*?)? -p ?|)"
                 R"((?:redis|valkey)-\w+(?: [^;&|]*)? -a |(?i:identified by) ))"
                 R"re((?:'([^']+)'|"([^"]+)"|([^\s'";]+)))re")},
            {"TOKEN",
             Regex(
                 R"(\b((?:gh[opsur]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|[sr]k[-_]|AKIA|AIza|eyJ))"
                 R"([\w.-]{4,}\d[\w.-]{11,}|A[KS]IA[A-Z\d]{16}\b|(?:github_pat_|glpat-|xox[abprs]-|AIza|eyJ)[\w.-]{16,}|)"
                 R"((?:gh[opsur]_|hf_|npm_|[sr]k[-_](?:[a-z]+[-_])?)[A-Za-z\d]{20,}[\w-]*)|(?i:\bbearer )([\w.+/=~-]{8,}))")}};
        for (const auto& [name, pattern] : unnamed) {
            for (const Regex::Groups& found : pattern.find_all(text))
                add_match(name, found, Credential::surely);
        }
    }

    [[nodiscard]] std::string masked(std::string text, std::size_t shortest_word) const {
        static const Regex any_password(R"((\w://[^\s/:@]*:)[^\s/@$]+@)");
        for (const auto& [value, secret] : by_value_) {
            for (std::size_t at = 0; (at = text.find(value, at)) != std::string::npos;) {
                const std::string_view before = std::string_view(text).substr(0, at);
                const bool ends_word = !is_identifier("_" + text.substr(at + value.size(), 1)) ||
                                       at + value.size() == text.size();
                const bool is_word = at == 0 || !is_identifier("_" + text.substr(at - 1, 1));
                const auto leads_to_it = [&](const std::string& lead) { return before.ends_with(lead); };
                if (is_distinctive(value) ||
                    (ends_word && ((is_word && value.size() >= shortest_word) ||
                                   std::ranges::any_of(secret.leads, leads_to_it)))) {
                    const std::string mask = fmt::format("${{{}{}}}", hidden_prefix, secret.name);
                    text.replace(at, value.size(), mask);
                    at += mask.size();
                } else {
                    ++at;
                }
            }
        }
        if (text.find("://") != std::string::npos) any_password.replace_all(text, R"(\1***@)");
        return text;
    }

    // Empty if it is unknown.
    [[nodiscard]] std::string value_of(const std::string& name) const {
        std::string exported = own_variable((std::string(hidden_prefix) + name).c_str());
        for (const auto& [value, secret] : by_value_) {
            if (exported.empty() && secret.name == name) return value;
        }
        return exported.empty() ? own_variable(name.c_str()) : exported;
    }

private:
    struct Secret {
        std::string name;
        std::vector<std::string> leads;  // what stood before it, such as "--password "
    };

    // The longest first, since one may hold another.
    struct LongerFirst {
        bool operator()(const std::string& a, const std::string& b) const {
            return a.size() != b.size() ? a.size() > b.size() : a < b;
        }
    };

    void add(std::string name, std::string lead, const std::string& value) {
        if (name.starts_with(hidden_prefix)) name.erase(0, hidden_prefix.size());
        name.erase(0, name.rfind('.') + 1);
        std::ranges::replace(name, '-', '_');
        std::string free = name;
        for (int count = 2; !value_of(free).empty() && value_of(free) != value; ++count)
            free = fmt::format("{}_{}", name, count);
        by_value_.try_emplace(value, Secret{free}).first->second.leads.push_back(std::move(lead));
    }

    // The value is the longest group, and `lead` stands just before the match.
    void add_match(std::string_view name, const Regex::Groups& found, Credential credential,
                   std::string_view lead = "") {
        const std::string_view value =
            *std::ranges::max_element(found.begin() + 1, found.end(), {}, &std::string_view::size);
        if (may_be_secret(value, credential))
            add(std::string(name), std::string(lead) += found[0].substr(0, start_of(value, found[0])),
                std::string(value));
    }

    void add_named(std::string_view text) {
        static const Regex names(R"([A-Za-z_][\w.-]*)");
        static const Regex value(
            R"re((?:\\?['"]?\]?\s*(?:=>|[:=>])\s*|\s+)(?i:['"]?(?:bearer|basic|token) +)?)re"
            R"re((?:'([^']+)'|\\?"((?:[^"\\]|\\[^"])+)\\?"|((?:[^\s;&|<>'"\\]|\\[^"'])*[^\s;&|<>'"\\)},])|(\{\w+\})))re");
        for (const Regex::Groups& name : names.find_all(text)) {
            Credential credential = credential_named(std::string(name[0]));
            if (credential == Credential::no) continue;
            const std::string_view before = text.substr(0, start_of(name[0], text));
            const Regex::Groups found = value.match_start(text.substr(end_of(name[0], text)));
            if (found.empty()) continue;
            // A word that follows another is more often a command's argument, as in "./hash_password
            // sha256".
            if (found[0].starts_with(' ') && trim(found[0]).find_first_of("=:") != 0 &&
                !before.ends_with('-')) {
                if (before.empty() || before.ends_with('/') || found[0].size() < 10) continue;
                credential = Credential::perhaps;
            }
            add_match(name[0], found, credential, name[0]);
        }
    }

    std::map<std::string, Secret, LongerFirst> by_value_;
};

// Releases up to 30ecefa wrote a mask in a command with the quotes that a shell needed there.
const Regex& mask_pattern() {
    static const Regex mask(
        R"re(\$\{REGRESS_HIDDEN_(\w+)\}|'"\$REGRESS_HIDDEN_(\w+)"'|"\$REGRESS_HIDDEN_(\w+)")re");
    return mask;
}

std::string name_in_mask(const Regex::Groups& mask) {
    return fmt::format("{}{}{}", mask[1], mask[2], mask[3]);
}

}  // namespace

bool is_secret(const std::string& name, const std::string& value) {
    return may_be_secret(value, credential_named(name));
}

void note_secrets_in(const std::string& name, const std::string& value) {
    Secrets::known().add_variable(name, value);
}

void note_secrets_in(std::string_view text) {
    Secrets::known().add_from(text);
}

void note_secrets_in_source(std::string_view text) {
    Secrets::known().add_from_source(text);
}

std::string with_secrets_masked(std::string text) {
    return Secrets::known().masked(std::move(text), 8);
}

std::string output_with_secrets_masked(std::string text) {
    return Secrets::known().masked(std::move(text), 5);
}

std::string with_secrets_restored(std::string text) {
    std::size_t from = 0;
    for (Regex::Groups mask; !(mask = mask_pattern().find(text, from)).empty();) {
        const std::string value = Secrets::known().value_of(name_in_mask(mask));
        const std::size_t at = start_of(mask[0], text);
        from = at + (value.empty() ? mask[0].size() : value.size());
        if (value.empty()) continue;
        Secrets::known().add_variable(std::string(hidden_prefix) + name_in_mask(mask), value);
        text.replace(at, mask[0].size(), value);
    }
    return text;
}

std::vector<std::string> masks_in(std::string_view text) {
    return transformed(mask_pattern().find_all(text), [](const Regex::Groups& mask) {
        return std::string(hidden_prefix) + name_in_mask(mask);
    });
}

}  // namespace regress::shell
