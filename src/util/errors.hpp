#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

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

// A benchmark has nothing to measure here: no device, or nothing that the filter asks for. Others may have.
class NothingToMeasure : public UsageError {
public:
    explicit NothingToMeasure(const std::string& message, std::string why = "")
        : UsageError(message), note(std::move(why)) {}

    std::string note;  // for the report, should the job go on without it
};

// A build or a run went wrong. The first line says how; the others quote the command's output.
class Failure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// A failure that says nothing about the code, such as a failed checkout or a killed build. It is not kept.
class TransientFailure : public Failure {
public:
    using Failure::Failure;
};

// The job cannot go on until the user has made room. What it stored so far is whole.
class DiskFull : public std::runtime_error {
public:
    explicit DiskFull(const std::string& place)
        : std::runtime_error(
              place +
              ": the disk is full; make room (see regress cache show), then run the same command again") {}
};

// The user asked us to stop. Whoever holds partial results catches this and reports them.
class Interrupted : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace regress
