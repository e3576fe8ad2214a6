// The names in source code, as far as they can be told without knowing its language.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "util/fs.hpp"

namespace regress::git {

struct Token {
    std::string_view text;  // a name, a number or one sign
    std::size_t byte = 0;
    bool starts_line = false;
    bool is_declared = false;  // it seems to be a name that is brought in here
    // After the name of a call or a function: one more than the number of its arguments. Else 0.
    std::size_t arity = 0;
    // Of a declared name: where the block ends in which it stands.
    std::size_t end_of_scope = 0;

    [[nodiscard]] bool is_name() const;
};

bool share_a_language(const fs::path& file, const fs::path& other);

// Comments are left out. The file's name tells how they are written.
std::vector<Token> tokens_of(std::string_view text, const std::string& file);

}  // namespace regress::git
