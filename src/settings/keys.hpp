// Every key of regress.toml, described once. The reader and the schema are both made from this table.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace regress {

enum class KeyKind : std::uint8_t {
    text,
    texts,  // one, or a list
    choice,
    pattern,
    share,
    duration,
    size,
    count,
    cpus,
    plain,  // text or a number

    flag,
    variables,  // a table of plain values
    matrix,     // a table of plain values, or lists of them
    table,      // of the keys that `keys_in` gives for its name
    tables,
};

struct Key {
    std::string name;
    KeyKind kind;
    std::string option;  // of the command line that it stands for, if any
    std::vector<std::string> choices;
    std::string help;     // where there is no option to take it from
    std::string assigns;  // the option takes KEY=VALUE, and this is its KEY
};

// `table` is empty for the top of the file.
const std::vector<Key>& keys_in(const std::string& table);

// The name of the table that a key of `parent` holds.
std::string table_under(const std::string& parent, const Key& key);

// The tables' names, that of the top first.
const std::vector<std::string>& table_names();

}  // namespace regress
