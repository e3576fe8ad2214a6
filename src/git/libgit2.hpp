// What this folder's users of libgit2 share. No other folder includes it.
#pragma once

#include <git2.h>

#include <memory>
#include <string>

namespace regress::git::libgit2 {

template <typename Object>
using Handle = std::unique_ptr<Object, void (*)(Object*)>;

// Owns what `get` gives through its first parameter. Null if that fails.
template <typename Object, typename... Arguments>
Handle<Object> owned(void (*free)(Object*), auto get, Arguments... arguments) {
    Object* object = nullptr;
    return {get(&object, arguments...) == 0 ? object : nullptr, free};
}

// Calling it again does nothing.
void start();

std::string text_or_empty(const char* text);
std::string last_error();

git_oid oid_of(const std::string& id);

}  // namespace regress::git::libgit2
