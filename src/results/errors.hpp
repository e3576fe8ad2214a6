#pragma once

#include <exception>
#include <stdexcept>
#include <string>

namespace regress {

// Bad usage or input. The message names the place, the value and the next step.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Bad input inside a file. The message starts with file:line, for editors to follow.
class FileError : public UsageError {
public:
    using UsageError::UsageError;
};

// A build or a run went wrong. The first line says how; the others quote the command's output.
class Failure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// The user asked us to stop. Whoever holds partial results catches this and reports them.
class Interrupted : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace regress
