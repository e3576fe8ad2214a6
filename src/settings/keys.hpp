// The keys of each table of regress.toml. The reader and the schema are both made from these.
#pragma once

#include <string>
#include <vector>

#include "settings/options.hpp"

namespace regress::settings {

struct Key {
    std::string name;
    Option option;        // that it sets, or one made for a key that has no flag
    std::string assigns;  // where the option takes KEY=VALUE, this is its KEY
};

// `table` is empty for the top of the file.
const std::vector<Key>& keys_in(const std::string& table);

// The name of the table that a key of `parent` holds.
std::string table_under(const std::string& parent, const Key& key);

// The tables' names, that of the top first.
const std::vector<std::string>& table_names();

// Of [[thresholds]] and [[waive]].
namespace row_key {

using namespace option;
inline constexpr Text name{command, Role::judgement, "name", "",
                           "A name, with * for any text. It covers the names below it too"};
inline constexpr Expression filter{command, Role::judgement, "filter", "",
                                   "Instead of a name, a regular expression"};
inline constexpr Text device{command, Role::judgement, "device", "", "Such as cuda or cuda:1"};
inline constexpr Text metric{command, Role::judgement, "metric", "", "Such as wall"};
inline constexpr Thresholds threshold{command, Role::judgement, "threshold", "", "For these rows"};
inline constexpr Text reason{command, Role::judgement, "reason", "", "Why it is accepted. Reports show it"};
inline constexpr Share up_to{command, Role::judgement, "up_to", "", "The largest change that is accepted"};
inline constexpr OneOf verdict{command,
                               Role::judgement,
                               "verdict",
                               "",
                               "What is accepted (default: regressed)",
                               {.choices = "regressed removed failed"}};

}  // namespace row_key
}  // namespace regress::settings
